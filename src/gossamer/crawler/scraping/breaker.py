"""Tells a scraper that is simply broken from one that meets a few odd pages."""

from collections import Counter

FROM_THE_START = 5
AFTER_A_SUCCESS = 50


class HandlerBreaker:
    """It counts each handler's failures in a row, since a list's success says nothing of its details' handler."""

    def __init__(self) -> None:
        self._in_a_row: Counter[str] = Counter()
        self._has_worked: set[str] = set()

    def succeeded(self, handler: str) -> None:
        self._in_a_row[handler] = 0
        self._has_worked.add(handler)

    def trips_after(self, handler: str) -> int | None:
        """Count a failure. Returns the length of the run, if that is now too long."""
        self._in_a_row[handler] += 1
        limit = AFTER_A_SUCCESS if handler in self._has_worked else FROM_THE_START
        return limit if self._in_a_row[handler] == limit else None
