"""What a page says about itself, and a few things that can be counted on it."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from turbohtml import Document, Element

from gossamer.page.analysis import Analysis
from gossamer.page.headings import MAX_TEXT, Stated, first_shown, headings, stated
from gossamer.page.page import Page
from gossamer.page.stubs import FEW_WORDS, Onward, onward
from gossamer.web.citations import Canonical, canonicals, translations
from gossamer.web.markup import base_url, is_inert, srcset_urls
from gossamer.web.resolver import resolve_all
from gossamer.web.shells import has_empty_root, is_empty_shell

IMAGE_TYPES = ("jpeg", "png", "gif", "svg", "webp", "avif", "other")

_IMAGE_TYPE = re.compile(r"^data:image/(\w+)|^[^?#]*\.(\w+)(?:[?#]|$)")
_SPELLINGS = {"jpg": "jpeg", "jpe": "jpeg", "jfif": "jpeg", "pjpeg": "jpeg", "apng": "png", "svgz": "svg"}
_MAX_PAGER = 30
_PREVIOUS, _NEXT = ":is(link, a):is([rel~=prev i], [rel~=previous i])[href]", "link[rel~=next i][href]"
_PAGER_TEXT = re.compile(r"\W*(?:(?:page\s)?\d{1,4}|(?:next|older)(?:\s(?:page|posts|entries))?)\W*", re.IGNORECASE)
_BARS_SEARCH = "meta:is([name=googlebot i], [name=bingbot i])[content*=noindex i]"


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
    pager: list[str]  # where <link rel=next> leads, and links that say "Next", "Older" or only a number
    bars_search: bool  # it is noindex for a search engine by name
    is_shell: bool  # what it shows comes from scripts or frames
    has_scripts: bool
    audience: str  # the hreflang code that it gives itself, or else those that it leaves to others


def facts(page: Page) -> Facts:
    document = page.document
    title, h1 = headings(document)
    description = first_shown(document, "meta[name=description i]")
    refresh = first_shown(document, "meta[http-equiv=refresh i]:not(noscript *)")
    return Facts(
        title,
        stated(description, description.attr("content") if description else None),
        h1,
        canonicals(document, page.url, page.headers),
        len(page.words),
        dict(Counter(map(image_type, _image_sources(document)))),
        refresh is not None and "url" in (refresh.attr("content") or "").lower(),
        onward(page),
        next(iter(_targets(page, document.select(_PREVIOUS)[:1])), None),
        _targets(page, [*document.select(_NEXT), *filter(_turns_the_page, document.select("a[href]"))][:_MAX_PAGER]),
        first_shown(document, _BARS_SEARCH) is not None,
        document.find("frameset") is not None or (len(page.words) < FEW_WORDS and _awaits_scripts(document)),
        document.find("script") is not None,
        _audience(page),
    )


FACTS = Analysis("facts", facts, "8", result=Facts)


def _awaits_scripts(document: Document) -> bool:
    """A heading and a paragraph make a short page, unless the place for its content is empty."""
    has_prose = first_shown(document, "h1 ~ p:not(:empty):not(noscript *)") is not None
    return is_empty_shell(document) and (not has_prose or has_empty_root(document))


def _audience(page: Page) -> str:
    links = translations(page.document, page.url, page.headers)
    own = [each.code.lower() for each in links if each.url == page.url]
    return min(own) if own else " ".join(sorted({f"not {each.code.lower()}" for each in links}))[:MAX_TEXT]


def _turns_the_page(link: Element) -> bool:
    return bool(_PAGER_TEXT.fullmatch(link.text.strip()[:50]))


def _targets(page: Page, links: list[Element]) -> list[str]:
    document, hrefs = page.document, [link.attr("href") or "" for link in links if not is_inert(link)]
    return resolve_all(hrefs, base_url(document, page.url), document.encoding or "utf-8").urls if hrefs else []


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
