"""Reading a crawl's results. No view waits for an analysis: it shows what there is, and follows the progress."""

import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from starlette.responses import RedirectResponse

from gossamer.cockpit.access import name_in
from gossamer.cockpit.parameters import Named, Text
from gossamer.cockpit.rendering import HOSTS_OFFERED, View
from gossamer.cockpit.shown import Shown, attachment
from gossamer.errors import has_extra
from gossamer.output.page_files import name_of
from gossamer.workspace import reading, watching
from gossamer.workspace.downloads import sections
from gossamer.workspace.errors import Conflict
from gossamer.workspace.items import matching_items

routes = APIRouter(prefix="/crawls/{name}")

_FIELDS = 40  # of items, on a screen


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
    hosts = watching.host_names(view.campaign, HOSTS_OFFERED)
    return shown.file("pages", found) or view.render("pages.html", pages=found, chosen=chosen, hosts=hosts)


@routes.get("/page")
def page(view: View, url: str, q: Text = "", part: Annotated[int | None, Query(ge=1, le=10**9)] = None) -> Response:
    about = reading.page_to_read(view.campaign, url, q, part)
    return view.render("page.html", page=about, q=q, listed=reading.LINKS_LISTED)


@routes.get("/text")
def text(campaign: Named, url: str) -> Response:
    page = reading.markdown(campaign, url)
    headers = attachment(f"{name_of(page['url']).rpartition('/')[2]}.md")
    return Response(page["text"].encode(errors="replace"), headers=headers, media_type="text/markdown")


@routes.get("/links")
def links(view: View, shown: Shown, url: str, direction: Literal["in", "out"]) -> Response:
    found = reading.links(view.campaign, url, direction, *shown.span())
    values = {"links": found, "url": url, "direction": direction}
    return shown.file(f"links-{direction}", found) or view.render("links.html", **values)


@routes.get("/archived")
def archived(request: Request, campaign: Named, url: str) -> Response:
    """Archived scripts run, so they get a server and origins of their own. That server listens on loopback only."""
    from gossamer.workspace.replays import archived_link

    if not re.fullmatch(r"localhost|127(\.\d+){3}|::1", name_in(request.headers["host"]) or ""):
        raise Conflict(
            "Archived pages are shown only to a browser on the server's own machine. "
            "From another, take the WACZ file from Downloads and open it in ReplayWeb.page."
        )
    return RedirectResponse(archived_link(campaign, url), 303)


@routes.get("/posts")
def posts(view: View, shown: Shown) -> Response:
    found = view.listing("posts", *shown.span())
    return shown.file("posts", found) or view.render("posts.html", posts=found)


@routes.get("/items")
def items(view: View, shown: Shown, q: Text = "") -> Response:
    found = matching_items(view.campaign, q, *shown.span())
    fields = list({name: None for item in found.items for name in item})
    values = {"items": found, "q": q, "fields": fields, "most_fields": _FIELDS}
    return shown.file("items", found) or view.render("items.html", **values)


@routes.get("/downloads")
def downloads(view: View) -> Response:
    return view.render("downloads.html", sections=sections(), has_extra=has_extra)
