"""The server's own origin: the list of pages, and the frame that shows one and says when it was captured."""

from importlib.resources import files
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from gossamer.archive.replay.origins import HOME, Origins, archived_origin
from gossamer.archive.replay.own_pages import captured, own_page
from gossamer.archive.replay.sites import Sites
from gossamer.store.browsing import UrlFilter, matching_entries
from gossamer.store.reader import CrawlReader
from gossamer.web.routes import document_of
from gossamer.web.urls import normalise, target_of

# No pop-ups and no replacing of the top page, either of which could open the live web.
SANDBOX = "allow-scripts allow-same-origin allow-forms allow-modals allow-downloads"

_PAGES_SHOWN = 100
_SCRIPTS = ("/page.js", "/frame.js")


class Home:
    def __init__(self, reader: CrawlReader, sites: Sites, origins: Origins, notes: list[str]) -> None:
        self._reader, self._sites, self._origins, self._notes = reader, sites, origins, notes

    def answer(self, request: Request, target: str) -> Response:
        """Raises ValueError if the request names no URL."""
        path, query = request.scope["path"], request.query_params
        if path == "/":
            start = query.get("start", "")
            return self._pages(query.get("q", ""), int(start) if start.isdecimal() and len(start) < 10 else 0)
        if path in _SCRIPTS:
            return Response(files(__package__).joinpath(f"static{path}").read_bytes(), media_type="text/javascript")
        if path == "/about":
            return self._about(query.get("address", ""))
        url = normalise(target[1:])
        if request.url.hostname != HOME:
            return RedirectResponse(f"{self._origins.home}/{url}")
        address = self._origins.address(url)
        return HTMLResponse(own_page("frame", url=url, address=address, captured=self._captured(url), sandbox=SANDBOX))

    def _pages(self, words: str, start: int) -> Response:
        entries, total = matching_entries(self._reader, UrlFilter(words), start, _PAGES_SHOWN)
        pages = [(f"/{row.url}", capture) for _, row, capture in entries]
        more = {"q": words, "start": start + _PAGES_SHOWN} if start + _PAGES_SHOWN < total else None
        values = {"name": self._reader.folder.path.resolve().name, "notes": self._notes, "total": total}
        return HTMLResponse(own_page("pages", pages=pages, words=words, more=more, **values))

    def _about(self, address: str) -> Response:
        origin = archived_origin(urlsplit(address).netloc) or ""
        url = normalise(origin + target_of(normalise(address)))
        return JSONResponse({"url": url + address.removeprefix(document_of(address)), "captured": self._captured(url)})

    def _captured(self, url: str) -> str:
        held = self._sites.find(url)
        return captured(held.capture) if held else "Not captured"
