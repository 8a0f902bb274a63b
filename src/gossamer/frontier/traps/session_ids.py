"""Session ids under names that nobody listed, found by their effect: the same pages again under fresh tokens."""

import re
from collections.abc import Callable, Iterator

import msgspec

from gossamer.frontier.traps.novelty import digest
from gossamer.frontier.traps.url_shapes import Kind, Shape, looks_random

REPEATS_TO_CONFIRM = 6
MOST_SLOTS = 8
PAGES_COMPARED = 128
MOST_PAGES = 20_000

_PART = re.compile(r"[?&;]([^?&;=/]+)=([^?&;/]+)|/([^/?;]{8,})")


def _parts(target: str) -> Iterator[tuple[str, str, str]]:
    """Each place where a token could stand: its name, its value, and the target without that value."""
    for match in _PART.finditer(target):
        start, end = match.span(match.lastindex or 0)
        place = f"*{match[1]}={{id}}" if match[1] else f"{target[:start]}{{id:{end - start}}}*"
        yield place, target[start:end], target[:start] + target[end:]


class Slot(msgspec.Struct, omit_defaults=True):
    """The evidence on one place in a host's URLs. Pages are known by the hash of their target without the token."""

    contents: dict[int, int] = {}  # page -> hash of what it said last, or 0 if it was not read
    repeated: set[int] = set()
    same: int = 0
    different: int = 0
    confirmed: bool = False
    fetched: set[int] = set()

    def compare(self, page: int, says: Callable[[], int]) -> None:
        if page not in self.contents:
            if len(self.contents) < PAGES_COMPARED:
                self.contents[page] = 0
            return
        before, self.contents[page] = self.contents[page], says()
        if before == self.contents[page]:
            self.same += 1
            self.repeated.add(page)
        elif before:
            self.different += 1
        # One page alone under many tokens may be a store of documents, some of them alike.
        if len(self.repeated) > 1 and self.same >= REPEATS_TO_CONFIRM + 4 * self.different:
            self.confirmed, self.fetched, self.contents, self.repeated = True, set(self.contents), {}, set()

    @property
    def names_documents(self) -> bool:
        return self.different > 20 + self.same or self.same > 500


class SessionIds(msgspec.Struct, omit_defaults=True):
    slots: dict[str, Slot] = {}
    found: bool = False

    def trap(self, target: str) -> Shape | None:
        """Each page is still fetched once, under whichever token comes first."""
        for place, _, page in _parts(target):
            slot = self.slots.get(place)
            if slot and slot.confirmed and (digest(page) in slot.fetched or len(slot.fetched) >= MOST_PAGES):
                return Shape(Kind.SESSION, place)
        return None

    def observe(self, target: str, says: Callable[[], int], new_targets: list[str]) -> None:
        """`says` gives a hash of the page's content."""
        for place, token, page in _parts(target):
            slot = self.slots.get(place)
            if slot and slot.confirmed:
                if len(slot.fetched) < MOST_PAGES:
                    slot.fetched.add(digest(page))
            elif looks_random(token) and not (slot and slot.names_documents) and _renews(place, token, new_targets):
                slot = slot or self._new_slot(place)
                slot.compare(digest(page), says)
                self.found |= slot.confirmed

    def _new_slot(self, place: str) -> Slot:
        if len(self.slots) >= MOST_SLOTS:
            del self.slots[min(self.slots, key=lambda name: (self.slots[name].confirmed, self.slots[name].same))]
        return self.slots.setdefault(place, Slot())


def _renews(place: str, token: str, new_targets: list[str]) -> bool:
    return any(where == place and value != token for target in new_targets for where, value, _ in _parts(target))
