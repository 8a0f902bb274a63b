"""Pages that only send the browser on, as static sites leave where a page has moved."""

import re
from typing import NamedTuple

from gossamer.page.page import Page
from gossamer.web.markup import base_url, link_target
from gossamer.web.resolver import resolve_all

FEW_WORDS = 100  # a longer page has something of its own to show
_LONGEST_SCRIPT = 5000
_NAVIGATES = re.compile(
    r"""\blocation(?:\.href\s*=(?!=)|\s*=(?!=)|\.(?:replace|assign)\s*\()\s*(?:["']([^"'\s]+)["'])?"""
)
_READS_FRAGMENT = re.compile(r"\blocation\.hash\b")


class Onward(NamedTuple):
    url: str | None  # None if only running its script would tell
    fragment: str  # the one that it names itself
    keeps_fragment: bool  # a script passes the reader's on, which a meta refresh does not


def onward(page: Page) -> Onward | None:
    if len(page.words) > FEW_WORDS:
        return None
    document, keeps_fragment, scripted = page.document, False, None
    for script in document.select("script:not([src])"):
        code = script.text
        if len(code) < _LONGEST_SCRIPT and _READS_FRAGMENT.search(code) and (step := _NAVIGATES.search(code)):
            keeps_fragment, scripted = True, step[1]
    href = next(filter(None, map(link_target, document.select("meta[http-equiv]"))), scripted)
    if href is None:
        return Onward(None, "", True) if keeps_fragment else None
    urls = resolve_all([href], base_url(document, page.url), document.encoding or "utf-8").urls
    return Onward(urls[0], href.partition("#")[2], keeps_fragment) if urls and urls[0] != page.url else None
