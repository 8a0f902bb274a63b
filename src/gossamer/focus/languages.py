"""Language preferences: the weight of a tag, the request header, and the language that a URL announces."""

import re

from gossamer.spec.model import CrawlSpec

_UNLISTED_SHARE = 0.1
# The usual codes of translated sites. Those that more often mean something else in a URL (as, is, my, to) are left out.
_CODES = frozenset(
    "af ar az bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id it ja ka kk km kn ko lt "  # noqa: SIM905
    "lv mk mn mr ms nb ne nl nn no pl pt ro ru sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh".split()
)
_TAG = r"([a-z]{2,3})(?:[-_]([a-z]{2}|hans|hant|419))?"
_MARKERS = re.compile(
    rf"[?&](?:lang|language|locale|hl|uselang)={_TAG}(?=&|$)|/{_TAG}(?=/|$)|\.{_TAG}\.html?$|\.html\.{_TAG}$", re.I
)
_SUBDOMAIN = re.compile(rf"https?://{_TAG}\.[^./]+\.")


def accept_language(spec: CrawlSpec) -> str | None:
    """The value of the Accept-Language header, if the spec has language preferences."""
    weights = {p.language_identifier: p.weight for p in spec.html_crawl_spec.language_preferences}
    for tag, weight in list(weights.items()):
        if weight and "-" in tag:
            weights.setdefault(tag.partition("-")[0], 0.9 * weight)
    if weights:
        weights.setdefault("*", LanguageWeights(spec).unlisted)
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    values = (tag if q == 1 else f"{tag};q={max(round(q, 3), 0.001) if q else 0:g}" for tag, q in ranked)
    return ", ".join(values) or None


class LanguageWeights:
    def __init__(self, spec: CrawlSpec) -> None:
        self._weights = {p.language_identifier.lower(): p.weight for p in spec.html_crawl_spec.language_preferences}
        wanted = [weight for weight in self._weights.values() if weight]
        self.unlisted = self._weights.get("*", _UNLISTED_SHARE * min(wanted) if wanted else 1.0)
        self.top = max([self.unlisted, *wanted])
        self.primaries = frozenset(tag.partition("-")[0] for tag in self._weights)

    def __bool__(self) -> bool:
        return bool(self._weights)

    def weight(self, tag: str | None) -> float:
        """The longest listed prefix decides. An unknown language is never excluded."""
        if not tag:
            return (self.top + self.unlisted) / 2
        prefix = tag = tag.lower().replace("_", "-")
        while prefix:
            if prefix in self._weights:
                return self._weights[prefix]
            prefix = prefix.rpartition("-")[0]
        # Asked for pt-BR: plain "pt" may well be it, and pt-PT is nearer to it than another language.
        primary = tag.partition("-")[0]
        kin = max((w for listed, w in self._weights.items() if listed.startswith(f"{primary}-")), default=0.0)
        return max(self.unlisted, kin * (0.9 if tag == primary else 0.5))

    def in_url(self, url: str) -> str | None:
        """The language that a URL names in its query, a folder, its file name or a subdomain."""
        markers = [*_MARKERS.finditer(url, url.find("/", 8)), _SUBDOMAIN.match(url)]
        for marker in sorted(filter(None, markers), key=lambda found: "=" not in found[0]):
            parts = [part.lower() for part in marker.groups() if part]
            if parts[0] in _CODES or parts[0] in self.primaries:
                return "-".join(parts)
        return None
