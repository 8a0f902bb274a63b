"""Where URLs stand in an HTML document, and what they are resolved against (WHATWG HTML)."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import cast

from turbohtml import Document, Element, Namespace, XPath

from gossamer.bounded import BoundedDict
from gossamer.web.css import Span, css_spans, css_urls, may_name_urls
from gossamer.web.scan.tags import AnyElement, Markup, Scan
from gossamer.web.urls import InvalidUrl, normalise

LINK_TAGS = ("a", "area", "frame", "iframe", "meta")

ASSET_ATTRIBUTES = {
    "audio": ("src",),
    "body": ("background",),
    "embed": ("src",),
    "feImage": ("href", "xlink:href"),
    "feimage": ("href", "xlink:href"),  # as a tokeniser spells it
    "image": ("href", "xlink:href"),
    "img": ("src", "srcset"),
    "input": ("src",),
    "link": ("href", "imagesrcset"),
    "object": ("data",),
    "param": ("value",),
    "script": ("src", "href", "xlink:href"),
    "source": ("src", "srcset"),
    "table": ("background",),
    "td": ("background",),
    "th": ("background",),
    "tr": ("background",),
    "track": ("src",),
    "use": ("href", "xlink:href"),
    "video": ("src", "poster"),
}
# Other link types name a page, a service or just an origin (preconnect), not something that this page loads.
_ASSET_RELS = re.compile(r"(?<!\S)(?:stylesheet|manifest|(?:module)?preload|\S*icon(?:-precomposed)?)(?!\S)", re.I)
_ONLY_WITH = {
    "input": ("type", re.compile("^image$", re.I)),
    "link": ("rel", _ASSET_RELS),
    "param": ("name", re.compile("^(?:movie|src|filename)$", re.I)),
}
_OF_CUSTOM_ELEMENTS = ("src", "srcset", "poster")  # such as amp-img and model-viewer
_SURELY_LOADING = "[src], [srcset], [poster], [background], style, link, object, param, image, feImage, use"
LOADING = f"{_SURELY_LOADING}, [style], script"  # every element that may load something
_CUSTOM_FRAMES = ("amp-iframe", "turbo-frame", "include-fragment")
_FRAMES = dict.fromkeys(("frame", "iframe", "embed", *_CUSTOM_FRAMES), "src") | {"object": "data"}
_LAZY_FRAME = ("data-src", "data-lazy-src")
_INCLUDED = ("hx-get", "data-include", "w3-include-html")  # markup that a script puts in the element, unasked
_INCLUDES = (
    "[hx-get]:is([hx-trigger^=load], [hx-trigger*=revealed], [hx-trigger*=intersect]), "
    "[data-include*='.htm'], [w3-include-html]"
)
_ANCHOR_HREFS = XPath("//a/@href")
_BESIDE_ANCHORS = "area, frame, iframe, meta[http-equiv], template, svg"
_LONGEST_REMEMBERED, _LONGEST_REMEMBERED_SHEET = 500, 200_000
_loaded_by_tag: BoundedDict[bytes, tuple[str, ...]] = BoundedDict(2000)  # a site repeats its tags on every page
_SPACE = re.compile(r"[ \t\n\f\r]+")
_REFRESH = re.compile(r"\s*+[0-9.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*=\s*)?(.*)", re.I | re.S | re.ASCII)
_SRCSET_URL = re.compile(r"[\s,]*+(\S+)", re.ASCII)
_SRCSET_DESCRIPTORS = re.compile(r"(?:[^,(]|\([^)]*+\)?)*+")


def is_inert(element: AnyElement) -> bool:
    """A template's content is not part of the page, unless the template declares a shadow tree."""
    return (
        element.closest("template:not([shadowrootmode])") is not None
        if isinstance(element, Element)
        else element.is_inert
    )


def is_foreign(element: AnyElement) -> bool:
    return element.namespace is not Namespace.HTML if isinstance(element, Element) else element.is_foreign


def base_url(document: Markup, url: str) -> str:
    """The first `<base href>` counts. If it is unusable, the page's own URL does."""
    for element in document.select("base"):
        href = element.attr("href")
        if href is not None and not is_inert(element):
            try:
                return normalise(href, url, document.encoding or "utf-8")
            except InvalidUrl:
                break
    return url


def anchor_hrefs(document: Markup) -> list[str]:
    return cast("list[str]", _ANCHOR_HREFS(document)) if isinstance(document, Document) else document.values("a[href]")


def link_targets(document: Markup) -> list[str]:
    """Where a page's links lead, as written and in order."""
    if not any(map(_is_more_than_anchors, document.select(_BESIDE_ANCHORS))):
        return anchor_hrefs(document)
    has_templates = document.select_one("template") is not None
    return [
        href
        for element in document.select(", ".join(LINK_TAGS))
        if (href := link_target(element)) is not None and not (has_templates and is_inert(element))
    ]


def _is_more_than_anchors(element: AnyElement) -> bool:
    holds_links = element.tag in ("template", "svg")
    return (element.select_one(", ".join(LINK_TAGS)) if holds_links else link_target(element)) is not None


def loaded_by(document: Markup) -> list[str]:
    """What a page's elements load, as written and in order."""
    loaded: list[str] = []
    for element in document.select(LOADING if isinstance(document, Document) else _loading_in(document)):
        if (tag := element.tag) == "link" and not is_loading(element.attr("rel")) and element.attr("style") is None:
            continue  # a manual has several on every page
        targets: tuple[str, ...] | None
        if isinstance(element, Element) or tag == "style":
            targets = tuple(asset_targets(element))
        elif (targets := _loaded_by_tag.get(written := element.markup)) is None:
            targets = tuple(asset_targets(element))
            if len(written) < _LONGEST_REMEMBERED:
                _loaded_by_tag[written] = targets
        if targets and not is_inert(element):
            loaded += targets
    return loaded


def _loading_in(page: Scan) -> str:
    """Without the hundreds of inline styles and scripts that load nothing."""
    styles = ", [style]" if may_name_urls(" ".join(page.values("[style]"))) else ""
    return f"{_SURELY_LOADING}, script[href], script[xlink:href]{styles}"


def related(document: Markup, selector: str, relation: str) -> list[AnyElement]:
    """Of the elements that a simple selector finds, those whose `rel` has this word."""
    return [each for each in document.select(selector) if relation in _relations(each.attr("rel"))]


@lru_cache(maxsize=256)
def _relations(rel: str | None) -> list[str]:
    return _SPACE.split((rel or "").lower())


def link_target(element: AnyElement) -> str | None:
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


def asset_targets(element: AnyElement) -> Iterator[str]:
    """What an element loads, as written."""
    for name in asset_attributes(element.tag, element.attr):
        yield from (span.url for span in url_spans(name, element.attr(name) or ""))
    if element.tag == "style":
        sheet = element.text
        yield from _sheet_urls(sheet) if len(sheet) < _LONGEST_REMEMBERED_SHEET else css_urls(sheet)


@lru_cache(maxsize=16)
def _sheet_urls(sheet: str) -> tuple[str, ...]:
    return tuple(css_urls(sheet))


@lru_cache(maxsize=256)
def is_loading(rel: str | None) -> bool:
    """Of a `<link>`."""
    return _ASSET_RELS.search(rel or "") is not None


def asset_attributes(tag: str, attribute: Callable[[str], str | None]) -> list[str]:
    """The names of the attributes by which an element loads something. `attribute` gives a name's value."""
    names = ASSET_ATTRIBUTES.get(tag) or (_OF_CUSTOM_ELEMENTS if "-" in tag and tag not in _CUSTOM_FRAMES else ())
    if names and tag in _ONLY_WITH and not _ONLY_WITH[tag][1].search(attribute(_ONLY_WITH[tag][0]) or ""):
        names = ()
    return [name for name in (*names, "style") if attribute(name)]


def url_spans(name: str, value: str) -> Iterator[Span]:
    """The URLs in the value of an attribute that loads something."""
    if name == "style":
        yield from css_spans(value)
    elif name.endswith("srcset"):
        yield from srcset_spans(value)
    elif value.strip() and not value.startswith("#"):
        yield Span(0, len(value), value)


def srcset_urls(srcset: str) -> Iterator[str]:
    return (span.url for span in srcset_spans(srcset))


def srcset_spans(srcset: str) -> Iterator[Span]:
    """A URL may hold commas: only white space, or a comma at its very end, closes it."""
    position = 0
    while match := _SRCSET_URL.match(srcset, position):
        url = match[1].rstrip(",")
        yield Span(match.start(1), match.start(1) + len(url), url)
        descriptors = None if match[1].endswith(",") else _SRCSET_DESCRIPTORS.match(srcset, match.end())
        position = (descriptors or match).end()


def frame_targets(document: Document) -> Iterator[str]:
    """The pages that a page shows inside itself, as written."""
    for element in document.iter_elements(tuple(_FRAMES)):
        if not is_inert(element):
            names = (_FRAMES[element.tag], *_LAZY_FRAME)
            yield from (target for name in names if (target := (element.attr(name) or "").strip()))
    for element in document.select(_INCLUDES):
        if not is_inert(element) and (part := next(filter(None, map(element.attr, _INCLUDED)), None)):
            yield part
