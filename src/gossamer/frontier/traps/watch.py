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
from gossamer.frontier.traps.novelty import Memory, changes, size_class, sketch_of
from gossamer.frontier.traps.observed import ObservedPage
from gossamer.frontier.traps.record import FRUITFUL, Record
from gossamer.frontier.traps.session_ids import SessionIds
from gossamer.frontier.traps.tokens import steady_url
from gossamer.frontier.traps.url_shapes import (
    LONGEST_PATTERN,
    Kind,
    Shape,
    broad_shapes,
    last_number,
    may_be_numbered,
    numbers_in,
    repeats_beyond_doubt,
    repeats_shape,
    sequence_shape,
)
from gossamer.frontier.traps.vouched import Vouched
from gossamer.web.urls import target_of

if TYPE_CHECKING:
    from gossamer.web.html import PageReading

SUSPECT_AFTER = 4
STALE_AFTER = 8
LINKS_OF_A_LISTING = 5
SIGNS_OF_A_HINT = 2
LARGE_PAGE = 8000
MOST_SHAPES = 128
MOST_CUTS = 1024


class Evidence(msgspec.Struct, omit_defaults=True):
    """What is stored, as MessagePack. Fields may be added; none may change its meaning."""

    records: dict[Shape, Record] = {}
    cuts: dict[Shape, None] = {}  # oldest first
    duplicate_runs: dict[str, int] = {}
    sessions: SessionIds = msgspec.field(default_factory=SessionIds)
    path_facets: PathFacets = msgspec.field(default_factory=PathFacets)
    memory: list[int] = []
    vouched: bytes = b""
    token_places: list[str] = []


class TrapWatch:
    def __init__(self, state: bytes | None = None) -> None:
        self._evidence = msgspec.msgpack.decode(state, type=Evidence) if state else Evidence()
        self._memory, self._vouched = Memory(self._evidence.memory), Vouched(self._evidence.vouched)
        self._evidence.memory, self._evidence.vouched = [], b""
        self._near_a_cut = {shape for shape, record in self._evidence.records.items() if record.is_near_a_cut}

    def state(self) -> bytes:
        whole = msgspec.structs.replace(self._evidence, memory=list(self._memory.hashes), vouched=bytes(self._vouched))
        return msgspec.msgpack.encode(whole)

    def verdict(self, url: str) -> str | None:
        """The name of the trap that the URL belongs to, if any."""
        target, evidence = target_of(url), self._evidence
        if repeats_beyond_doubt(path := target.partition("?")[0]):
            return str(repeats_shape(path))
        if evidence.sessions.found and (session := evidence.sessions.trap(target)):
            return str(session)
        for shape in self._shapes(target) if evidence.cuts else ():
            if shape in evidence.cuts and (shape.is_path_facets or target not in self._vouched):
                return str(shape)
        return None

    def is_stale(self, url: str) -> bool:
        """Whether URLs like this one have lately given only duplicates."""
        runs = self._evidence.duplicate_runs
        return bool(runs) and runs.get(_neighbourhood(target_of(url)), 0) >= STALE_AFTER

    def observe(self, url: str, body: bytes, reading: PageReading, duplicate: bool, new_links: list[str]) -> list[str]:
        """Learn from a page. Returns those of its links that a cut had taken, and for which it vouches."""
        evidence = self._evidence
        page = ObservedPage(url, body, reading, new_links, evidence.token_places)
        if duplicate or evidence.duplicate_runs:
            self._count_duplicate(_neighbourhood(page.target), duplicate)
        evidence.path_facets.observe(page)
        if shapes := self._shapes(page.target):
            self._vouched.discard(page.target)
            evidence.sessions.observe(page.target, page.fingerprint, page.new_targets)
        for shape in shapes:
            if shape not in evidence.cuts:
                self._weigh(page, shape)
        return self._vouch(page, shapes)

    def _weigh(self, page: ObservedPage, shape: Shape) -> None:
        record = self._record(shape)
        grew = any(self._grows(shape, page.target, new) for new in page.new_targets)
        record.suspicion += grew
        if record.suspicion < SUSPECT_AFTER:
            return
        if shape.kind is Kind.FACETS and not shape.is_path_facets:
            # Filtered lists all differ, so they are judged by whether their links only recombine known parts.
            note_name_sets(record.name_sets, page.target, page.targets)
            if names_combine_freely(record.name_sets):
                is_new = self._memory.learn(shape.pattern, url_parts([page.target, *page.new_targets]))
                record.note(FRUITFUL * is_new, grew)
        elif record.skip:
            record.skip -= 1
            record.fruitful += 1
        elif len(page.body) > LARGE_PAGE and self._memory.learn(shape.pattern, [size_class(page.body)]):
            record.note(FRUITFUL, grew)  # a size unlike any before it says enough, and saves reading a long page
        elif shape.is_path_facets:
            record.note(FRUITFUL * self._adds_to_catalogue(page, shape), grew=True)  # the dead ends are what costs
        else:
            record.note(self._signs(page, shape, record), grew and not self._has_named_end(page, shape, record))
        (self._near_a_cut.add if record.is_near_a_cut else self._near_a_cut.discard)(shape)
        if record.is_a_trap(shape.kind):
            self._cut(shape)

    def _signs(self, page: ObservedPage, shape: Shape, record: Record) -> int:
        """How sure it is that the page says something new, up to FRUITFUL."""
        content, learn = page.content, self._memory.learn
        signs = FRUITFUL * learn(
            shape.pattern, content.features | self._links_of_worth(shape, page.target, page.targets)
        )
        signs += SIGNS_OF_A_HINT * learn(shape.pattern, content.hints)
        before, record.figures = record.figures, sketch_of(content.figures)
        if record.figures and learn(shape.pattern, [record.figures.hex()]):
            signs += changes(before, record.figures)
        return signs

    def _adds_to_catalogue(self, page: ObservedPage, shape: Shape) -> bool:
        """A filtered list is judged by its links alone, since the text of a large catalogue outgrows the memory."""
        says_more = self._memory.learn(shape.pattern, page.content.features)
        if says_more and not self._evidence.path_facets.is_filtered_list(page):
            return True
        return bool(self._links_of_worth(shape, page.target, page.new_targets))

    def _has_named_end(self, page: ObservedPage, shape: Shape, record: Record) -> bool:
        if shape.kind not in (Kind.SEQUENCE, Kind.QUERY) or not record.may_name_its_end:
            return False
        pager = sequence_shape(page.target)
        if pager is None or not all(
            sequence_shape(new) == pager for new in page.new_targets if shape in self._shapes(new)
        ):
            return False
        numbers = {link: last_number(link) for link in page.targets if sequence_shape(link) == pager}
        new = {numbers[link] for link in page.new_targets if link in numbers}
        return record.leads_to_named_end(last_number(page.target), set(numbers.values()), new)

    def _vouch(self, page: ObservedPage, shapes: list[Shape]) -> list[str]:
        """A listing vouches for the pages that it names, unless it may be part of a trap itself."""
        evidence = self._evidence
        if not (evidence.cuts or self._near_a_cut or sum(map(may_be_numbered, page.new_targets)) >= LINKS_OF_A_LISTING):
            return []
        for shape in shapes:
            record = evidence.records.get(shape)
            if shape.kind in (Kind.FACETS, Kind.REPEATS) or record is None or record.is_worthless:
                return []
        named = [link for link in page.targets if may_be_numbered(link)]
        if len(named) < LINKS_OF_A_LISTING:
            return []
        reprieved = []
        for link in named:
            if link not in self._vouched and not page.is_refined_by(link):
                was_cut = evidence.cuts and self.verdict(page.origin + link)
                self._vouched.add(link)
                if was_cut and not self.verdict(page.origin + link):
                    reprieved.append(page.origin + link)
        return reprieved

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

    def _links_of_worth(self, shape: Shape, target: str, links: list[str]) -> set[str]:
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
                if record.is_worthless:
                    continue
            worthy.add(steady_url(link))
        return worthy

    def _record(self, shape: Shape) -> Record:
        records = self._evidence.records
        if shape not in records and len(records) >= MOST_SHAPES:
            for dropped in sorted(records, key=lambda known: records[known].suspicion)[: MOST_SHAPES // 2]:
                del records[dropped]
                self._near_a_cut.discard(dropped)
        return records.get(shape) or records.setdefault(shape, Record())

    def _cut(self, shape: Shape) -> None:
        cuts = self._evidence.cuts
        cuts[shape] = None
        self._near_a_cut.discard(shape)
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


def _neighbourhood(target: str) -> str:
    path, mark, _ = target.partition("?")
    return (path + mark if mark else path.rpartition("/")[0])[:LONGEST_PATTERN]
