"""The text, rel and place of each link, which only the archive knows."""

from collections import Counter

import msgspec

from gossamer.offline.analyser import Analyser
from gossamer.offline.cache import DerivedFile
from gossamer.page.places import REFERENCES, Place
from gossamer.reports.graph.link_ends import LinkEnds
from gossamer.web.urls import clean_url, origin_of

SAMPLE = 200  # pages of a site from which its template is learnt
LEAST_PAGES = 3
LINK_SHARE = 0.4  # the same words to the same URL on this share of the pages: a menu
TEXT_SHARE = 0.6  # the same words to any URL: "Next", "Up", "Edit this page"
_SEQUENCE = frozenset({"prev", "previous", "next", "up", "home"})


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


class AnchorReader:
    def __init__(self, analyser: Analyser, ends: LinkEnds, *, content_only: bool) -> None:
        self._ends, self._content_only = ends, content_only
        self._stripped = frozenset(analyser.reader.folder.spec().crawl_settings.strip_param)
        self._analyser = analyser
        self._stamp, self.unreadable = analyser.stamp(REFERENCES), analyser.unreadable()
        analyser.check_readable()

    def links(self, page: int) -> dict[int, tuple[str, str]]:
        """Text and rel for each target. Of several links to one target, the first with text speaks, content first."""
        found = {} if self._content_only else dict.fromkeys(self._ends.ends_of(page), ("", ""))
        spoken: set[int] = set()
        url = self._ends.url(page)
        in_template = _template(self._analyser, origin_of(url), self._stamp).holds
        links = [each for each in self._analyser.result(REFERENCES, url) or () if not each.asset and not each.invalid]
        for link in sorted(links, key=lambda link: (not link.text, in_template(link))):
            if self._content_only and in_template(link):
                continue
            end = self._ends.end_of(page, clean_url(link.url, self._stripped))
            if end is None:
                end = self._ends.end_of(page, link.url)
            if end is not None and end not in spoken and (self._content_only or end in found):
                spoken.add(end)
                found[end] = (link.text, link.rel)
        return found


def _template(analyser: Analyser, origin: str, stamp: str) -> _Template:
    file = analyser.file("link-templates", DerivedFile)
    stored = file.note(origin)
    if stored and ((template := _decode(stored)).stamp == stamp or not analyser.refresh):
        return template
    template = _learn(analyser, origin, stamp)
    if analyser.refresh:
        file.set_note(origin, msgspec.json.encode(template).decode())
    return template


def _learn(analyser: Analyser, origin: str, stamp: str) -> _Template:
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
        stamp,
        {link for link, count in links.items() if count >= max(LINK_SHARE * len(pages), LEAST_PAGES)},
        {text for text, count in texts.items() if count >= max(TEXT_SHARE * len(pages), LEAST_PAGES)},
    )
