"""The priorities that the queue was given, and which of them it is worth correcting."""

from collections.abc import Sequence

import numpy as np

from gossamer.focus.allowance import Allowance
from gossamer.focus.atlas import SLOTS
from gossamer.focus.columns import largest
from gossamer.focus.ranking import Ranking
from gossamer.focus.shares import TURNS, Shares

OUT_OF_TURN = 0.8  # what is left of a priority while other URLs have their interests' turns
_HEAD = 12
_BEHIND_THE_HEAD = 2  # corrections for each page, which other hosts' queues and a later run need
_TOLERANCE = 0.03
_CHECKED_AFTER = 24  # pages. A URL that stays at the head has probably failed, or been skipped.


class Standings:
    """The queue is on disk, where a change costs far more than in the atlas. Only its head must be right."""

    def __init__(self, ranking: Ranking, spent: Sequence[float], least: float) -> None:
        self._ranking, self._atlas, self._least = ranking, ranking.atlas, least
        self.shares = Shares(ranking.trails, spent) if len(ranking.trails) > 1 else None
        self._told, self._factors, self._told_at = np.zeros((3, SLOTS), np.float32)
        self._turns: dict[int, float] = {}
        self._corrections = Allowance(5000, 10)

    def tell(self, slot: int, promise: float, factor: float) -> float:
        """The priority of a queued URL, whose other preferences scale its promise by `factor`."""
        priority = self._turns.get(slot) or promise * factor * (OUT_OF_TURN if self.shares else 1)
        if slot:
            self._atlas.queued[slot] = not self._atlas.fetched[slot]
            self._told[slot], self._factors[slot], self._told_at[slot] = priority, factor, self._atlas.pages
        return priority

    @property
    def first_turn(self) -> float:
        return max(self._turns.values(), default=0.0)

    def outdated(self, pages: int) -> list[str]:
        """URLs whose priority has moved. Each counts as gone from the queue until its priority is asked again."""
        atlas, used = self._atlas, self._atlas.used
        worth = self._factors[used] * atlas.queued[used]
        now, told = self._ranking.promise(used) * worth, self._told[used] * atlas.queued[used]
        if self.shares:
            best, step = float(now.max()), (1 - OUT_OF_TURN) / (TURNS + 1)
            turns = self.shares.next_turns(worth * (now >= self._least))
            self._turns = {slot: best * (1 - step * turn) for turn, slot in enumerate(turns)}
            now *= OUT_OF_TURN
            now[list(self._turns)] = list(self._turns.values())
        if not len(head := largest(now, _HEAD + pages)):
            return []
        height, drift = np.maximum(now, told), np.abs(now - told)
        moved = drift > (_TOLERANCE / 3 if self.shares else _TOLERANCE) * height
        moved[head] |= self._told_at[head] < atlas.pages - _CHECKED_AFTER
        at_head = moved & (height >= now[head[-1]])
        urgent = largest(height * at_head, self._corrections.take(int(at_head.sum()), pages=pages))
        slots = np.concatenate([urgent, largest(drift * (moved & ~at_head), pages * _BEHIND_THE_HEAD)])
        atlas.queued[slots] = False
        return [atlas.urls[slot] for slot in slots.tolist()]
