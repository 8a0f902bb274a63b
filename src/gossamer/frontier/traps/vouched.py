"""The unfetched URLs that a host's listings name. They are finitely many, so no cut takes them."""

from array import array
from bisect import bisect_left

from gossamer.frontier.traps.novelty import digest

MOST_VOUCHED = 50_000  # as many as one page may link to


class Vouched:
    """Sorted hashes, four bytes each. When it is full a new one replaces an arbitrary old one."""

    def __init__(self, stored: bytes) -> None:
        self._hashes = array("I", stored)

    def __bytes__(self) -> bytes:
        return self._hashes.tobytes()

    def __contains__(self, target: str) -> bool:
        return self._find(digest(target))[1]

    def add(self, target: str) -> None:
        at, is_there = self._find(key := digest(target))
        if is_there:
            return
        if len(self._hashes) < MOST_VOUCHED:
            self._hashes.insert(at, key)
        else:
            self._hashes[min(at, MOST_VOUCHED - 1)] = key

    def discard(self, target: str) -> None:
        at, is_there = self._find(digest(target))
        if is_there:
            del self._hashes[at]

    def _find(self, key: int) -> tuple[int, bool]:
        at = bisect_left(self._hashes, key)
        return at, at < len(self._hashes) and self._hashes[at] == key
