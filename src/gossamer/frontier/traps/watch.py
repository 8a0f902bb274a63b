"""Finds one host's crawler traps from the pages that it serves.

A shape of URL is cut when it keeps growing (its pages link to further new URLs) through a long run of barren pages
(they say nothing new, and link to nothing new of worth). Either sign alone cuts nothing, and one fruitful page ends
the run. Content is read only once a shape has grown several times, and ever more rarely while it proves fruitful.
"""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec

from gossamer.frontier.traps.facets import PathFacets, names_combine_freely, note_name_sets, url_parts
from gossamer.frontier.traps.novelty import Memory, content_features, size_class
from gossamer.frontier.traps.session_ids import SessionIds
from gossamer.frontier.traps.url_shapes import (
    LONGEST_PATTERN,
    Kind,
    Shape,
    broad_shapes,
    numbers_in,
    repeats_beyond_doubt,
    repeats_shape,
    sequence_shape,
)
from gossamer.web.urls import target_of

if TYPE_CHECKING:
    from gossamer.web.html import PageReading

# The barren, growing pages in a row that cut a shape. Each fruitful page of its past buys one more, up to MOST_CREDIT.
PATIENCE = {Kind.SEQUENCE: 30, Kind.REPEATS: 12, Kind.FACETS: 60, Kind.QUERY: 120}
MOST_CREDIT = 300
SUSPECT_AFTER = 4
WORTHLESS_AFTER = 5
STALE_AFTER = 8
MOST_SKIPPED = 63
LARGE_PAGE = 8000
MOST_SHAPES = 128
MOST_CUTS = 1024


class Record(msgspec.Struct, omit_defaults=True):
    """The evidence on one shape."""

    suspicion: int = 0  # pages that grew it
    fruitful: int = 0
    fruitful_run: int = 0
    barren_run: int = 0
    growing_run: int = 0  # the pages of the barren run that grew it
    skip: int = 0  # pages to let by unread
    name_sets: set[str] = set()

    def note(self, fruitful: bool, grew: bool) -> None:
        if fruitful:
            self.fruitful += 1
            self.fruitful_run += 1
            self.barren_run = self.growing_run = 0
            self.skip = min(self.fruitful_run // 2, MOST_SKIPPED)
        else:
            self.fruitful_run = 0
            self.barren_run += 1
            self.growing_run += grew


class Evidence(msgspec.Struct, omit_defaults=True):
    """What is stored, as MessagePack. Fields may be added; none may change its meaning."""

    records: dict[Shape, Record] = {}
    cuts: dict[Shape, None] = {}  # oldest first
    duplicate_runs: dict[str, int] = {}
    sessions: SessionIds = msgspec.field(default_factory=SessionIds)
    path_facets: PathFacets = msgspec.field(default_factory=PathFacets)
    memory: list[int] = []


class TrapWatch:
    def __init__(self, state: bytes | None = None) -> None:
        self._evidence = msgspec.msgpack.decode(state, type=Evidence) if state else Evidence()
        self._memory = Memory(self._evidence.memory)
        self._evidence.memory = []

    def state(self) -> bytes:
        return msgspec.msgpack.encode(msgspec.structs.replace(self._evidence, memory=list(self._memory.hashes)))

    def verdict(self, url: str) -> str | None:
        """The name of the trap that the URL belongs to, if any."""
        target, evidence = target_of(url), self._evidence
        if repeats_beyond_doubt(path := target.partition("?")[0]):
            return str(repeats_shape(path))
        if evidence.sessions.found and (session := evidence.sessions.trap(target)):
            return str(session)
        if evidence.cuts:
            return next((str(shape) for shape in self._shapes(target) if shape in evidence.cuts), None)
        return None

    def is_stale(self, url: str) -> bool:
        """Whether URLs like this one have lately given only duplicates."""
        runs = self._evidence.duplicate_runs
        return bool(runs) and runs.get(_neighbourhood(target_of(url)), 0) >= STALE_AFTER

    def observe(self, url: str, body: bytes, reading: PageReading, duplicate: bool, new_links: list[str]) -> None:
        target, evidence = target_of(url), self._evidence
        origin = url[: -len(target)]
        new_targets = _targets_on(origin, new_links)
        if duplicate or evidence.duplicate_runs:
            self._count_duplicate(_neighbourhood(target), duplicate)
        evidence.path_facets.observe(target.partition("?")[0], new_targets)
        if not (shapes := self._shapes(target)):
            return
        evidence.sessions.observe(target, body, new_targets)
        features = None
        for shape in shapes:
            grew = any(self._grows(shape, target, new) for new in new_targets)
            record = self._record(shape)
            record.suspicion += grew
            if record.suspicion < SUSPECT_AFTER or shape in evidence.cuts:
                continue
            if shape.kind is Kind.FACETS and shape.pattern.endswith("&*"):
                # Filtered lists all differ, so they are judged by whether their links only recombine known parts.
                note_name_sets(record.name_sets, target, _targets_on(origin, reading.links))
                if names_combine_freely(record.name_sets):
                    record.note(self._memory.learn(shape.pattern, url_parts([target, *new_targets])), grew)
            elif record.skip:
                record.skip -= 1
                record.fruitful += 1
            elif len(body) > LARGE_PAGE and self._memory.learn(shape.pattern, [size_class(body)]):
                record.note(True, grew)  # a size unlike any before it says enough, and saves reading a long page
            else:
                features = features or content_features(target, body)
                links = self._links_of_worth(shape, target, _targets_on(origin, reading.links))
                record.note(self._memory.learn(shape.pattern, features | links), grew)
            if record.growing_run >= _patience(shape, record):
                self._cut(shape)

    def _shapes(self, target: str) -> list[Shape]:
        shapes = broad_shapes(target, self._evidence.path_facets.segments)
        if sequence := sequence_shape(target):
            shapes.insert(0, sequence)
        return shapes

    def _grows(self, shape: Shape, target: str, new: str) -> bool:
        if shape.kind is not Kind.SEQUENCE:
            return shape in broad_shapes(new, self._evidence.path_facets.segments)
        # Two shapes can feed each other, as when a month links to its days and a day to the next month.
        other = sequence_shape(new)
        return other == shape or (other in self._evidence.records and not numbers_in(new) <= numbers_in(target))

    def _links_of_worth(self, shape: Shape, target: str, links: list[str]) -> set[bytes]:
        """Links out of the shape, which make a list of articles fruitful even if its own text never changes."""
        worthy, own_numbers = set(), numbers_in(target)
        for link in links:
            # Such as /login?next=THIS, or this month's days and its .ics file: every page has links like these.
            if unquote(target) in unquote(link) or (own_numbers and own_numbers <= numbers_in(link)):
                continue
            shapes = self._shapes(link)
            if shape in shapes or any(other in self._evidence.cuts for other in shapes):
                continue
            if shapes:
                record = self._record(shapes[0])
                record.suspicion = max(record.suspicion, SUSPECT_AFTER)  # so that its pages are read too
                if record.barren_run >= WORTHLESS_AFTER:
                    continue
            worthy.add(link.encode())
        return worthy

    def _record(self, shape: Shape) -> Record:
        records = self._evidence.records
        if shape not in records and len(records) >= MOST_SHAPES:
            for dropped in sorted(records, key=lambda known: records[known].suspicion)[: MOST_SHAPES // 2]:
                del records[dropped]
        return records.get(shape) or records.setdefault(shape, Record())

    def _cut(self, shape: Shape) -> None:
        cuts = self._evidence.cuts
        cuts[shape] = None
        self._evidence.records.pop(shape, None)
        if len(cuts) > MOST_CUTS:
            del cuts[next(iter(cuts))]

    def _count_duplicate(self, neighbourhood: str, duplicate: bool) -> None:
        runs = self._evidence.duplicate_runs
        run = runs.pop(neighbourhood, 0)
        if duplicate:
            runs[neighbourhood] = run + 1
            if len(runs) > MOST_SHAPES:
                del runs[next(iter(runs))]


def _patience(shape: Shape, record: Record) -> int:
    return PATIENCE[shape.kind] + min(record.fruitful, MOST_CREDIT)


def _targets_on(origin: str, urls: list[str]) -> list[str]:
    root = origin + "/"
    return [url[len(origin) :] for url in urls if url.startswith(root)]


def _neighbourhood(target: str) -> str:
    path, mark, _ = target.partition("?")
    return (path + mark if mark else path.rpartition("/")[0])[:LONGEST_PATTERN]
