"""A crawl's results: one page, what a cached report holds, downloads, and a route for each declared listing."""

import tempfile
from collections.abc import AsyncIterator
from inspect import Parameter, Signature
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.responses import FileResponse

from gossamer.api.reports import Option, listings
from gossamer.cockpit.access import INERT
from gossamer.cockpit.parameters import InRound, Limit, Named, Offset, Root, Round, Wait
from gossamer.cockpit.service.shapes import Analysed, Listing
from gossamer.cockpit.shown import attachment
from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.output.spreadsheets import mark_as_utf8
from gossamer.output.window import Window
from gossamer.workspace import changes, reading
from gossamer.workspace.cached_reports import cached_report, work_for
from gossamer.workspace.downloads import downloads, write_download
from gossamer.workspace.graphs import GraphView, ranked

routes = APIRouter(prefix="/api/crawls/{name}", tags=["results"])

_BYTES = "application/octet-stream"


async def _scratch() -> AsyncIterator[Path]:
    """It goes once the answer has been sent, or the client has left."""
    with tempfile.TemporaryDirectory(prefix="gossamer-download-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@routes.get("/page")
def page(campaign: InRound, url: str) -> Row:
    """What `gossamer why` says of one URL, with its main text and its links."""
    return reading.page(campaign, url)


@routes.get("/body", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def body(campaign: InRound, url: str) -> Response:
    """A URL's stored body, always labelled as plain text or as bytes, so that no browser runs it."""
    data, charset, name = reading.body(campaign, url)
    if not charset:
        return Response(data, headers=attachment(name), media_type=_BYTES)
    return Response(data, headers=INERT, media_type=f"text/plain; charset={charset}")


@routes.get("/screenshot", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def screenshot(campaign: InRound, url: str) -> Response:
    """The picture of a page, in a crawl that keeps them."""
    return Response(reading.screenshot(campaign, url), headers=INERT, media_type="image/png")


@routes.get("/rank")
def rank(
    campaign: InRound, view: GraphView = "pages", offset: Offset = 0, limit: Limit = 100, wait: Wait = 30
) -> Analysed:
    """Pages, or sites, by PageRank."""
    graph = cached_report(campaign, f"graph-{view}", wait=wait)
    return Analysed.by(graph, ranked(graph.value, "", offset, limit), reading.gaps(campaign, "graph"))


@routes.get("/entities")
def entities(campaign: InRound, offset: Offset = 0, limit: Limit = 100, wait: Wait = 30) -> Analysed:
    """For each entity in the spec, how many pages mention it, and those that do so most."""
    index = cached_report(campaign, "index", wait=wait)
    return Analysed.by(index, Window.of(index.value or [], offset, limit), reading.gaps(campaign, "count"))


@routes.get("/diff")
def diff(
    campaign: Named,
    workspace: Root,
    since: Annotated[str | None, Query(description="The name of the earlier crawl.")] = None,
    since_round: Round = None,
    round: Round = None,
    change: Literal["added", "removed", "changed", "broken"] | None = None,
    offset: Offset = 0,
    limit: Limit = 100,
    wait: Wait = 30,
) -> Analysed:
    """What differs from an earlier crawl, or else between two rounds (the last two), as `gossamer diff` lists it."""
    if since is None:
        comparison = changes.of_rounds(campaign, since_round, round)
    elif since_round:
        raise UsageError("since names another crawl, and since_round a round of this one. Give only one of them.")
    else:
        comparison = changes.Comparison(workspace.campaign(since), campaign.in_round(round))
    turned = ["since_round is the later round, so this lists the changes up to it."] * comparison.is_turned
    return Analysed.by(*comparison.changes(change, offset, limit, wait), turned)


@routes.get(
    "/downloads/{file}",
    response_class=FileResponse,
    responses={200: {"content": {_BYTES: {}}}},
    description=f"An export, written for this request: {', '.join(downloads())}. "
    "A report's file also takes the report's options, such as kind=error or content_links=true.",
)
def download(
    request: Request,
    campaign: InRound,
    file: str,
    scratch: Annotated[Path, Depends(_scratch)],
    excel: Annotated[bool, Query(description="Begin a CSV file with the byte order mark that Excel needs.")] = False,
) -> FileResponse:
    path = write_download(campaign, file, scratch, request.query_params.multi_items())
    if excel and path.suffix == ".csv":
        mark_as_utf8(path)
    return FileResponse(path, 200, INERT, _BYTES, filename=f"{campaign.name}-{path.name}")


def _add_listing(route: str) -> None:
    declared = listings()[route]

    def answer(campaign: InRound, offset: int, limit: int, wait: float = 0, **options: Any) -> Listing:
        cached, notes = work_for(campaign, declared, options, wait)
        window = reading.listing(campaign, route, offset, limit, **options)
        return Analysed.by(cached, window, notes) if cached else Listing.of(window)

    parameters = [("campaign", InRound, Parameter.empty), *starmap(_parameter, declared.served_options().items())]
    parameters += [("offset", Offset, 0), ("limit", Limit, declared.window_size)]
    parameters += [("wait", Wait, 30)] if declared.needs else []
    answer.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=value) for name, kind, value in parameters],
        return_annotation=Analysed if declared.needs else Listing,
    )
    summary = (declared.__doc__ or "").partition("\n")[0]  # the rest is about the command
    routes.get(f"/{route}", name=route.rpartition("/")[2], description=summary)(answer)


def _parameter(name: str, option: Option) -> tuple[str, Any, Any]:
    kind: Any = Literal[option.choices] if option.choices else option.kind
    limits: dict[str, Any] = {"ge": option.least, "le": 10**9} if kind in (int, float) else {}
    limits |= {"max_length": option.longest} if kind is str else {}
    kind = list[kind] if option.repeats else kind | None if option.default is None else kind
    query = Query(description=option.help, alias=name, **limits)
    return option.name, Annotated[kind, query], Parameter.empty if option.required else option.default


for _route in listings():
    _add_listing(_route)
