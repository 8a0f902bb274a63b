"""Which of a page's links lead to routes, and which only look as if they did."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from turbohtml import Document

from gossamer.web.routes import document_of, route_in, with_route

_LAST_PARAMETER = re.compile(r"(.*)[?&]([\w-]+)=([^&]*)")
_DATA_FILE = re.compile(r"\.(?:json|ya?ml|xml|pdf|svg)$", re.I)  # `schema.json#/definitions` points into a file
_HEADINGS = ":is(h1, h2, h3, h4, h5, h6)[id], :is(h1, h2, h3, h4, h5, h6) [id]"


def linked_routes(document: Document, url: str, hrefs: list[str], targets: Mapping[str, str]) -> list[str]:
    """Distinct, in order. `targets` has the document that each href, cut at its "#", leads to."""
    own, routes = document_of(url), list[str]()
    has_script = document.find("script") is not None
    names = {each.attr("id") or each.attr("name") for each in document.select("[id], a[name]")}
    for href in filter(route_in, dict.fromkeys(hrefs)):
        address, _, fragment = href.partition("#")
        target = targets.get(address)
        is_anchor = target == own and (not has_script or fragment in names or unquote(fragment) in names)
        if target and not is_anchor and not _DATA_FILE.search(target):
            routes.append(with_route(target, href))
    return list(dict.fromkeys(_without_anchors(document, url, routes)))


def _without_anchors(document: Document, url: str, routes: list[str]) -> list[str]:
    """With the fragment taken, a router needs a parameter for a place in a page, as in `#/install?id=linux`.

    It is known by a link from this page to one of its own headings.
    """
    headings = {heading.attr("id") for heading in document.select(_HEADINGS)}
    parts = {route: split_last_parameter(route) for route in routes}
    anchors = {name for plain, name, value in parts.values() if plain == url and unquote(value) in headings}
    return [parts[route][0] if parts[route][1] in anchors else route for route in routes]


def split_last_parameter(url: str) -> tuple[str, str | None, str]:
    """The URL without its route's last parameter, and that one's name and value."""
    found = _LAST_PARAMETER.fullmatch(route_in(url))
    return (with_route(document_of(url), found[1]), found[2], found[3]) if found else (url, None, "")
