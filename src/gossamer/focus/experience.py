"""What a crawl has learnt so far: how the links of each block, and in each folder, turned out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from zlib import crc32

from gossamer.focus.evidence import Listing, outlook

K = TypeVar("K")
V = TypeVar("V")

_MOST_MEMBERS = 200_000
_WORTH_A_LOOK = 0.2  # relative change in a group's outlook


class Recent(Generic[K, V]):
    """A map of bounded size that forgets what has not been used for longest, half at a time."""

    def __init__(self, capacity: int) -> None:
        self._half = capacity // 2
        self.young: dict[K, V] = {}
        self.old: dict[K, V] = {}

    def get(self, key: K) -> V | None:
        value = self.young.get(key)
        if value is None and (value := self.old.get(key)) is not None:
            self.put(key, value)
        return value

    def put(self, key: K, value: V) -> None:
        if len(self.young) >= self._half:
            self.age()
        self.young[key] = value

    def age(self) -> None:
        self.old, self.young = self.young, {}


@dataclass(slots=True, eq=False)
class Group:
    """URLs that are expected to be alike."""

    source: float
    fetched: float = 0.0
    total: float = 0.0
    announced: float = 0.0  # the outlook that its members' priorities rest on
    members: set[str] = field(default_factory=set)

    @property
    def outlook(self) -> float:
        return outlook(self.source, self.fetched, self.total)


def folder_key(url: str) -> int:
    """Negative, so that it is never a block's."""
    return ~crc32(url[: url.partition("?")[0].rfind("/")].encode())


class Experience:
    def __init__(self) -> None:
        self.scores: Recent[str, float] = Recent(40_000)
        self.groups: Recent[int, Group] = Recent(40_000)
        self._members = 0
        self._changed: dict[Group, None] = {}

    def block(self, listing: Listing) -> Group:
        group = self.groups.get(listing.block)
        if group is None:
            group = Group(listing.source, listing.fetched, listing.total, listing.outlook)
            self.groups.put(listing.block, group)
        return group

    def folder(self, url: str) -> Group:
        group = self.groups.get(key := folder_key(url))
        if group is None:
            self.groups.put(key, group := Group(0.0))
        return group

    def enrol(self, group: Group, url: str) -> None:
        if url not in group.members:
            group.members.add(url)
            self._members += 1
            if self._members > _MOST_MEMBERS // 2:
                self._members = 0
                for former in self.groups.old.values():
                    former.members = set()
                self.groups.age()

    def tally(self, urls: Iterable[str]) -> tuple[int, float]:
        """How many of these pages are known, and the sum of their scores."""
        young, old = self.scores.young, self.scores.old
        known = [young[url] if url in young else old[url] for url in urls if url in young or url in old]
        return len(known), sum(known)

    def recount(self, listing: Listing) -> None:
        """Take a fresh count of a block that was seen again."""
        group = self.block(listing)
        if listing.fetched >= group.fetched:
            group.fetched, group.total = listing.fetched, listing.total
        group.source = max(group.source, listing.source)
        self._note(group)

    def learn(self, url: str, listings: Iterable[Listing], score: float) -> None:
        self.scores.put(url, score)
        for group in map(self.block, listings):
            group.members.discard(url)
            group.fetched += 1
            group.total += score
            self._note(group)
        folder = self.folder(url)
        folder.fetched += 1
        folder.total += score

    def _note(self, group: Group) -> None:
        if group.members and abs(group.outlook - group.announced) > _WORTH_A_LOOK * (0.03 + min(group.announced, 0.4)):
            self._changed[group] = None

    def outdated(self, most: int) -> Iterator[list[str]]:
        """The members of groups whose outlook has moved, most promising first, as far as `most` URLs go."""
        for group in sorted(self._changed, key=lambda group: -max(group.outlook, group.announced)):
            if most <= 0:
                return
            del self._changed[group]
            group.announced, members, group.members = group.outlook, sorted(group.members), set()
            most -= len(members)
            yield members
