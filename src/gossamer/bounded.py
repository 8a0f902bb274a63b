"""Collections that keep memory flat."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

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


def submit_ahead(
    executor: "Executor", function: Callable[[K], V], items: Iterable[K], ahead: int
) -> "Iterator[tuple[K, Future[V]]]":
    """Each item with its future, in order. `Executor.map` would take all the items at once."""
    submitted = ((item, executor.submit(function, item)) for item in items)
    flying = deque(islice(submitted, ahead))
    try:
        while flying:
            yield flying[0]
            flying.popleft()
            flying.extend(islice(submitted, 1))
    finally:
        for _, future in flying:
            future.cancel()
