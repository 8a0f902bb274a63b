"""Reading a crawl's results. No view waits for an analysis: it shows what there is, and follows the progress."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from gossamer.cockpit.parameters import Named, Offset, Root, Text
from gossamer.cockpit.rendering import render_view
from gossamer.cockpit.views.watching import ROWS
from gossamer.errors import has_extra
from gossamer.workspace import reading, watching
from gossamer.workspace.cached_reports import GraphView, cached_report
from gossamer.workspace.downloads import sections
from gossamer.workspace.reading import listing

routes = APIRouter(prefix="/crawls/{name}")

_HOSTS_OFFERED = 200
_LANGUAGES = 1000


@routes.get("/pages")
def pages(
    request: Request,
    campaign: Named,
    q: Text = "",
    host: Text = "",
    outcome: Text = "",
    version: Annotated[int, Query(ge=0, le=10**9)] = 0,
    sort: Text = "fetched",
    offset: Offset = 0,
) -> Response:
    chosen: dict[str, Any] = {"q": q, "host": host, "outcome": outcome, "version": version or None, "sort": sort}
    found = listing(campaign, "pages", offset, ROWS, **chosen)
    hosts = watching.host_names(campaign, _HOSTS_OFFERED)
    return render_view(request, campaign, "pages.html", pages=found, chosen=chosen, hosts=hosts)


@routes.get("/page")
def page(request: Request, campaign: Named, url: str) -> Response:
    about = reading.page(campaign, url)
    return render_view(request, campaign, "page.html", page=about, listed=reading.LINKS_LISTED)


@routes.get("/search")
def search(
    request: Request, campaign: Named, q: Text = "", host: Text = "", language: Text = "", offset: Offset = 0
) -> Response:
    values = _text_values(campaign, q=q, host=host, language=language)
    results = listing(campaign, "search", offset, 20, query=q, host=host, language=language)
    return render_view(request, campaign, "search.html", results=results, **values)


@routes.get("/words")
def words(
    request: Request, campaign: Named, host: Text = "", language: Text = "", every: bool = False, offset: Offset = 0
) -> Response:
    values = _text_values(campaign, host=host, language=language, every=every)
    options = {"host": host, "language": language, "stop_words": not every, "min_length": 1 if every else 2}
    return render_view(
        request, campaign, "words.html", words=listing(campaign, "words", offset, 25, **options), **values
    )


def _text_values(campaign: Named, **chosen: object) -> dict[str, Any]:
    cached, languages = cached_report(campaign, "index"), listing(campaign, "languages", 0, _LANGUAGES).items
    hosts = watching.host_names(campaign, _HOSTS_OFFERED)
    return {"cached": cached, "chosen": chosen, "hosts": hosts, "languages": languages}


@routes.get("/graph")
def graph(request: Request, campaign: Named, view: GraphView = "pages") -> Response:
    return render_view(request, campaign, "graph.html", view=view, cached=cached_report(campaign, f"graph-{view}"))


@routes.get("/audit")
def audit(
    request: Request, campaign: Named, kind: str | None = None, cause: str | None = None, offset: Offset = 0
) -> Response:
    values: dict[str, object] = {"cached": cached_report(campaign, "audit"), "kind": kind, "cause": cause, "rows": None}
    if kind and cause:
        values["rows"] = listing(campaign, "audit", offset, ROWS, kind=kind, cause=cause)
    elif kind:
        values["rows"] = listing(campaign, "audit/causes", offset, ROWS, kind=kind)
    return render_view(request, campaign, "audit.html", summary=reading.audit_summary(campaign), **values)


@routes.get("/posts")
def posts(request: Request, campaign: Named, offset: Offset = 0) -> Response:
    return render_view(request, campaign, "posts.html", posts=listing(campaign, "posts", offset, ROWS))


@routes.get("/changes")
def changes(
    request: Request, campaign: Named, workspace: Root, since: str = "", change: str = "", offset: Offset = 0
) -> Response:
    since = since or workspace.predecessor(campaign) or ""
    compared = cached_report(campaign, "diff", other=workspace.campaign(since)) if since else None
    values = {
        "cached": compared,
        "rows": reading.changes(compared.value if compared else None, change or None, offset, ROWS),
        "others": [name for name in workspace.names() if name != campaign.name],
        "can_recrawl": workspace.can_create,
    }
    return render_view(request, campaign, "changes.html", since=since, change=change, **values)


@routes.get("/downloads")
def downloads(request: Request, campaign: Named) -> Response:
    return render_view(request, campaign, "downloads.html", sections=sections(), has_extra=has_extra)
