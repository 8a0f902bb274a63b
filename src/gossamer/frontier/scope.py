"""Which URLs belong to the crawl."""

from collections.abc import Callable, Iterable, Iterator

from gossamer.reasons import Reason, Why
from gossamer.spec.model import CrawlSpec
from gossamer.store.layout import stable_hash
from gossamer.web.urls import host_of, hostname_of


def site_of(url: str) -> str:
    """The host and port, with or without `www.` alike."""
    return host_of(url).removeprefix("www.")


def _path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def _names_of(url: str) -> Iterator[str]:
    """The URL's host and each parent domain, with the port and without."""
    for name in {host_of(url), hostname_of(url)}:
        while name:
            yield name
            name = name.partition(".")[2]


class Scope:
    def __init__(
        self, spec: CrawlSpec, adopted: Iterable[str], domain_of: Callable[[str], str], part: tuple[int, int] | None
    ) -> None:
        settings = spec.crawl_settings
        self._kind, self._domain_of, self._part = settings.scope, domain_of, part
        self._allowed, self._whitelist = frozenset(settings.allow), frozenset(settings.whitelist)
        self._outside = Why.OUTSIDE_SCOPE(self._kind)
        self._sites: set[str] = set()
        self._folders: dict[str, tuple[str, ...]] = {}
        for seed in (*spec.get_seed_urls(), *adopted):
            self.adopt(seed)

    def adopt(self, url: str) -> None:
        """Widen the scope as a seed at this URL would."""
        site = self._site(url)
        self._sites.add(site)
        if self._kind == "path":
            folder = _path_of(url).rpartition("/")[0] + "/"
            if not folder.startswith(self._folders.get(site, ())):
                self._folders[site] = (*self._folders.get(site, ()), folder)

    def _site(self, url: str) -> str:
        return self._domain_of(hostname_of(url)) if self._kind == "domain" else site_of(url)

    def forbids(self, url: str) -> Reason | None:
        """Why the URL may not be requested for any purpose, if so."""
        if self._whitelist and all(
            name not in self._whitelist and name not in self._allowed for name in _names_of(url)
        ):
            return Why.NOT_WHITELISTED()
        if self._part and stable_hash(self._domain_of(hostname_of(url))) % self._part[1] != self._part[0] - 1:
            return Why.OTHER_PART()
        return None

    def excludes(self, url: str) -> Reason | None:
        """Why a URL that is not forbidden lies outside the scope, if it does."""
        if self._whitelist or self._kind == "web":
            return None
        site = self._site(url)
        if site in self._sites and (self._kind != "path" or _path_of(url).startswith(self._folders[site])):
            return None
        if self._allowed and not self._allowed.isdisjoint(_names_of(url)):
            return None
        return self._outside
