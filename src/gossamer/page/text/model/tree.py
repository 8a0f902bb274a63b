"""A page's regions as arrays, for sums over what each holds and for what each hands down."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from gossamer.page.layout.walk import Layout

Numbers = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]


class Tree:
    """A node is a run of blocks, with all the elements that hold exactly those. The last node is the page."""

    def __init__(self, layout: Layout) -> None:
        starts: list[int] = []
        ends: list[int] = []
        parents: list[int] = []
        orphans: list[int] = []
        self.elements: list[list[Element]] = []  # inner before outer
        for region in layout.regions:
            if not starts or starts[-1] != region.start or ends[-1] != region.end:
                while orphans and starts[orphans[-1]] >= region.start:
                    parents[orphans.pop()] = len(starts)
                orphans.append(len(starts))
                starts.append(region.start)
                ends.append(region.end)
                parents.append(-1)
                self.elements.append([])
            self.elements[-1].append(region.element)
        self.root = len(starts)
        self.elements.append([])
        self.start, self.end = np.array([*starts, 0]), np.array([*ends, len(layout.blocks)])
        self.parent = np.array([*parents, -1]) % (self.root + 1)
        self.owner = np.full(len(layout.blocks), self.root)  # of each block, the innermost node
        for node in reversed(range(self.root)):
            self.owner[starts[node] : ends[node]] = node

    def sums(self, values: Numbers) -> Numbers:
        """For each node, the sum of its blocks' values."""
        total = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
        return np.asarray(total[self.end] - total[self.start])

    def handed_down(self, values: Numbers, combine: np.ufunc) -> Numbers:
        """For each node, its value combined with those of its ancestors. The page's own must be neutral."""
        above = self.parent
        while (above != self.root).any():
            values, above = combine(values, values[above]), above[above]
        return values

    def first_above(self, fits: NDArray[np.bool_]) -> Indices:
        """For each block, the innermost node that fits, or else the page."""
        found = np.where(fits, np.arange(self.root + 1), self.parent)
        while ((further := found[found]) != found).any():
            found = further
        return np.asarray(found[self.owner])
