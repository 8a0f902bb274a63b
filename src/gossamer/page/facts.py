"""What a page says about itself, and a few things that can be counted on it."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from turbohtml import Document, Element

from gossamer.page.analysis import Analysis
from gossamer.page.page import Page
from gossamer.page.stubs import FEW_WORDS, Onward, onward
from gossamer.web.citations import Canonical, canonicals, translations
from gossamer.web.markup import base_url, is_inert, srcset_urls
from gossamer.web.resolver import resolve_all
from gossamer.web.shells import is_empty_shell

IMAGE_TYPES = ("jpeg", "png", "gif", "svg", "webp", "avif", "other")

_IMAGE_TYPE = re.compile(r"^data:image/(\w+)|^[^?#]*\.(\w+)(?:[?#]|$)")
_SPELLINGS = {"jpg": "jpeg", "jpe": "jpeg", "jfif": "jpeg", "pjpeg": "jpeg", "apng": "png", "svgz": "svg"}
_MAX_TEXT = 1000


class Stated(Struct, array_like=True, gc=False):
    text: str
    line: int | None


class Facts(Struct, array_like=True, gc=False):
    title: Stated | None
    description: Stated | None
    h1: Stated | None
    canonicals: list[Canonical]
    words: int
    images: dict[str, int]  # distinct images by type
    forwards: bool  # it has a meta refresh to another URL
    onward: Onward | None
    previous: str | None  # by rel=prev
    is_shell: bool  # what it shows comes from scripts or frames
    has_scripts: bool
    audience: str  # the hreflang code that it gives itself, if any


def facts(page: Page) -> Facts:
    document = page.document
    title, h1 = headings(document)
    description = _first(document, "meta[name=description i]")
    refresh = _first(document, "meta[http-equiv=refresh i]:not(noscript *)")
    own_codes = [each.code.lower() for each in translations(document, page.url, page.headers) if each.url == page.url]
    return Facts(
        title,
        _stated(description, description.attr("content") if description else None),
        h1,
        canonicals(document, page.url, page.headers),
        len(page.words),
        dict(Counter(map(image_type, _image_sources(document)))),
        refresh is not None and "url" in (refresh.attr("content") or "").lower(),
        onward(page),
        _previous(document, page.url),
        document.find("frameset") is not None or (len(page.words) < FEW_WORDS and is_empty_shell(document)),
        document.find("script") is not None,
        min(own_codes, default=""),
    )


FACTS = Analysis("facts", facts, "5", result=Facts)


def headings(document: Document) -> tuple[Stated | None, Stated | None]:
    """The title and the first h1."""
    title, h1 = _first(document, "title:not(svg *)"), _first(document, "h1")
    heading = (h1.text.strip() or " ".join(img.attr("alt") or "" for img in h1.iter_elements("img"))) if h1 else None
    return _stated(title, title.text if title else None), _stated(h1, heading)


def _first(document: Document, selector: str) -> Element | None:
    element = document.select_one(selector)
    return None if element is None or is_inert(element) else element


def _stated(element: Element | None, text: str | None) -> Stated | None:
    text = " ".join((text or "")[: 4 * _MAX_TEXT].split())[:_MAX_TEXT]
    return Stated(text, element.source_line) if element and text else None


def _previous(document: Document, url: str) -> str | None:
    link = _first(document, ":is(link, a):is([rel~=prev i], [rel~=previous i])[href]")
    hrefs = [link.attr("href") or ""] if link else []
    return next(iter(resolve_all(hrefs, base_url(document, url), document.encoding or "utf-8").urls), None)


def _image_sources(document: Document) -> Iterable[str]:
    sources = set()
    for image in document.iter_elements("img"):
        # A lazily loaded image keeps its address in data-src, and a placeholder in src.
        source = image.attr("data-src") or image.attr("src") or next(srcset_urls(image.attr("srcset") or ""), "")
        sources.add(source.strip())
    return sources - {""}


def image_type(source: str) -> str:
    """The type that an image's URL suggests."""
    match = _IMAGE_TYPE.search(source[:2000].lower())
    name = (match[1] or match[2]) if match else ""
    name = _SPELLINGS.get(name, name)
    return name if name in IMAGE_TYPES else "other"
