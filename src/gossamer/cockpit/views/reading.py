"""Reading a crawl's results. No view waits for an analysis: it shows what there is, and follows the progress."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from gossamer.cockpit.parameters import Named, Offset, Root, Text
from gossamer.cockpit.rendering import render_view
from gossamer.cockpit.views.watching import ROWS
from gossamer.page.text.language import LANGUAGE_NAMES
from gossamer.store.browsing import Order
from gossamer.workspace import reading, watching
from gossamer.workspace.cached_reports import GraphView, digest
from gossamer.workspace.downloads import SHELVES

routes = APIRouter(prefix="/crawls/{name}")

_HOSTS_OFFERED = 200


@routes.get("/pages")
def pages(
    request: Request,
    campaign: Named,
    q: Text = "",
    host: Text = "",
    outcome: Text = "",
    version: Annotated[int, Query(ge=0, le=10**9)] = 0,
    sort: Order = "fetched",
    offset: Offset = 0,
) -> Response:
    found = reading.pages(campaign, offset, ROWS, text=q, host=host, outcome=outcome, version=version, order=sort)
    chosen = {"q": q, "host": host, "outcome": outcome, "version": version, "sort": sort}
    hosts = watching.host_names(campaign, _HOSTS_OFFERED)
    return render_view(request, campaign, "pages.html", pages=found, chosen=chosen, hosts=hosts)


@routes.get("/page")
def page(request: Request, campaign: Named, url: str) -> Response:
    about = reading.page(campaign, url)
    return render_view(request, campaign, "page.html", page=about, listed=reading.LINKS_LISTED, names=LANGUAGE_NAMES)


@routes.get("/search")
def search(
    request: Request, campaign: Named, q: Text = "", host: Text = "", language: Text = "", offset: Offset = 0
) -> Response:
    values = {
        "digest": digest(campaign, "text"),
        "results": reading.search(campaign, q, offset, 20, host=host, language=language),
        "chosen": {"q": q, "host": host, "language": language},
        "hosts": watching.host_names(campaign, _HOSTS_OFFERED),
        "languages": reading.languages(campaign),
    }
    return render_view(request, campaign, "search.html", names=LANGUAGE_NAMES, **values)


@routes.get("/words")
def words(
    request: Request, campaign: Named, host: Text = "", language: Text = "", every: bool = False, offset: Offset = 0
) -> Response:
    options = {"host": host, "language": language, "stop_words": not every, "min_length": 1 if every else 2}
    values = {
        "digest": digest(campaign, "text"),
        "words": reading.words(campaign, offset, 25, **options),
        "chosen": {"host": host, "language": language, "every": every},
        "hosts": watching.host_names(campaign, _HOSTS_OFFERED),
        "languages": reading.languages(campaign),
    }
    return render_view(request, campaign, "words.html", names=LANGUAGE_NAMES, **values)


@routes.get("/graph")
def graph(request: Request, campaign: Named, view: GraphView = "pages") -> Response:
    return render_view(request, campaign, "graph.html", view=view, digest=digest(campaign, f"graph-{view}"))


@routes.get("/audit")
def audit(
    request: Request, campaign: Named, kind: str | None = None, cause: str | None = None, offset: Offset = 0
) -> Response:
    values: dict[str, object] = {"digest": digest(campaign, "audit"), "kind": kind, "cause": cause, "rows": None}
    if kind and cause:
        values["rows"] = reading.findings(campaign, kind, cause, offset, ROWS)
    elif kind:
        values["rows"] = reading.causes(campaign, kind, offset, ROWS)
    return render_view(request, campaign, "audit.html", summary=reading.audit_summary(campaign), **values)


@routes.get("/posts")
def posts(request: Request, campaign: Named, offset: Offset = 0) -> Response:
    found, left_out = reading.posts(campaign, offset, ROWS)
    return render_view(request, campaign, "posts.html", posts=found, left_out=left_out)


@routes.get("/changes")
def changes(
    request: Request, campaign: Named, workspace: Root, since: str = "", change: str = "", offset: Offset = 0
) -> Response:
    since = since or workspace.predecessor(campaign) or ""
    compared = digest(campaign, "diff", other=workspace.campaign(since)) if since else None
    values = {
        "digest": compared,
        "rows": reading.changes(compared.value if compared else None, change or None, offset, ROWS),
        "others": [name for name in workspace.names() if name != campaign.name],
        "can_recrawl": workspace.can_create,
    }
    return render_view(request, campaign, "changes.html", since=since, change=change, **values)


@routes.get("/downloads")
def downloads(request: Request, campaign: Named) -> Response:
    return render_view(request, campaign, "downloads.html", shelves=SHELVES)
