"""Which URLs belong to the crawl."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from gossamer.reasons import Reason, Why
from gossamer.spec.model import CrawlSpec
from gossamer.store.layout import stable_hash
from gossamer.web.routes import document_of
from gossamer.web.urls import host_of, hostname_of, target_of

_PAGE_NAME = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cgi|cfm)$", re.IGNORECASE)
_HOME_PAGE = re.compile(r"home|index|start|welcome")
_FRONT_DOOR = re.compile(
    r"|(?:[a-z]{2}(?:[-_][a-z]{2,4})?|home(?:-?page)?|index|default|main(?:_page)?|start(?:seite)?|welcome|accueil"
    r"|inicio|portal|site|web|guest|pages)(?:\.\w{3,5})?"
)


def site_of(url: str) -> str:
    """The host and port, with or without `www.` alike."""
    return host_of(url).removeprefix("www.")


def _path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("#")[0].partition("?")[0]


def _names_of(url: str) -> Iterator[str]:
    """The URL's host and each parent domain, with the port and without."""
    for name in {host_of(url), hostname_of(url)}:
        while name:
            yield name
            name = name.partition(".")[2]


def _folders_of(path: str) -> Iterator[str]:
    end = 0
    while end := path.find("/", end) + 1:
        yield path[:end]


def _is_front_door(url: str) -> bool:
    """Whether a site could have its home page there, as at / and /en/home. A profile could not."""
    return all(map(_FRONT_DOOR.fullmatch, _path_of(url).lower().split("/")))


class Scope:
    """A move is where a seed redirects to and, after a space, from where. Format 1 stored only the former."""

    def __init__(
        self, spec: CrawlSpec, moves: Iterable[str], domain_of: Callable[[str], str], part: tuple[int, int] | None
    ) -> None:
        settings = spec.crawl_settings
        self._kind, self._domain_of, self._part = settings.scope, domain_of, part
        self._allowed, self._whitelist = frozenset(settings.allow), frozenset(settings.whitelist)
        self._outside = Why.OUTSIDE_SCOPE(self._kind)
        self._sites: set[str] = set()  # those that are in scope as a whole
        self._places: dict[str, Counter[str]] = {}  # of the others: folders and single targets, each with its claims
        self._may_be_folders: set[str] = set()  # under --scope path, the seeds whose redirect would say what they mean
        self._moves: set[str] = set()
        for seed in spec.get_seed_urls():
            self._add_seed(seed)
        for move in moves:
            self.adopt(move)

    def _add_seed(self, url: str) -> None:
        if self._kind != "path":
            self._sites.add(self._site(url))
            return
        folder, _, name = _path_of(url).rpartition("/")
        is_open = bool(name) and not _PAGE_NAME.search(name)
        if not (is_open and site_of(url) + _path_of(url) in self._may_be_folders):
            self._claim(url, folder + "/")
        if is_open:
            self._may_be_folders.add(site_of(url) + _path_of(url))

    def _claim(self, url: str, place: str, claims: int = 1) -> None:
        self._places.setdefault(self._site(url), Counter())[place] += claims

    def follow(self, seed: str, target: str) -> str | None:
        """Take up a seed's redirect. Returns the move, if that changed the scope."""
        if (move := f"{target} {seed}") in self._moves or not (self.excludes(target) or self._narrows(seed, target)):
            return None
        self.adopt(move)
        return move

    def _narrows(self, seed: str, target: str) -> bool:
        is_open = site_of(seed) + _path_of(seed) in self._may_be_folders
        return is_open and site_of(seed) == site_of(target) and _path_of(seed) != _path_of(target)

    def adopt(self, move: str) -> None:
        if move in self._moves:
            return None
        self._moves.add(move)
        target, _, seed = move.partition(" ")
        if seed and self._narrows(seed, target):
            self._may_be_folders.remove(site_of(seed) + _path_of(seed))
            self._claim(seed, _path_of(seed).rpartition("/")[0] + "/", -1)
            if _path_of(target).startswith(_path_of(seed) + "/"):
                return self._claim(seed, _path_of(seed) + "/")
        if not seed or self._is_same_site(seed, target):
            self._add_seed(target)
        elif _is_front_door(target) and self._kind == "path":
            self._claim(target, "/" if _is_front_door(seed) else _path_of(target).rpartition("/")[0] + "/")
        elif _is_front_door(target):
            self._add_seed(target)
        else:
            self._confine(target)
        return None

    def _is_same_site(self, seed: str, target: str) -> bool:
        """Within a domain, under the same name with another ending, or with its paths as they were."""
        old, new = (self._domain_of(hostname_of(url)) for url in (seed, target))
        is_named_alike = not old[-1].isdigit() and old[0] != "[" and old.partition(".")[0] == new.partition(".")[0]
        return is_named_alike or site_of(seed) == site_of(target) or _path_of(seed) == _path_of(target) != "/"

    def _confine(self, url: str) -> None:
        """It may be one tenant's part of a big host."""
        folder, _, name = (path := _path_of(url)).rpartition("/")
        if folder.count("/") and _HOME_PAGE.fullmatch(name.lower()):
            self._claim(url, folder + "/")
        elif not _PAGE_NAME.search(name):
            self._claim(url, path.rstrip("/") + "/")
        elif folder:
            self._claim(url, folder + "/")
        self._claim(url, target_of(document_of(url)))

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
        if site in self._sites:
            return None
        places = self._places.get(site)
        if places and any(map(places.get, (*_folders_of(_path_of(url)), target_of(document_of(url))))):
            return None
        if self._allowed and not self._allowed.isdisjoint(_names_of(url)):
            return None
        return Why.BESIDE_REDIRECT(site) if places and self._kind != "path" else self._outside
