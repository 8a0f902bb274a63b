"""A table of numbers whose columns have names."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float32]
Slots = NDArray[np.intp]


class Columns:
    """A subclass names its columns by annotating them. Each is a view of `cells`."""

    def __init__(self, cells: Column) -> None:
        self.cells = cells
        vars(self).update(zip(type(self).__annotations__, cells.T, strict=True))

    @classmethod
    def zeros(cls, rows: int) -> Self:
        return cls(np.zeros((rows, len(cls.__annotations__)), np.float32))

    def at(self, rows: Slots) -> Self:
        """A copy of some rows. If `rows` is a matrix, each column is its transpose."""
        return type(self)(self.cells.take(rows, axis=0))

    def by_name(self, prefix: str = "") -> dict[str, Column]:
        return {prefix + name: getattr(self, name) for name in type(self).__annotations__}

    def row(self, row: int) -> dict[str, float]:
        return dict(zip(type(self).__annotations__, self.cells[row].tolist(), strict=True))


def largest(values: Column, count: int) -> Slots:
    """Where the largest values above 0 are, the largest first."""
    places = (values > 0).nonzero()[0]
    if len(places) > count:
        places = places[(-values[places]).argpartition(count)[:count]]
        places.sort()
    return places[(-values[places]).argsort(kind="stable")]
