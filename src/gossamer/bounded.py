"""Collections that keep memory flat."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class BoundedDict(OrderedDict[K, V]):
    """Forgets the key that was set longest ago."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._capacity:
            self.popitem(last=False)


def batched(items: Iterable[V], weigh: Callable[[V], int], weight: int, count: int = 0) -> Iterator[list[V]]:
    """A batch ends once it has that weight, or that many items."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weigh(item)
        if total >= weight or len(batch) == count:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
