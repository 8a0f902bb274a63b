"""Stops a crawl in which everything has started to go wrong."""

from gossamer.crawler.protocol import Event

LIMIT = 5
WINDOW = 3.0


class Breaker:
    """Trips on five unexpected errors in a row, each within three seconds of the last and with no page between."""

    def __init__(self) -> None:
        self._run = 0
        self._last_at = 0.0
        self._last_pages = -1

    def trips_on(self, error: Event, pages_elsewhere: int) -> bool:
        pages = error.pages + pages_elsewhere
        continues = pages == self._last_pages and abs(error.at - self._last_at) <= WINDOW
        self._run = self._run + 1 if continues else 1
        self._last_at, self._last_pages = error.at, pages
        return self._run >= LIMIT
