"""Files that a page leaves to its scripts to load. No script is run, so these are guesses."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import cast

from turbohtml import Document, Element

from gossamer.web.css import Span, css_spans
from gossamer.web.markup import asset_targets, srcset_spans

MAX_GUESSES_FROM_SCRIPTS = 50  # on a page; each wrong one costs the site a request

_PICTURES = "avif|gif|jpe?g|png|svg|webp"
_MEDIA = f"{_PICTURES}|mp[34]|webm|og[gv]|m4[av]|css|vtt"
# Each lazy loader has names of its own. These are taken at their word, and any other only if it names a media file.
_LAZY_NAME = re.compile(
    r"(?:data|ng|nitro)-(?:[a-z]+-){0,2}"
    r"(?:src|srcset|bgset|bg|background|image|img|thumb(?:nail)?|poster|original|lazy(?:load)?|echo)"
    r"(?:-(?:hidpi|retina|webp|mobile|desktop|small|medium|large))?"
)
_AN_ADDRESS = re.compile(r"\s*+(?=[^\s/]*/|[^\s.]+\.[a-z]\w{1,4}(?:[\s?#]|$))[^#{\[<][^{}<>]*+", re.I)
_MEDIA_FILE = re.compile(rf"\s*+[^\s?{{}}<>\"]+\.(?:{_MEDIA})(?:\?[^\s{{}}]*)?\s*", re.I)
_PICTURE_META = re.compile(r"og:image(?::url|:secure_url)?|twitter:image(?::src)?|msapplication-tileimage", re.I)
_MEDIA_META = re.compile(
    r"og:(?:video|audio)(?::url|:secure_url)?|twitter:player:stream", re.I
)  # often a player's page
_PREFETCHED_FILE = re.compile(r"[^?#]+\.(?:m?js|json|wasm|woff2?)(?:[?#].*)?", re.I)
_PICTURE = re.compile(rf"""["']((?:https?:)?[\w./@%~-]{{0,200}}\w\.(?:{_PICTURES}))["']""", re.I | re.A)
_SOURCE_FOLDER = re.compile(r"""\bsrc\s{0,9}=\s{0,9}[\\"']{1,3}([\w./@%~-]{1,200}/)["']""", re.A)
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%|\[\[")


def guessed_assets(document: Document) -> Iterator[str]:
    """As written."""
    for element in cast("list[Element]", document.xpath("//*[@*[contains(name(), '-')]]")):
        for name in element.attrs:
            yield from (span.url for span in lazy_spans(name, element.attr(name) or ""))
    for element in document.iter_elements(("link", "meta", "template")):
        if element.tag == "template":
            named = (target for inner in element.iter_elements() for target in asset_targets(inner))
            yield from (target for target in named if not _PLACEHOLDER.search(target))
        elif target := _prefetched(element) if element.tag == "link" else _shared_media(element):
            yield target
    yield from islice(_named_in_scripts(document), MAX_GUESSES_FROM_SCRIPTS)


def _prefetched(link: Element) -> str | None:
    """A file for later, and not the next page."""
    if "prefetch" not in (link.attr("rel") or "").lower().split():
        return None
    href, kind = link.attr("href") or "", link.attr("as") or "document"
    return href if kind != "document" or _MEDIA_FILE.fullmatch(href) or _PREFETCHED_FILE.fullmatch(href) else None


def _shared_media(meta: Element) -> str | None:
    name, content = meta.attr("property") or meta.attr("name") or "", meta.attr("content") or ""
    is_file = _PICTURE_META.fullmatch(name) or (_MEDIA_META.fullmatch(name) and _MEDIA_FILE.fullmatch(content))
    return content if is_file else None


def lazy_spans(name: str, value: str) -> Iterator[Span]:
    """The URLs in an attribute from which a script would load them; none for any other attribute."""
    is_lazy = _LAZY_NAME.fullmatch(name)
    if not (is_lazy or name.startswith("data-")):
        return
    if "url(" in value:
        yield from css_spans(value)
    elif is_lazy and name.endswith("set"):
        yield from (span for span in srcset_spans(value) if _AN_ADDRESS.fullmatch(span.url))
    elif _AN_ADDRESS.fullmatch(value) if is_lazy else "/" in value and _MEDIA_FILE.fullmatch(value):
        yield Span(0, len(value), value)


def _named_in_scripts(document: Document) -> Iterator[str]:
    """Quoted file names. A bare one is looked for in the folders from which its script builds a `src`."""
    for script in document.iter_elements("script"):
        if "json" not in (script.attr("type") or ""):  # data names many pictures that the page never shows
            code = script.text.replace("\\/", "/")
            folders = list(dict.fromkeys(_SOURCE_FOLDER.findall(code)))
            for name in dict.fromkeys(_PICTURE.findall(code)):
                yield from [folder + name for folder in folders] if folders and "/" not in name else [name]
