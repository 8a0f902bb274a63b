"""Long work on stderr: one live line on a terminal, and an occasional plain one elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gossamer import Status
from gossamer.api.results import is_live, revisited
from gossamer.cli.output import say
from gossamer.output import live_line
from gossamer.output.escaping import terminal_text

_QUIET_FOR = 0.5  # seconds; a quick analysis needs no bar
_PLAIN_EVERY = 10.0


class Progress:
    def __init__(self, *, quiet: bool = False) -> None:
        self.status: Status | None = None
        self._quiet, self._live = quiet, sys.stderr.isatty()
        self._started = self._said_at = time.monotonic()

    def notice(self, text: str) -> None:
        if not self._quiet:
            say(terminal_text(text))

    def update(self, status: Status) -> None:
        """How a crawl stands."""
        self.status = status
        if not is_live(status):
            live_line.erase()
        elif not self._quiet and (self._live or status.state == "running"):
            done, goal = status.pages, min(status.pages + status.queued, status.max_pages or sys.maxsize)
            if status.round > 1:
                done = revisited(status)
                goal = done + status.queued
            self._show(done, goal, _counts(status), terminal_text(status.latest))

    def count(self, name: str, done: int, total: int) -> None:
        """How an analysis stands."""
        if done >= total:
            live_line.erase()
        elif (seconds := time.monotonic() - self._started) >= _QUIET_FOR:
            left = f"{seconds * (total - done) / done:,.0f} s left" if done else ""
            self._show(done, total, f"{name}: {done:,} of {total:,}", left)

    def _show(self, done: int, total: int, text: str, aside: str) -> None:
        if self._live:
            live_line.draw(done, total, f"{text}  {aside}")
        elif time.monotonic() >= self._said_at + _PLAIN_EVERY:
            self._said_at = time.monotonic()
            say(text)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    try:
        yield Progress().count
    finally:
        live_line.erase()


def _counts(status: Status) -> str:
    parts = [f"{status.pages:,} pages", f"{status.queued:,} queued"]
    parts[1:1] = [f"{status.items:,} items"] if status.items is not None else []
    parts[:0] = [f"round {status.round}"] if status.round > 1 else []
    parts.append(f"{status.pages_per_second:,.1f}/s" if status.state == "running" else status.state)
    if status.harvest is not None:
        parts.append(f"harvest {status.harvest:.0%}")
    return " · ".join(parts)
