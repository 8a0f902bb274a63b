"""What a mirror's files say in the place of a URL: the way to its file, or else its live address."""

import posixpath
from functools import lru_cache
from urllib.parse import quote

from gossamer.archive.replay.holdings import Holdings
from gossamer.archive.replay.rewriting import Reference, Role
from gossamer.reports.export.mirror_names import MirrorNames
from gossamer.web.route_links import split_last_parameter
from gossamer.web.routes import document_of, route_in


class MirrorLinks:
    def __init__(self, holdings: Holdings, names: MirrorNames) -> None:
        self._holdings, self._names = holdings, names
        self._file_of = lru_cache(maxsize=20_000)(self._find_file)
        self.absent: str | None = None  # the latest thing to load that was not captured

    def address(self, source: str, own: str, reference: Reference) -> str:
        """For the file named `own`, whose URL is `source`."""
        written, url, fragment, role = reference
        if role is Role.BASE:
            return ""
        if written.startswith("#") and not written.startswith(("#/", "#!")) and url == document_of(source):
            return written
        page, anchor = self._place_of(url, fragment) if route_in(fragment) else (url, fragment)
        if name := self._file_of(page):
            return quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{own}"))) + anchor
        if role is Role.LOAD and not self._holdings.get(url):  # an error is the site's own
            self.absent = url
        return written if role is Role.GUESS else url + fragment

    def _place_of(self, url: str, fragment: str) -> tuple[str, str]:
        """A page and an anchor. The crawl knows a route, unless it has found it to be a place in another page."""
        route = url + route_in(fragment)
        if self._holdings.entry(route):
            return route, ""
        page, parameter, value = split_last_parameter(route)
        held = self._holdings.final(url)
        return (page, f"#{value}") if parameter and held and held.is_rendering else (url, fragment)

    def _find_file(self, url: str) -> str | None:
        held = self._holdings.final(url)
        return held and self._names[held.capture.url]
