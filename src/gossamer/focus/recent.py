"""A map of bounded size."""

from collections.abc import Collection
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Forgets what has not been used for longest, half at a time."""

    def __init__(self, capacity: int) -> None:
        self._half = capacity // 2
        self.young: dict[K, V] = {}
        self.old: dict[K, V] = {}

    def get(self, key: K) -> V | None:
        value = self.young.get(key)
        if value is None and (value := self.old.pop(key, None)) is not None:
            self.put(key, value)
        return value

    def put(self, key: K, value: V) -> None:
        if len(self.young) >= self._half:
            self.age()
        self.old.pop(key, None)
        self.young[key] = value

    def age(self) -> None:
        self.old, self.young = self.young, {}

    def among(self, keys: Collection[K]) -> list[V]:
        """The values of those keys that are present."""
        young, old = self.young, self.old
        values = [young[key] for key in keys if key in young]
        return values + [old[key] for key in keys if key in old] if old else values
