"""A crawl's results, finished or running."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from starlette.responses import FileResponse
from starlette.types import Receive, Scope, Send

from gossamer.cockpit.gate import INERT
from gossamer.cockpit.parameters import Limit, Named, Offset, Root, Text, Wait
from gossamer.cockpit.service.shapes import Analysed, Listing
from gossamer.store.browsing import Order
from gossamer.workspace import reading
from gossamer.workspace.cached_reports import GraphView, digest
from gossamer.workspace.downloads import DOWNLOADS, write_download
from gossamer.workspace.window import Row, Window

routes = APIRouter(prefix="/api/crawls/{name}", tags=["results"])


class _ScratchFile(FileResponse):
    """Its folder goes once it has been sent, or the client has left."""

    def __init__(self, scratch: Path, path: Path, **options: Any) -> None:
        super().__init__(path, **options)
        self._scratch = scratch

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)


@routes.get("/pages")
def pages(
    campaign: Named,
    q: Annotated[str, Query(max_length=1000, description="Words in the URL or the title.")] = "",
    host: Text = "",
    outcome: Annotated[str, Query(description="An outcome, or `all`: known URLs rather than pages.")] = "",
    version: Annotated[int | None, Query(ge=1, le=10**9, description="Of the spec, from 1.")] = None,
    sort: Order = "fetched",
    offset: Offset = 0,
    limit: Limit = 100,
) -> Listing:
    """Pages, with the fields of `gossamer pages`."""
    window = reading.pages(campaign, offset, limit, text=q, host=host, outcome=outcome, version=version, order=sort)
    return Listing.of(window)


@routes.get("/page")
def page(campaign: Named, url: str) -> Row:
    """What `gossamer why` says of one URL, with its main text and its links."""
    return {key: value for key, value in reading.page(campaign, url).items() if key not in ("blocks", "neighbours")}


@routes.get("/body", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def body(campaign: Named, url: str) -> Response:
    """A URL's stored body, always labelled as plain text or as bytes, so that no browser runs it."""
    data, content_type = reading.body(campaign, url)
    if not re.match(r"text/|[^;]*(xml|json|script)", content_type):
        return Response(
            data, headers=INERT | {"Content-Disposition": "attachment"}, media_type="application/octet-stream"
        )
    charset = re.search(r"charset=\"?([\w-]{1,40})", content_type, re.ASCII | re.IGNORECASE)
    return Response(data, headers=INERT, media_type=f"text/plain; charset={charset[1] if charset else 'utf-8'}")


@routes.get("/search")
def search(
    campaign: Named,
    q: Text,
    host: Text = "",
    language: Text = "",
    offset: Offset = 0,
    limit: Limit = 20,
    wait: Wait = 30,
) -> Analysed:
    """Full-text search, best first. `matches` has the places of the matches in `snippet`."""
    index = digest(campaign, "text", wait=wait)
    return Analysed.by(index, reading.search(campaign, q, offset, limit, host=host, language=language))


@routes.get("/audit")
def audit(
    campaign: Named,
    kind: str | None = None,
    cause: str | None = None,
    offset: Offset = 0,
    limit: Limit = 100,
    wait: Wait = 30,
) -> Analysed:
    """A row for each place where something is wrong."""
    checked = digest(campaign, "audit", wait=wait)
    window = reading.findings(campaign, kind, cause, offset, limit)
    return Analysed.by(checked, window, reading.audit_summary(campaign)["not_checked"])


@routes.get("/audit/causes")
def causes(
    campaign: Named, kind: str | None = None, offset: Offset = 0, limit: Limit = 100, wait: Wait = 30
) -> Analysed:
    """The audit, grouped by what one repair would mend."""
    return Analysed.by(digest(campaign, "audit", wait=wait), reading.causes(campaign, kind, offset, limit))


@routes.get("/rank")
def rank(
    campaign: Named, view: GraphView = "pages", offset: Offset = 0, limit: Limit = 100, wait: Wait = 30
) -> Analysed:
    """The first thousand by PageRank. The download rank.csv has them all."""
    graph = digest(campaign, f"graph-{view}", wait=wait)
    rows = graph.value["rank"] if graph.ready else []
    cut = ["Only the first thousand are listed: rank.csv has all."] if rows and len(rows) < graph.value["nodes"] else []
    return Analysed.by(graph, Window.of(rows, offset, limit, len(rows)), cut)


@routes.get("/words")
def words(
    campaign: Named,
    language: Text = "",
    host: Text = "",
    stop_words: Annotated[bool, Query(description="Leave out function words.")] = False,
    offset: Offset = 0,
    limit: Limit = 100,
    wait: Wait = 30,
) -> Analysed:
    """Words, commonest first."""
    index = digest(campaign, "text", wait=wait)
    return Analysed.by(
        index, reading.words(campaign, offset, limit, language=language, host=host, stop_words=stop_words)
    )


@routes.get("/languages")
def languages(campaign: Named, offset: Offset = 0, limit: Limit = 100, wait: Wait = 30) -> Analysed:
    """Each language's words and pages."""
    index, rows = digest(campaign, "text", wait=wait), reading.languages(campaign)
    return Analysed.by(index, Window.of(rows, offset, limit, len(rows)))


@routes.get("/entities")
def entities(campaign: Named, offset: Offset = 0, limit: Limit = 100, wait: Wait = 30) -> Analysed:
    """For each entity in the spec, how many pages mention it, and those that do so most."""
    index = digest(campaign, "text", wait=wait)
    return Analysed.by(index, Window.of(index.value or [], offset, limit, len(index.value or [])))


@routes.get("/posts")
def posts(campaign: Named, offset: Offset = 0, limit: Limit = 100) -> Listing:
    """What the API crawler found."""
    return Listing.of(reading.posts(campaign, offset, limit)[0])


@routes.get("/diff")
def diff(
    campaign: Named,
    workspace: Root,
    since: Annotated[str, Query(description="The name of the earlier crawl.")],
    change: Literal["added", "removed", "changed", "broken"] | None = None,
    offset: Offset = 0,
    limit: Limit = 100,
    wait: Wait = 30,
) -> Analysed:
    """What differs from an earlier crawl, as `gossamer diff` lists it."""
    compared = digest(campaign, "diff", wait=wait, other=workspace.campaign(since))
    notes = compared.value["left_out"] if compared.ready else []
    return Analysed.by(compared, reading.changes(compared.value, change, offset, limit), notes)


@routes.get(
    "/downloads/{file}",
    response_class=FileResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
    description=f"An export, written for this request: {', '.join(DOWNLOADS)}.",
)
def download(campaign: Named, file: str) -> FileResponse:
    scratch = Path(tempfile.mkdtemp(prefix="gossamer-download-"))
    try:
        path = write_download(campaign, file, scratch)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    return _ScratchFile(
        scratch,
        path,
        headers=INERT,
        media_type="application/octet-stream",
        filename=f"{campaign.name}-{path.name}",
    )
