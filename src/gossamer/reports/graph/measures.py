"""PageRank, degrees and components, over a sparse matrix of twelve bytes an edge."""

from array import array
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gossamer.reports.graph.view import View

Matrix: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
Vector: TypeAlias = NDArray[Any]

DAMPING = 0.85
_TOLERANCE = 1e-12  # on the summed change; each step shrinks it by DAMPING, so about 170 steps always suffice


def link_matrix(view: View, *, weighted: bool) -> Matrix:
    """Rows are sources and columns are targets."""
    targets, weights, starts = array("i"), array("d"), array("q", [0])
    for node in range(len(view)):
        edges = view.edges_from(node)
        targets.extend(edges)
        starts.append(len(targets))
        if weighted:
            weights.extend(edge.weight for edge in edges.values())
    data = np.asarray(weights) if weighted else np.ones(len(targets))
    index = np.int32 if len(targets) < 2**31 else np.int64  # or scipy would widen the targets to match
    return csr_array((data, np.asarray(targets), np.asarray(starts, dtype=index)), shape=(len(view), len(view)))


class Measures:
    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.size = matrix.shape[0]

    @cached_property
    def pagerank(self) -> Vector:
        """By power iteration. A node without links shares its rank among all."""
        if not self.size:
            return np.zeros(0)
        out: Vector = self.matrix.sum(axis=1)
        share = np.divide(DAMPING, out, out=np.zeros(self.size), where=out > 0)
        incoming = self.matrix.T
        rank: Vector = np.full(self.size, 1 / self.size)
        while True:
            passed: Vector = incoming @ (rank * share)
            passed += (1 - passed.sum()) / self.size
            if np.abs(passed - rank).sum() < _TOLERANCE:
                return passed
            rank = passed

    @cached_property
    def best_first(self) -> Vector:
        return np.argsort(-self.pagerank, kind="stable")

    @cached_property
    def position(self) -> Vector:
        """Each node's place in `best_first`, from 1."""
        return np.argsort(self.best_first) + 1

    @cached_property
    def in_links(self) -> Vector:
        return np.bincount(self.matrix.indices, minlength=self.size)

    @cached_property
    def out_links(self) -> Vector:
        return np.diff(self.matrix.indptr)

    @cached_property
    def component(self) -> Vector:
        """Each node's weakly connected component, numbered from 1, largest first."""
        return self._components("weak")

    @cached_property
    def strong_component(self) -> Vector:
        return self._components("strong")

    def _components(self, connection: Any) -> Vector:
        from scipy.sparse.csgraph import connected_components

        if not self.size:
            return np.zeros(0, dtype=int)
        _, labels = connected_components(self.matrix, connection=connection)
        largest_first = np.argsort(-np.bincount(labels), kind="stable")
        return np.asarray(np.argsort(largest_first)[labels] + 1)

    def component_leaders(self, *, strong: bool) -> list[tuple[int, int]]:
        """The size and best-ranked node of each component."""
        labels = (self.strong_component if strong else self.component)[self.best_first]
        _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
        return list(zip(sizes.tolist(), self.best_first[first].tolist(), strict=True))

    def degree_counts(self) -> list[tuple[int, int, int]]:
        """Each degree that occurs, with the number of nodes that have it as in-degree and as out-degree."""
        length = max(self.in_links.max(initial=0), self.out_links.max(initial=0)) + 1
        ins, outs = (np.bincount(degrees, minlength=length) for degrees in (self.in_links, self.out_links))
        return [(int(degree), int(ins[degree]), int(outs[degree])) for degree in np.flatnonzero(ins + outs)]
