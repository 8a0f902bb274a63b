"""What a site's scripts seem to do, by their text. Reading each once costs far less than rendering every page."""

import re
from typing import NamedTuple

from turbohtml import Document

from gossamer.bounded import BoundedDict
from gossamer.crawler.render.page_requests import PageRequests
from gossamer.fetch.transport import Request
from gossamer.web.markup import base_url
from gossamer.web.resolver import resolve_all
from gossamer.web.scripts import is_bare, static_imports

MAX_SCRIPT_FILES = 20  # read for one page
LOADS_ON_SCROLLING = "scroll"  # any other deed is "#id", for filling that element

_MOST_REMEMBERED = 1000
_MOST_MATCHES = 500
_NEAR = 1500  # characters; a library both watches and appends, but for different ends
_WATCHES = re.compile(r"""IntersectionObserver|onscroll\b|\(\s*["'`]scroll["'`.]|\.scroll\(\s*(?:function|\()""")
_FETCHES = re.compile(r"fetch\(|XMLHttpRequest|axios|\.(?:ajax|getJSON)\(|(?:\$|jQuery)\.(?:get|post)\(")
_APPENDS = re.compile(r"\.(?:insertAdjacentHTML|append|appendChild|insertBefore|before)\(|\.innerHTML\s*\+=")
_FILLS = re.compile(r"\.innerHTML\s*=|\.(?:html|load|mount|render|replaceChildren)\(|createRoot\(")
_SELECTS = re.compile(r"""(?:getElementById\(\s*["'`]|["'`]#)([\w-]{1,100})["'`]""")


class _Script(NamedTuple):
    deeds: frozenset[str] = frozenset()
    leads_to: tuple[str, ...] = ()  # its imports, or where it has moved


class ScriptFiles:
    def __init__(self) -> None:
        self._known: BoundedDict[str, _Script] = BoundedDict(_MOST_REMEMBERED)

    async def do_any(self, deeds: frozenset[str], document: Document, url: str, requests: PageRequests) -> bool:
        """Whether a script of the page, or one of its own site that it names, does one of these."""
        base, read = base_url(document, url), set[str]()
        named = (source for script in document.iter_elements("script") if (source := script.attr("src")))
        inline = _summary("\n".join(script.text for script in document.select("script:not([type*=json])")), base)
        pending, found = [*resolve_all(named, base, "utf-8").urls, *inline.leads_to], inline.deeds
        while deeds.isdisjoint(found) and pending and len(read) < MAX_SCRIPT_FILES:
            file = pending.pop()  # a site's own code comes after its libraries
            if file not in read and requests.is_own(file):
                read.add(file)
                found, further = self._known.get(file) or await self._read(file, requests)
                pending += further
        return not deeds.isdisjoint(found)

    async def _read(self, url: str, requests: PageRequests) -> _Script:
        response = await requests.load(Request(url), is_content=False)
        if not response or response.status >= 500:
            return _Script()  # the next page asks again
        if response.status < 300:
            script = _summary(response.body.decode(errors="replace"), url)
        else:
            moved = filter(None, [response.headers.get("location")])
            script = _Script(leads_to=tuple(resolve_all(moved, url, "utf-8").urls))
        self._known[url] = script
        return script


def _summary(code: str, base: str) -> _Script:
    builds = _FILLS.search(code) or _APPENDS.search(code)
    deeds = {f"#{name}" for name in _SELECTS.findall(code)[-_MOST_MATCHES:]} if builds else set()
    if _loads_on_scrolling(code):
        deeds.add(LOADS_ON_SCROLLING)
    imports = (span.url for span in static_imports(code) if not is_bare(span.url))
    return _Script(frozenset(deeds), tuple(resolve_all(imports, base, "utf-8").urls[:MAX_SCRIPT_FILES]))


def _loads_on_scrolling(code: str) -> bool:
    """Whether it watches the scrolling, and either asks for more or, close by, adds to the page."""
    places = [found.start() for found in _WATCHES.finditer(code)]
    return bool(places and _FETCHES.search(code)) or any(
        _APPENDS.search(code, max(place - _NEAR, 0), place + _NEAR) for place in places[:_MOST_MATCHES]
    )
