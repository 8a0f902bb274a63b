"""Where URLs stand in an HTML document, and what they are resolved against (WHATWG HTML)."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element

from gossamer.web.css import css_urls
from gossamer.web.urls import InvalidUrl, normalise

LINK_TAGS = ("a", "area", "frame", "iframe", "meta")

_ASSET_ATTRIBUTES = {
    "audio": ("src",),
    "body": ("background",),
    "embed": ("src",),
    "image": ("href", "xlink:href"),
    "img": ("src", "srcset"),
    "input": ("src",),
    "link": ("href", "imagesrcset"),
    "object": ("data",),
    "script": ("src",),
    "source": ("src", "srcset"),
    "table": ("background",),
    "td": ("background",),
    "th": ("background",),
    "track": ("src",),
    "use": ("href", "xlink:href"),
    "video": ("src", "poster"),
}
# Other link types name a page, a service or just an origin (preconnect), not something that this page loads.
_ASSET_RELS = re.compile(r"(?<!\S)(?:stylesheet|manifest|(?:module)?preload|\S*icon(?:-precomposed)?)(?!\S)", re.I)
_REFRESH = re.compile(r"\s*+[0-9.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*=\s*)?(.*)", re.I | re.S | re.ASCII)
_SRCSET_URL = re.compile(r"[\s,]*+(\S+)", re.ASCII)
_SRCSET_DESCRIPTORS = re.compile(r"(?:[^,(]|\([^)]*+\)?)*+")


def is_inert(element: Element) -> bool:
    """A template's content is not part of the page, unless the template declares a shadow tree."""
    return element.closest("template:not([shadowrootmode])") is not None


def base_url(document: Document, url: str) -> str:
    """The first `<base href>` counts. If it is unusable, the page's own URL does."""
    for element in document.iter_elements("base"):
        href = element.attr("href")
        if href is not None and not is_inert(element):
            try:
                return normalise(href, url, document.encoding or "utf-8")
            except InvalidUrl:
                break
    return url


def link_target(element: Element) -> str | None:
    """Where one of the LINK_TAGS leads, as written."""
    tag = element.tag
    if tag in ("a", "area"):
        href = element.attr("href")
        return element.attr("xlink:href") if href is None else href
    if tag == "meta":
        is_refresh = (element.attr("http-equiv") or "").strip().lower() == "refresh"
        return refresh_target(element.attr("content") or "") if is_refresh else None
    return element.attr("src") or None


def refresh_target(content: str) -> str | None:
    """The URL in a refresh instruction; None for a plain reload."""
    match = _REFRESH.match(content)
    target = match[1] if match else ""
    if target.startswith(("'", '"')):
        target = target[1:].partition(target[0])[0]
    return target if target.strip() else None


def asset_targets(element: Element) -> Iterator[str]:
    """What an element loads, as written."""
    tag = element.tag
    for name in _ASSET_ATTRIBUTES.get(tag, ()):
        value = element.attr(name)
        if not value or not value.strip() or value.startswith("#") or not _loads(element):
            continue
        if name.endswith("srcset"):
            yield from srcset_urls(value)
        else:
            yield value
    if style := element.attr("style"):
        yield from css_urls(style)
    if tag == "style":
        yield from css_urls(element.text)


def _loads(element: Element) -> bool:
    if element.tag == "link":
        return _ASSET_RELS.search(element.attr("rel") or "") is not None
    return element.tag != "input" or (element.attr("type") or "").lower() == "image"


def srcset_urls(srcset: str) -> Iterator[str]:
    return (url for _, _, url in srcset_spans(srcset))


def srcset_spans(srcset: str) -> Iterator[tuple[int, int, str]]:
    """A URL may hold commas: only white space, or a comma at its very end, closes it."""
    position = 0
    while match := _SRCSET_URL.match(srcset, position):
        url = match[1].rstrip(",")
        yield match.start(1), match.start(1) + len(url), url
        descriptors = None if match[1].endswith(",") else _SRCSET_DESCRIPTORS.match(srcset, match.end())
        position = (descriptors or match).end()
