"""Pictures that a page leaves to its scripts to load. No script is run, so these are guesses."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document

from gossamer.web.markup import base_url, srcset_urls
from gossamer.web.resolver import resolve_all

MAX_GUESSES_FROM_SCRIPTS = 50  # on a page; each wrong one costs the site a request

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-srcset", "data-lazy-srcset")
_PICTURE = re.compile(r"""["']((?:https?:)?[\w./@%~-]{0,200}\w\.(?:avif|gif|jpe?g|png|svg|webp))["']""", re.I | re.A)
_SOURCE_FOLDER = re.compile(r"""\bsrc\s{0,9}=\s{0,9}[\\"']{1,3}([\w./@%~-]{1,200}/)["']""", re.A)


def guessed_assets(document: Document, url: str) -> list[str]:
    guesses = [*_lazy_pictures(document), *islice(_named_in_scripts(document), MAX_GUESSES_FROM_SCRIPTS)]
    return resolve_all(guesses, base_url(document, url), document.encoding or "utf-8").urls


def _lazy_pictures(document: Document) -> Iterator[str]:
    for element in document.iter_elements(("img", "source")):
        for name in _LAZY:
            if value := (element.attr(name) or "").strip():
                yield from srcset_urls(value) if name.endswith("srcset") else [value]


def _named_in_scripts(document: Document) -> Iterator[str]:
    """Quoted file names. A bare one is looked for in the folders from which its script builds a `src`."""
    for script in document.iter_elements("script"):
        if "json" not in (script.attr("type") or ""):  # data names many pictures that the page never shows
            code = script.text.replace("\\/", "/")
            folders = list(dict.fromkeys(_SOURCE_FOLDER.findall(code)))
            for name in dict.fromkeys(_PICTURE.findall(code)):
                yield from [folder + name for folder in folders] if folders and "/" not in name else [name]
