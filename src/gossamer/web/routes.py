"""Routes: the pages of an application that a fragment such as `#/about` or `#!about` tells apart."""

from ada_url import join_url

from gossamer.web.urls import MAX_URL_LENGTH, normalise, seed_url


def document_of(url: str) -> str:
    """What the server is asked for."""
    return url.partition("#")[0]


def route_in(text: str) -> str:
    """The route at the end of a link, with its `#`; empty if it has none. `#/` is the document itself."""
    fragment = text.partition("#")[2].partition("#")[0].partition(":~:")[0]  # a route may have an anchor of its own
    if not fragment.startswith(("/", "!")) or not fragment.strip("/! \t\r\n"):
        return ""
    return join_url("http://host/", "#" + fragment.encode(errors="replace").decode()).removeprefix("http://host/")


def with_route(url: str, text: str) -> str:
    """A normalised URL with the route of the text that it was made from, if there is room for it."""
    routed = url + route_in(text) if "#" in text else url
    return routed if len(routed) <= MAX_URL_LENGTH else url


def page_url(text: str, base: str | None = None, encoding: str = "utf-8") -> str:
    """As `normalise`, but a route is kept."""
    return with_route(normalise(text, base, encoding), text)


def typed_page_url(text: str) -> str:
    """As `seed_url`, but a route is kept."""
    return with_route(seed_url(text), text.strip())
