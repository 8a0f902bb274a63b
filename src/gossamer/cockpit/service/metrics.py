"""Every crawl's status in Prometheus's text format."""

from collections.abc import Iterator

from fastapi import APIRouter
from starlette.responses import PlainTextResponse

from gossamer.cockpit.parameters import Root
from gossamer.output.rows import Row
from gossamer.workspace import campaign_list

routes = APIRouter(tags=["metrics"])

_STATES = ("new", "starting", "waiting", "running", "paused", "finished", "interrupted", "failed")
_FAMILIES = {
    "pages_total": ("counter", "Pages fetched."),
    "downloaded_bytes_total": ("counter", "Bytes downloaded."),
    "queued_urls": ("gauge", "URLs waiting to be fetched."),
    "urls": ("gauge", "Known URLs, by outcome."),
    "pages_per_second": ("gauge", "Mean rate of the latest run."),
    "harvest_ratio": ("gauge", "Share of the latest pages that were on target."),
    "complete": ("gauge", "1 if nothing is missing that a further run or a higher limit could get."),
    "crawl_state": ("gauge", "1 for the state that the crawl is in."),
}


@routes.get("/metrics", response_class=PlainTextResponse)
def metrics(workspace: Root) -> PlainTextResponse:
    """Counts, rates and states for Prometheus, labelled by crawl."""
    lines = {
        name: [f"# HELP gossamer_{name} {about}", f"# TYPE gossamer_{name} {kind}"]
        for name, (kind, about) in _FAMILIES.items()
    }
    for crawl in campaign_list.matching(workspace):
        label = crawl["name"].replace("\\", "\\\\").replace('"', '\\"')
        for name, labels, value in _samples(crawl):
            lines[name].append(f'gossamer_{name}{{crawl="{label}"{labels}}} {value}')
    text = "".join(f"{line}\n" for family in lines.values() for line in family)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


def _samples(crawl: Row) -> Iterator[tuple[str, str, float]]:
    yield "pages_total", "", crawl["pages"]
    yield "downloaded_bytes_total", "", crawl["bytes"]
    yield "queued_urls", "", crawl["queued"]
    yield "complete", "", int(crawl["complete"])
    yield "pages_per_second", "", crawl["pages_per_second"]
    if crawl["harvest"] is not None:
        yield "harvest_ratio", "", crawl["harvest"]
    yield from (("urls", f',outcome="{outcome}"', count) for outcome, count in crawl["outcomes"].items())
    yield from (("crawl_state", f',state="{state}"', int(state == crawl["state"])) for state in _STATES)
