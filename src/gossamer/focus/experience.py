"""What a crawl has learnt so far: how the links of each block, and the pages in each folder, turned out."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from gossamer.focus.evidence import Evidence, Listing, record
from gossamer.focus.recent import Recent

_MOST_MEMBERS = 200_000
_TRUST = 3.0
_WORTH_A_LOOK = 0.08  # change in a group's record


@dataclass(slots=True, eq=False)
class Group:
    """URLs that are expected to be alike."""

    fetched: float = 0.0
    total: float = 0.0
    record: float = 0.0  # as it was when the members were last ranked, so that their priorities stay comparable
    appeal: float = 1.0  # likewise
    members: set[str] = field(default_factory=set)  # those still queued
    credit: float = 0.0  # what it is given on trust

    @property
    def latest(self) -> float:
        return record(self.fetched, self.total + self.credit)

    @property
    def latest_appeal(self) -> float:
        """For exploring. It falls in a few steps as tries come to nothing, so that other groups get their turn."""
        misses = self.fetched - 2 * self.total
        return 1.0 if misses < 3 else 0.75 if misses < 8 else 0.55 if misses < 20 else 0.4

    def announce(self) -> "Group":
        self.record, self.appeal = self.latest, self.latest_appeal
        return self


class Experience:
    """Bounded, and kept in memory only: the stored evidence and scores are enough to take it up again."""

    def __init__(self) -> None:
        self.pages: Recent[str, tuple[float, float]] = Recent(40_000)  # the weight of its lesson, and that × its score
        self._groups: Recent[int | str, Group] = Recent(40_000)
        self._hearsay = [Group(credit=_TRUST).announce() for _ in range(2)]
        self._members = 0
        self._changed: dict[Group, None] = {}

    def block(self, listing: Listing) -> Group:
        group = self._groups.get(listing.block)
        if group is None:
            group = Group(listing.fetched, listing.total).announce()
            self._groups.put(listing.block, group)
        return group

    def folder(self, url: str) -> Group | None:
        """None at the top of a site, where sharing a folder says nothing."""
        name = url.partition("?")[0].rstrip("/").rpartition("/")[0]
        if name.count("/") < 3:
            return None
        group = self._groups.get(name)
        if group is None:
            self._groups.put(name, group := Group())
        return group

    def hearsay(self, evidence: Evidence) -> Group | None:
        """Links that come from good pages but do not name the subject. On some sites they pay, on others not."""
        if evidence.source < 0.3 or evidence.anchor > 0.5:
            return None
        return self._hearsay[evidence.context > 0.5]

    def enrol(self, group: Group, url: str) -> float:
        """The group's record. The URL will be among the `outdated` when that changes."""
        if url not in group.members:
            group.members.add(url)
            self._members += 1
            if self._members > _MOST_MEMBERS // 2:
                self._members = 0
                for former in (*self._groups.old.values(), *self._hearsay):
                    former.members = set()
                self._groups.age()
        return group.record

    def appeal(self, evidence: Evidence) -> float:
        return self.block(evidence.listings[0]).appeal if evidence.listings else 1.0

    def count_block(self, key: int, urls: Collection[str]) -> Listing | None:
        """How a block's links have turned out; None if all of them are fetched."""
        known = self.pages.among(urls)
        if len(known) == len(urls):
            return None
        if not known:
            return Listing(key, 0, 0)
        listing = Listing(key, *map(sum, zip(*known, strict=True)))
        group = self.block(listing)
        if listing.fetched > group.fetched:
            group.fetched, group.total = listing.fetched, listing.total
            self._note(group)
        return listing

    def learn(self, url: str, evidence: Evidence, score: float) -> None:
        # A page that its link had announced says little about the links beside it.
        weight = 1 - 0.8 * max(evidence.anchor, evidence.near)
        self.pages.put(url, (weight, weight * score))
        for group in (*map(self.block, evidence.listings), self.folder(url)):
            self._add(group, url, weight, weight * score)
        self._add(self.hearsay(evidence), url, evidence.source, min(score, evidence.source))

    def _add(self, group: Group | None, url: str, fetched: float, total: float) -> None:
        if group:
            group.members.discard(url)
            group.fetched += fetched
            group.total += total
            self._note(group)

    def _note(self, group: Group) -> None:
        if not group.members:
            group.announce()
        elif abs(group.latest - group.record) > _WORTH_A_LOOK or group.latest_appeal != group.appeal:
            self._changed[group] = None

    def outdated(self, most: int) -> Iterator[list[str]]:
        """The members of groups whose record has moved, the best groups first, until about `most` URLs are given."""
        for group in sorted(self._changed, key=lambda group: -max(group.latest, group.record)):
            if most <= 0:
                return
            del self._changed[group]
            members, group.members = sorted(group.announce().members), set()
            self._members = max(0, self._members - len(members))
            most -= len(members)
            yield members
