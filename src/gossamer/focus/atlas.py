"""The part of the web that a crawl has seen lately, whatever its subject: URLs, their lists and their ties."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from gossamer.focus.blocks import Block, Setting
from gossamer.focus.columns import Column, Columns, Slots
from gossamer.page.text.model.tree import Numbers

SLOTS = 40_000  # slot 0 stands for no URL
LISTS = 1 << 15  # their numbers go round, and 0 stands for no list
KINDS = 1 << 15  # folders and words share these by their hashes
ORIGIN, ABOVE, BEFORE, AFTER = range(4)
_LISTS_EACH, _WORDS_EACH = 6, 4
_NEW_PER_PAGE = SLOTS // 4
_MOST_READINGS = 8
_GIANT = 800  # new links, on an index of everything
_INDEX = re.compile(
    r"(?:\w+ ){0,2}(?:index|contents|site ?map|categories|topics|archives?|a-z|tree|inhalt|sommaire|índice)$"
    r"|(?:all|browse|list of) \w"
)
_GUIDE = re.compile(r"\b(?:guides?|manuals?|references?|apis?|librar(?:y|ies)|doc(?:s|umentation)|overview|handbook)\b")
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,}")


class Marks(Columns):
    """What is known of a URL. The first seven are of the first link to it."""

    place: Column  # among its page's new links
    order: Column  # within its list
    length: Column  # of the anchor
    context_length: Column
    level: Column  # in a nested list
    index: Column  # a link calls it an index, a table of contents or the like
    guide: Column  # or a guide, a manual, a reference
    depth: Column
    beneath: Column  # the links nested under it in tables of contents
    mentions: Column  # the pages that link to it
    listings: Column  # the distinct lists that do


class Lists(Columns):
    size: Column
    menu: Column
    prose: Column
    shown: Column  # on so many pages


class Link(NamedTuple):
    url: str
    slot: int
    anchor: str
    context: str
    is_first: bool


class Listing(NamedTuple):
    """A block that was not met before, with those of its links that are worth reading."""

    number: int
    setting: Setting
    above: int
    links: list[Link]


class Sight(NamedTuple):
    """What one page shows."""

    slot: int
    targets: Slots
    lists: Slots
    fresh: list[Listing]
    new: int  # among its targets


def is_index(anchor: str) -> bool:
    return len(anchor) < 30 and _INDEX.match(anchor.lower()) is not None


class Atlas:
    """Bounded, and in memory only. A URL that has no slot, or loses it, is ranked by its stored evidence."""

    def __init__(self) -> None:
        self.slots: dict[str, int] = {}
        self.urls, self.texts = [""], [""]  # a text is the most telling link's anchor and context
        self.keys = [0]  # the checksum of the URL as it was linked
        self.marks, self.lists = Marks.zeros(SLOTS), Lists.zeros(LISTS)
        self.ties = np.zeros((SLOTS, 4), np.intp)  # the page that led to it, and its neighbours in a list
        self.held_by = np.zeros((SLOTS, _LISTS_EACH), np.intp)
        self.kinds = np.zeros(
            (SLOTS, 2 + _WORDS_EACH), np.intp
        )  # its folder, its list's heading, and its anchor's words
        self.fetched, self.queued = np.zeros(SLOTS, bool), np.zeros(SLOTS, bool)
        self.seen_at = np.zeros(SLOTS, np.intp)
        self.owners = np.zeros(LISTS, np.intp)
        self.members: dict[int, Slots] = {}
        self.pages = 0
        self._numbers: dict[int, int] = {}
        self._latest = self._memberships = self._room = self._place = 0
        self._free: list[int] = []

    @property
    def used(self) -> slice:
        return slice(len(self.urls))

    @property
    def is_full(self) -> bool:
        return len(self.urls) - len(self._free) > SLOTS - _NEW_PER_PAGE - 2

    def admit(self, url: str) -> int:
        if self._free:
            slot = self._free.pop()
        else:
            slot = len(self.urls)
            self.urls.append("")
            self.texts.append("")
            self.keys.append(0)
        self.slots[url], self.urls[slot], self.keys[slot] = slot, url, crc32(url.encode())
        return slot

    def rename(self, slot: int, url: str) -> None:
        """It redirects, or the crawl has stripped a parameter from it."""
        del self.slots[self.urls[slot]]
        self.slots[url], self.urls[slot] = slot, url

    def forget(self, worth: Numbers) -> Slots:
        """Free the slots that are worth least, and return them."""
        worth[[0, *self._free]] = np.inf
        gone = np.argpartition(worth, _NEW_PER_PAGE)[:_NEW_PER_PAGE]
        for slot in gone.tolist():
            del self.slots[self.urls[slot]]
            self.urls[slot], self.texts[slot], self.keys[slot] = "", "", 0
            self._free.append(slot)
        for table in (self.marks.cells, self.ties, self.held_by, self.kinds, self.fetched, self.queued):
            table[gone] = 0
        for references in (self.ties, self.owners):
            references[np.isin(references, gone)] = 0
        self._numbers.clear()
        return gone

    def see(self, slot: int, depth: int, blocks: Iterable[Block], circumstances: object) -> Sight:
        """Note a fetched page. Menus repeat on every page, so a block is read once under the same circumstances."""
        self.pages += 1
        self.fetched[slot], self.queued[slot], self.marks.depth[slot] = True, False, depth
        self._room, self._place, numbers, fresh = _NEW_PER_PAGE, 0, [], []
        if self._memberships > 10 * SLOTS:
            self._memberships, self.members, self._numbers = 0, {}, {}
        for block in blocks:
            key = hash((circumstances, *block.links))
            if key not in self._numbers:
                self._numbers[key] = number = self._list(slot, block)
                if not self.fetched[self.members[number]].all():
                    fresh.append(self._read(slot, number, block))
            numbers.append(self._numbers[key])
        lists = np.array(numbers, np.intp)
        self.seen_at[np.concatenate([[0], *map(self.members.__getitem__, numbers)])] = self.pages
        self.seen_at[0] = self.seen_at[slot] = 0
        targets = (self.seen_at[self.used] == self.pages).nonzero()[0]
        marks, known = self.marks, self.marks.mentions[targets] > 0
        marks.depth[targets] = np.where(known, np.minimum(marks.depth[targets], depth + 1), depth + 1)
        marks.mentions[targets] += 1
        if _NEW_PER_PAGE - self._room > _GIANT:  # it says nothing of sections, so the next link counts as the first
            marks.listings[targets[~known]] = 0
        self.lists.shown[lists] += 1
        self.seen_at[slot] = self.pages
        return Sight(slot, targets, lists, fresh, _NEW_PER_PAGE - self._room)

    def _list(self, page: int, block: Block) -> int:
        self._latest = number = self._latest % (LISTS - 1) + 1
        if number == 1:
            self._numbers.clear()
        slots = [self.slots.get(url) or self._admit_link(url) for url in block.links]
        self.members[number], self.owners[number] = np.array(slots, np.intp), page
        self._memberships += len(slots)
        return number

    def _read(self, page: int, number: int, block: Block) -> Listing:
        setting, slots, marks, links = block.setting(), self.members[number].tolist(), self.marks, []
        above = self.slots.get(setting.above or "", 0)
        above = 0 if above == page else above
        self.lists.cells[number] = len(slots), setting.menu, setting.prose, 0
        level, padded = marks.level[above] + 1 if above else 0, [0, *slots, 0]
        heading = _kind(f"{setting.menu} {setting.prose} {setting.label[:16]}")
        for order, (url, slot) in enumerate(zip(block.links, slots, strict=True)):
            if self.fetched[slot]:
                continue
            listings = int(marks.listings[slot]) if slot else 0
            if listings < _MOST_READINGS:
                links.append(link := Link(url, slot, *block.said(url), not listings))
            if not slot:
                continue
            if not listings:
                self._describe(link, order, level, heading)
                self.ties[slot] = page, above * (above != slot), padded[order], padded[order + 2]
            if slot != above:  # or else it lists the parts of one page
                self.held_by[slot, listings if listings < _LISTS_EACH else 2 + listings % (_LISTS_EACH - 2)] = number
            marks.listings[slot] = listings + 1
        if above:
            marks.beneath[[above, self.ties[above, ABOVE] or above]] += len(slots) - (above in slots)
        return Listing(number, setting, above, links)

    def _admit_link(self, url: str) -> int:
        if not self._room:
            return 0
        self._room -= 1
        return self.admit(url)

    def _describe(self, link: Link, order: int, level: float, heading: int) -> None:
        anchor, self._place = link.anchor, (place := self._place) + 1
        guide = len(anchor) < 60 and _GUIDE.search(anchor.lower()) is not None
        self.marks.cells[link.slot, :7] = place, order, len(anchor), len(link.context), level, is_index(anchor), guide
        words: Sequence[int] = [*map(_kind, _WORD.findall(anchor)[:_WORDS_EACH]), *[0] * _WORDS_EACH]
        self.kinds[link.slot] = _folder(link.url), heading, *words[:_WORDS_EACH]


@lru_cache(maxsize=8192)
def _kind(word: str) -> int:
    return 1 + crc32(word.lower().encode(errors="replace")) % (KINDS - 1)


def _folder(url: str) -> int:
    """0 at the top of a site, where sharing a folder says nothing."""
    name = url.partition("?")[0].rstrip("/").rpartition("/")[0]
    return _kind(name) if name.count("/") >= 3 else 0
