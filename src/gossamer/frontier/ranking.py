"""The order of URLs in a queue."""

from typing import Protocol

from gossamer.reasons import Reason

# Pages rank from 0 to 1. Requests that can yield no page rank above them, so that when the page
# budget is spent, whatever may still be fetched is at the head of its queue.
NON_PAGE_PRIORITY = 2.0
WAITING = 1e-7  # what may be a mere view ranks below this


class Ranker(Protocol):
    @property
    def is_searching(self) -> bool:
        """Whether each page should be read before its host is asked for another."""

    def merge(self, old: bytes | None, new: bytes, /) -> bytes:
        """Add what one more link says about a URL to what was known."""

    def priority(self, url: str, depth: int, evidence: bytes | None, /) -> float | None:
        """From 0 to 1; None if the URL is not worth a request."""

    def skip_reason(self, url: str, depth: int, evidence: bytes | None, /) -> Reason:
        """Why `priority` gave None."""


class BreadthFirst:
    is_searching = False

    def merge(self, old: bytes | None, new: bytes, /) -> bytes:
        return new

    def skip_reason(self, url: str, depth: int, evidence: bytes | None, /) -> Reason:
        raise NotImplementedError("it skips nothing")

    def priority(self, url: str, depth: int, evidence: bytes | None, /) -> float:
        return 1 / (1 + depth)
