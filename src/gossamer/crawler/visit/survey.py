"""Queues what the spec wants once for each site: its sitemaps and feeds, and a probe for its not-found page."""

from hashlib import sha1

from gossamer.bounded import BoundedDict
from gossamer.frontier.origins import Origins
from gossamer.frontier.url_table import UrlTable
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Found, UrlRow
from gossamer.web.urls import origin_of

SEED_FOLDERS = 10  # of one origin, in which lists are looked for
_ORIGINS = 10_000
_USUAL_NAMES = {
    "sitemaps": (
        *("sitemap.xml", "sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml"),
        *("sitemap.xml.gz", "sitemap.txt", "llms.txt"),
    ),
    "feeds": ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml", "feed.json"),
}


class Survey:
    def __init__(self, settings: CrawlSettings, urls: UrlTable, origins: Origins) -> None:
        self._settings, self._urls, self._origins = settings, urls, origins
        self._folders: BoundedDict[str, set[str]] = BoundedDict(_ORIGINS)

    def around(self, row: UrlRow) -> None:
        if not (self._settings.reads_listings or self._settings.probe_not_found):
            return
        origin = origin_of(row.url)
        if (folders := self._folders.get(origin)) is None:
            folders = self._folders[origin] = {origin + "/"}
            self._at_root(origin)
        if row.found & Found.SEED and self._settings.reads_listings and len(folders) <= SEED_FOLDERS:
            folder = row.url.partition("?")[0].rpartition("/")[0] + "/"
            if folder not in folders:
                folders.add(folder)
                self._guess(folder)

    def _at_root(self, origin: str) -> None:
        settings = self._settings
        if settings.probe_not_found:
            probe = f"{origin}/gossamer-not-found-{sha1(origin.encode()).hexdigest()[:12]}"
            self._urls.discover(probe, Found.PROBE, 0)
        if settings.reads_listings:
            known = self._origins.known(origin)
            for url in known.rules.sitemaps if known and known.rules and settings.only_listed != "feeds" else ():
                self._urls.discover(url, Found.SITEMAP | Found.NAMED, 0)
            self._guess(origin + "/")

    def _guess(self, folder: str) -> None:
        for kind, names in _USUAL_NAMES.items():
            for name in names if self._settings.only_listed in (None, kind) else ():
                self._urls.discover(folder + name, Found.SITEMAP, 0)
