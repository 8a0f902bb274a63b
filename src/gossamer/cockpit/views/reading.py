"""Reading a crawl's results. No view waits for an analysis: it shows what there is, and follows the progress."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from gossamer.cockpit.parameters import Offset, Root, Text
from gossamer.cockpit.rendering import ROWS, View
from gossamer.cockpit.shown import Shown
from gossamer.errors import has_extra
from gossamer.workspace import reading, watching
from gossamer.workspace.cached_reports import GraphView, cached_report
from gossamer.workspace.downloads import sections

routes = APIRouter(prefix="/crawls/{name}")

_HOSTS_OFFERED = 200
_LANGUAGES = 1000


@routes.get("/pages")
def pages(
    view: View,
    shown: Shown,
    q: Text = "",
    host: Text = "",
    outcome: Text = "",
    version: Annotated[int, Query(ge=0, le=10**9)] = 0,
    sort: Text = "fetched",
) -> Response:
    chosen: dict[str, Any] = {"q": q, "host": host, "outcome": outcome, "version": version or None, "sort": sort}
    found = view.listing("pages", *shown.span(), **chosen)
    hosts = watching.host_names(view.campaign, _HOSTS_OFFERED)
    return shown.file("pages", found) or view.render("pages.html", pages=found, chosen=chosen, hosts=hosts)


@routes.get("/page")
def page(view: View, url: str) -> Response:
    about = reading.page(view.campaign, url)
    return view.render("page.html", page=about, listed=reading.LINKS_LISTED)


@routes.get("/search")
def search(view: View, q: Text = "", host: Text = "", language: Text = "", offset: Offset = 0) -> Response:
    values = _text_values(view, q=q, host=host, language=language)
    results = view.listing("search", offset, 20, query=q, host=host, language=language)
    return view.render("search.html", results=results, **values)


@routes.get("/words")
def words(view: View, host: Text = "", language: Text = "", every: bool = False, offset: Offset = 0) -> Response:
    values = _text_values(view, host=host, language=language, every=every)
    options = {"host": host, "language": language, "stop_words": not every, "min_length": 1 if every else 2}
    return view.render("words.html", words=view.listing("words", offset, 25, **options), **values)


def _text_values(view: View, **chosen: object) -> dict[str, Any]:
    cached, languages = cached_report(view.campaign, "index"), view.listing("languages", 0, _LANGUAGES).items
    hosts = watching.host_names(view.campaign, _HOSTS_OFFERED)
    return {"cached": cached, "chosen": chosen, "hosts": hosts, "languages": languages}


@routes.get("/graph")
def graph(view: View, which: Annotated[GraphView, Query(alias="view")] = "pages") -> Response:
    return view.render("graph.html", view=which, cached=cached_report(view.campaign, f"graph-{which}"))


@routes.get("/audit")
def audit(view: View, kind: str | None = None, cause: str | None = None, offset: Offset = 0) -> Response:
    cached, rows = cached_report(view.campaign, "audit"), None
    if kind and cause:
        rows = view.listing("audit", offset, kind=kind, cause=cause)
    elif kind:
        rows = view.listing("audit/causes", offset, kind=kind)
    summary = reading.audit_summary(view.campaign)
    return view.render("audit.html", cached=cached, summary=summary, kind=kind, cause=cause, rows=rows)


@routes.get("/posts")
def posts(view: View, offset: Offset = 0) -> Response:
    return view.render("posts.html", posts=view.listing("posts", offset))


@routes.get("/changes")
def changes(view: View, workspace: Root, since: str = "", change: str = "", offset: Offset = 0) -> Response:
    since = since or workspace.predecessor(view.campaign) or ""
    compared = cached_report(view.campaign, "diff", other=workspace.campaign(since)) if since else None
    values = {
        "cached": compared,
        "rows": reading.changes(compared.value if compared else None, change or None, offset, ROWS),
        "others": [name for name in workspace.names() if name != view.campaign.name],
        "can_recrawl": workspace.can_create,
    }
    return view.render("changes.html", since=since, change=change, **values)


@routes.get("/downloads")
def downloads(view: View) -> Response:
    return view.render("downloads.html", sections=sections(), has_extra=has_extra)
