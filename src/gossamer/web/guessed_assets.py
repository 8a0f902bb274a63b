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
# Each lazy loader has names of its own. These are taken at their word, and any other only if it names a media file.
_LAZY_NAME = re.compile(
    r"(?:data|ng|nitro)-(?:[a-z]+-)?(?:src|srcset|bgset|bg|background(?:-image)?|poster|original|lazy(?:load)?|echo)"
    r"(?:-(?:hidpi|retina|webp|mobile|desktop|small|medium|large))?"
)
_AN_ADDRESS = re.compile(r"\s*+(?=[^\s/]*/|[^\s.]+\.[a-z]\w{1,4}(?:[\s?#]|$))[^#{\[<][^{}<>]*+", re.I)
_MEDIA_FILE = re.compile(rf"\s*+[^\s?{{}}<>\"]+\.(?:{_PICTURES}|mp[34]|webm|og[gv]|m4[av])(?:\?[^\s{{}}]*)?\s*", re.I)
_PICTURE_META = re.compile(r"og:image(?::url|:secure_url)?|twitter:image(?::src)?|msapplication-tileimage", re.I)
_PICTURE = re.compile(rf"""["']((?:https?:)?[\w./@%~-]{{0,200}}\w\.(?:{_PICTURES}))["']""", re.I | re.A)
_SOURCE_FOLDER = re.compile(r"""\bsrc\s{0,9}=\s{0,9}[\\"']{1,3}([\w./@%~-]{1,200}/)["']""", re.A)
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%|\[\[")


def guessed_assets(document: Document) -> Iterator[str]:
    """As written."""
    for element in cast("list[Element]", document.xpath("//*[@*[contains(name(), '-')]]")):
        for name in element.attrs:
            yield from (span.url for span in lazy_spans(name, element.attr(name) or ""))
    for element in document.iter_elements(("meta", "template")):
        if element.tag == "template":
            named = (target for inner in element.iter_elements() for target in asset_targets(inner))
            yield from (target for target in named if not _PLACEHOLDER.search(target))
        elif _PICTURE_META.fullmatch(element.attr("property") or element.attr("name") or ""):
            yield from filter(None, [element.attr("content")])
    yield from islice(_named_in_scripts(document), MAX_GUESSES_FROM_SCRIPTS)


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
