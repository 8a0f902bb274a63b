"""Boosted decision trees, evaluated for all of a page's blocks at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gossamer.page.text.model.tree import Numbers

_AT_ONCE = 128  # blocks, so that the work stays in the processor's cache


class Forest(NamedTuple):
    """A split that sends a block to the right rules out the leaves to its left. The first leaf left is the block's.

    Each array has a column for each tree. A tree has at most 32 leaves, which are numbered from the left.
    """

    features: NDArray[np.int16]  # a row for each split
    thresholds: NDArray[np.float32]
    ruled_out: NDArray[np.uint32]  # a bit for each leaf
    leaves: NDArray[np.float32]  # a row for each leaf

    def chances(self, rows: NDArray[np.float32]) -> Numbers:
        odds = np.concatenate([self._log_odds(rows[at : at + _AT_ONCE]) for at in range(0, len(rows), _AT_ONCE)])
        return np.asarray(1 / (1 + np.exp(-odds)))

    def _log_odds(self, rows: NDArray[np.float32]) -> Numbers:
        columns = np.ascontiguousarray(rows.T)
        gone = np.zeros((self.leaves.shape[1], len(rows)), np.uint32)
        for features, thresholds, bits in zip(self.features, self.thresholds, self.ruled_out, strict=True):
            gone |= (columns[features] > thresholds[:, None]) * bits[:, None]
        first = np.frexp(~gone & (gone + np.uint32(1)))[1] - 1
        return np.asarray(np.take_along_axis(self.leaves.T, first, axis=1).sum(axis=0, dtype=float))
