"""The tools that start, watch and stop crawls."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from anyio.from_thread import check_cancelled

from gossamer.api.crawling import seed_failures
from gossamer.mcp.answers import UNTRUSTED, about, paged
from gossamer.mcp.tool import CRAWL, LIMIT, LONGEST_URL, OFFSET, WAIT, Parameter, Tool, without_nulls
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.spec.options import KEYWORDS
from gossamer.workspace import campaign_list
from gossamer.workspace.allowance import CHOICES, Allowance
from gossamer.workspace.campaign import Campaign

_LOOK_EVERY = 0.25
_LISTED = ("state", "pages", "complete", "round", "seeds", "error")
_TOLD = ("stop_reason", "error", "documents", "queued", "max_pages", "round", "outcomes")


def spec_parameter(name: str) -> Parameter:
    field = KEYWORDS[name]
    kind = str if field.holds_parts else field.type
    return Parameter(name, field.option.help, kind, many=field.many, choices=field.choices)


def crawling_tools(allowance: Allowance) -> list[Tool]:
    workspace = allowance.workspace

    def crawl(url: str, wait: float, crawl: str | None = None, more_urls: Sequence[str] = (), **options: Any) -> Row:
        return _status(allowance.create(crawl, [url, *more_urls], options), wait)

    def resume(crawl: str, wait: float, **options: Any) -> Row:
        return _status(allowance.resume(crawl, options), wait)

    def refresh(crawl: str, wait: float) -> Row:
        return _status(allowance.resume(crawl, {}, refresh=True), wait)

    def status(crawl: str, wait: float) -> Row:
        return _status(workspace.campaign(crawl), wait)

    def stop(crawl: str) -> Row:
        (campaign := workspace.campaign(crawl)).stop()
        return _status(campaign, WAIT.default)

    def crawls(offset: int, limit: int) -> Row:
        window = Window.of(campaign_list.matching(workspace), offset, limit)
        rows = [{"crawl": row["name"]} | {key: row[key] for key in _LISTED} for row in window.items]
        return UNTRUSTED | paged(replace(window, items=rows))

    no_wait = WAIT._replace(default=0)
    pages = Parameter("max_pages", "Stop at so many pages in all.", int, least=1, most=allowance.most_pages)
    preset = Parameter(
        "preset", "audit also checks images and sitemaps; corpus adds documents.", choices=("audit", "corpus")
    )
    options = [preset, *map(spec_parameter, CHOICES), no_wait]
    new = [
        Parameter("url", "Where to start: an http or https URL.", required=True, most=LONGEST_URL),
        Parameter("more_urls", "Further places to start.", many=True, most=LONGEST_URL),
        Parameter("crawl", "A name for the new crawl. Default: after the site."),
        pages._replace(default=allowance.default_pages),
    ]
    return [
        Tool(
            "crawl",
            "Start to crawl a site in the background, so that it can be searched, read and audited. It leaves "
            f"{allowance.delay:g} s between requests. Follow it with `status`, which waits. "
            "For one page use `read`; `crawls` shows whether the site is here already.",
            [*new, *options], crawl, writes=True, fetches=True,
        ),
        Tool(
            "status",
            "Wait for a crawl to end, and give its state, counts and gaps: what it left out, and why. "
            "With `wait` 0 it answers at once.",
            [CRAWL, WAIT], status,
        ),
        Tool("crawls", "List the crawls that are here, with their first URLs and states.", [OFFSET, LIMIT], crawls),
        Tool(
            "resume",
            "Continue a crawl in the background, to fill its gaps: with a higher `max_pages`, say. "
            "Options that are left out stay as they were.",
            [CRAWL, pages, *options], resume, writes=True, fetches=True,
        ),
        Tool(
            "refresh",
            "Bring a crawl up to date in the background, as a new round. `diff` then lists what has changed.",
            [CRAWL, no_wait], refresh, writes=True, fetches=True,
        ),
        Tool("stop", "Stop a running crawl. Its pages are kept, and `resume` continues.", [CRAWL], stop, writes=True),
    ]  # fmt: skip


def _status(campaign: Campaign, wait: float) -> Row:
    deadline = time.monotonic() + wait
    while (is_busy := _is_busy(campaign)) and time.monotonic() < deadline:
        check_cancelled()
        time.sleep(_LOOK_EVERY)
    status = campaign.status().to_dict()
    answer = about(campaign) | without_nulls({key: status[key] for key in _TOLD})
    if is_busy:
        state = "running" if answer["state"] == "finished" else answer["state"]
        return answer | {"state": state, "next": "Call `status`, which waits. The pages so far can be used already."}
    if not campaign.on_cluster and (failures := seed_failures(campaign.crawl)):
        answer["failed_urls"] = [{"url": url, "cause": failure.cause} for url, failure in failures.items()]
    if status["stop_reason"] == "max_pages" and not status["complete"]:
        answer["next"] = "It stopped at its page limit. If you need more, call `resume` with a higher `max_pages`."
    return answer


def _is_busy(campaign: Campaign) -> bool:
    """After its last request, a crawler still closes the round and runs the spec's analyses."""
    state = campaign.status().state
    return state == "running" or (state not in ("paused", "waiting") and campaign.job().is_active)
