"""Whether a page shows anything that the pages it may be a view of do not."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from turbohtml import Document

from gossamer.bounded import BoundedDict
from gossamer.errors import GossamerError
from gossamer.frontier.traps.content import content_of
from gossamer.frontier.traps.novelty import digest
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables
from gossamer.web.parsing import parse_html

_HASH = re.compile(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,64}\b")
_MOST_BYTES = 2_000_000
_MOST_PARTS = 4000  # of one page
_PAGES_KEPT, _SHAPES_KEPT, _PARTS_KEPT = 32, 32, 100_000
_WEIGHT_OF_A_FIGURE = 12
_A_SUBJECT = 40  # characters that a page must have to itself before another can be said to repeat it
_A_PARAGRAPH, _A_STORY = 120, 200  # characters
_A_PHRASE, _ONE_IN = 5, 4  # words; with nearly as many passed over, the sample is about as long as its text
_MOSTLY, _HARDLY = 0.6, 0.2


class Showing(NamedTuple):
    """What a page shows."""

    subject: tuple[str, str]  # its title and first heading
    key: int  # the hash of those, on this site
    parts: dict[int, int]  # the hash and length of each phrase, figure and picture
    prose: set[int]  # the phrases of its longer paragraphs

    def weight(self, keys: Iterable[int]) -> int:
        return sum(map(self.parts.__getitem__, keys))


class Comparison(NamedTuple):
    same_subject: bool  # as one of the others
    known_subject: bool  # as any page that was compared before
    subjects_vary: bool  # within its shape, so that an equal title means something
    adds_little: bool
    tells_more: bool  # most of its prose is new


def showing(document: Document, site: str) -> Showing:
    content, salt = content_of("/", document, [], []), digest(site)
    runs = sorted(filter(None, content.features))[:_MOST_PARTS]
    prose = list(islice((phrase for run in runs if len(run) >= _A_PARAGRAPH for phrase in _phrases(run)), _MOST_PARTS))
    parts = {text: len(text) for text in (*prose, *(run for run in runs if len(run) < _A_PARAGRAPH))}
    parts |= {f"{place} {value}": _WEIGHT_OF_A_FIGURE for place, value in content.figures[:_MOST_PARTS]}
    title, heading = (
        " ".join(_HASH.sub("", top.text).split()) if (top := document.select_one(tag)) else ""
        for tag in ("title", "h1")
    )
    hashed = {digest(text, salt): weight for text, weight in parts.items()}
    return Showing(
        (title, heading), digest(f"{title}\n{heading}", salt), hashed, {digest(text, salt) for text in prose}
    )


def _phrases(run: str) -> Iterator[str]:
    """A sample of its overlapping phrases, chosen by their words, so that an edit changes only those around it."""
    words = run.split() if run.count(" ") >= _A_PHRASE else list(run)
    for phrase in map(" ".join, zip(*(words[at:] for at in range(_A_PHRASE)), strict=False)):
        if not crc32(phrase.encode(errors="replace")) % _ONE_IN:
            yield phrase


class Comparer:
    """It reads a page only when another may repeat it. Forgetting makes a page look new, so it causes no skip."""

    def __init__(self, store: ShardTables) -> None:
        self._store = store
        self._pages: BoundedDict[int, Showing] = BoundedDict(_PAGES_KEPT)
        self._latest: BoundedDict[str, list[Showing]] = BoundedDict(_SHAPES_KEPT)  # two, of different subjects
        self._seen: BoundedDict[int, None] = BoundedDict(_PARTS_KEPT)

    def stored(self, capture: Capture, site: str) -> Showing | None:
        if capture.id not in self._pages:
            try:
                body = self._store.body(capture) if (capture.size or 0) <= _MOST_BYTES else b""
            except GossamerError:  # a damaged record is for `verify` to find
                return None
            self._pages[capture.id] = showing(parse_html(body, capture.content_type), site)
        return self._pages[capture.id]

    def compare(
        self, page: Showing, others: list[Showing], home: Showing | None, shape: str, hinted: bool
    ) -> Comparison:
        """Only a page's own parts count: not those of the home page, nor those of the last page of its shape.

        That last page may be another view of the same. Where something hints at that, one on another subject is taken.
        """
        latest = self._latest.get(shape, [])
        unlike = [each for each in latest if each.subject != page.subject][:1]
        template = set[int]().union(*(each.parts for each in (home, *(unlike or latest[: not hinted])) if each))
        self._latest[shape] = [page, *unlike]
        own = page.parts.keys() - template
        new = [key for key in own if key not in self._seen and not any(key in other.parts for other in others)]
        known_subject = page.key in self._seen
        for key in (page.key, *page.parts):
            self._seen[key] = None
        same_subject = any(other.subject == page.subject or _covers(page, other, template) for other in others)
        adds_little = page.weight(new) <= _HARDLY * page.weight(own)
        tells_more = page.weight(page.prose.intersection(new)) >= max(_A_STORY, _MOSTLY * page.weight(page.prose & own))
        return Comparison(same_subject, known_subject, bool(unlike), adds_little, tells_more)


def _covers(page: Showing, other: Showing, template: set[int]) -> bool:
    own = other.parts.keys() - template
    return (weight := other.weight(own)) >= _A_SUBJECT and other.weight(own & page.parts.keys()) >= _MOSTLY * weight


def is_copy(page: Showing, other: Showing) -> bool:
    differing = page.weight(page.parts.keys() - other.parts) + other.weight(other.parts.keys() - page.parts)
    return page.subject == other.subject and differing <= 0.02 * page.weight(page.parts)
