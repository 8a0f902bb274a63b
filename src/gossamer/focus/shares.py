"""Shares a budget among several interests by their weights."""

from collections.abc import Sequence

from gossamer.focus.columns import Column, largest
from gossamer.focus.trail import Trail

TURNS = 12
_PATIENCE = 100  # pages in a row that find nothing, after which each costs an interest one more


class Shares:
    """Links are not compared across interests, or a rare name would never have its turn against a broad topic.

    Each page is charged to one interest, and whichever has spent least for its weight chooses next.
    """

    def __init__(self, trails: Sequence[Trail], spent: Sequence[float] = ()) -> None:
        self._trails = trails
        self.spent = list(spent) if len(spent) == len(trails) else [0.0] * len(trails)
        self.bests = [0.0] * len(trails)  # the promise of the best link of each
        self._misses = [0] * len(trails)
        self._choosers: dict[int, int] = {}
        self._earlier_choosers: dict[int, int] = {}

    def next_turns(self, worth: Column) -> list[int]:
        """The slots to fetch next, in order. `worth` scales each URL's promise, and is 0 unless it is queued."""
        turns = []
        for chooser, trail in enumerate(self._trails):
            promises, price = trail.promise[: len(worth)] * worth, self._price(chooser)
            self.bests[chooser] = float(promises.max())
            for rank, slot in enumerate(largest(promises, TURNS).tolist(), 1):
                turns.append(((self.spent[chooser] + rank * price) / trail.interest.weight, chooser, slot))
        chosen: dict[int, int] = {}
        for _, chooser, slot in sorted(turns):
            if len(chosen) < TURNS:
                chosen.setdefault(slot, chooser)
        # A URL may be in flight for long after it was chosen.
        if len(self._choosers) > 1000:
            self._earlier_choosers, self._choosers = self._choosers, {}
        self._choosers |= chosen
        return list(chosen)

    def chooser_of(self, slot: int) -> int | None:
        return self._choosers.get(slot, self._earlier_choosers.get(slot))

    def charge(self, slot: int, hits: Sequence[bool]) -> None:
        """Count a fetched page, which was on target for some of the interests."""
        chooser = self._choosers.pop(slot, self._earlier_choosers.pop(slot, None))
        if chooser is None:
            promises = [float(trail.promise[slot]) for trail in self._trails]
            if not any(promises):  # a seed serves them all
                return
            chooser = promises.index(max(promises))
        self.spent[chooser] += self._price(chooser)
        self._misses[chooser] += 1
        self._misses = [0 if hit else misses for misses, hit in zip(self._misses, hits, strict=True)]

    def _price(self, chooser: int) -> float:
        return 1 + self._misses[chooser] // _PATIENCE
