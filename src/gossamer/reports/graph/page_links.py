"""Each page's links with their text, and whether they belong to the site's template."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from gossamer.offline.analyser import Analyser
from gossamer.offline.cache import DerivedFile
from gossamer.page.places import REFERENCES, Place
from gossamer.web.urls import origin_of

SAMPLE = 200  # pages of a site from which its template is learnt
LEAST_PAGES = 3
LINK_SHARE = 0.4  # the same words to the same URL on this share of the pages: a menu
TEXT_SHARE = 0.6  # the same words to any URL: "Next", "Up", "Edit this page"
_SEQUENCE = frozenset({"prev", "previous", "next", "up", "home"})


class PageLink(NamedTuple):
    url: str
    text: str
    rel: str
    line: int | None
    template: bool


class _Template(msgspec.Struct):
    stamp: str
    links: set[tuple[str, str]]
    texts: set[str]

    def holds(self, place: Place) -> bool:
        return (
            place.navigation
            or place.rel in _SEQUENCE
            or place.text in self.texts
            or (place.url, place.text) in self.links
        )


_decode = msgspec.json.Decoder(_Template).decode


def page_links(analyser: Analyser) -> Iterator[tuple[str, list[PageLink]]]:
    """Every occurrence of a valid link on every page, in document order."""
    for _, url, places in analyser.results(REFERENCES):
        yield url, _links(analyser, url, places)


def links_of(analyser: Analyser, url: str) -> list[PageLink]:
    """The same for one page, from what is stored."""
    return _links(analyser, url, analyser.result(REFERENCES, url) or [])


def _links(analyser: Analyser, url: str, places: list[Place]) -> list[PageLink]:
    holds = _template(analyser, origin_of(url)).holds
    return [PageLink(p.url, p.text, p.rel, p.line, holds(p)) for p in places if not p.asset and not p.invalid]


def _template(analyser: Analyser, origin: str) -> _Template:
    file = analyser.file("link-templates", DerivedFile)
    stored = file.note(origin)
    if stored and ((template := _decode(stored)).stamp == analyser.stamp() or not analyser.refresh):
        return template
    template = _learn(analyser, origin)
    if analyser.refresh and analyser.is_current(REFERENCES):
        file.set_note(origin, msgspec.json.encode(template).decode())
    return template


def _learn(analyser: Analyser, origin: str) -> _Template:
    links: Counter[tuple[str, str]] = Counter()
    texts: Counter[str] = Counter()
    pages = analyser.sample(REFERENCES, origin, SAMPLE)
    for places in pages:
        seen = Counter((place.url, place.text) for place in places if not place.asset)
        links.update(seen.keys())
        # Words that lead to many places from one page, like "Read more", are a listing's content.
        targets = Counter(text for _, text in seen)
        texts.update(text for text, count in targets.items() if text and count == 1)
    return _Template(
        analyser.stamp(),
        {link for link, count in links.items() if count >= max(LINK_SHARE * len(pages), LEAST_PAGES)},
        {text for text, count in texts.items() if count >= max(TEXT_SHARE * len(pages), LEAST_PAGES)},
    )
