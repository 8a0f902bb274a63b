"""The weights that a spec gives to URL patterns and to kinds of site."""

from collections.abc import Sequence

from gossamer.page.applications import KINDS, Application, kind_of_software
from gossamer.spec.model import CrawlSpec
from gossamer.web.patterns import UrlPattern

_UNLISTED = 0.2
_SYNONYMS = {
    "blogs": "blog",
    "weblog": "blog",
    "newspaper": "news",
    "forums": "forum",
    "webforum": "forum",
    "board": "forum",
    "wikis": "wiki",
    "store": "shop",
    "ecommerce": "shop",
    "documentation": "docs",
    "socialnetwork": "social",
    "socialmedia": "social",
    "microblog": "social",
}


def _unlisted(weights: Sequence[float]) -> float:
    """What matches nothing ranks low, unless the preferences only push things down."""
    return _UNLISTED if max(weights, default=0.0) > _UNLISTED else 1.0


def _choose(matches: list[tuple[str, float]], unlisted: float) -> tuple[str, float]:
    """An exclusion wins, else the highest weight."""
    return max(matches, key=lambda match: (not match[1], match[1]), default=("", unlisted))


class PatternWeights:
    def __init__(self, spec: CrawlSpec) -> None:
        self._patterns = [(UrlPattern(p.pattern), p.weight) for p in spec.online_analysis_config.url_patterns]
        self._unlisted = _unlisted([weight for _, weight in self._patterns])
        self.top = max([self._unlisted, *(weight for _, weight in self._patterns)])

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, url: str) -> tuple[str, float]:
        """The deciding pattern, or "", and its weight."""
        return _choose([(p.text, weight) for p, weight in self._patterns if p.matches(url)], self._unlisted)


class ApplicationWeights:
    """A tag names a kind of site or a piece of software. A source tag matches by any of its three fields."""

    def __init__(self, spec: CrawlSpec) -> None:
        config = spec.online_analysis_config
        tags = [(scope.application_tag, scope.weight) for scope in config.application_scopes]
        for source in config.source_scopes:
            tag = source.source_tag
            tags += [(name, source.weight) for name in (tag.cms, tag.media, tag.technical) if name]
        self._weights = [(_plain(name), weight) for name, weight in tags]
        self.unknown = [name for name, _ in self._weights if name not in (*KINDS, "*") and not kind_of_software(name)]
        self._unlisted = dict(self._weights).get("*", _unlisted([weight for _, weight in self._weights]))
        self.top = max([self._unlisted, *(weight for _, weight in self._weights)])

    def __bool__(self) -> bool:
        return bool(self._weights)

    def match(self, application: Application | None) -> tuple[str, float]:
        """The deciding tag, or "", and its weight."""
        return _choose([pair for pair in self._weights if pair[0] in (application or ())], self._unlisted)


def _plain(tag: str) -> str:
    name = tag.rstrip("/").replace("#", "/").rpartition("/")[2].lower().replace(" ", "").replace("-", "")
    return _SYNONYMS.get(name, name)
