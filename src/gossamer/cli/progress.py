"""A running crawl on stderr: one live line on a terminal, and an occasional plain one elsewhere."""

import shutil
import sys
import time

from gossamer.cli.output import say
from gossamer.engine.status import LIVE_STATES, Status
from gossamer.reports.escaping import terminal_text

_PLAIN_EVERY = 10.0
_BAR = 16


class Progress:
    def __init__(self, *, quiet: bool) -> None:
        self.status: Status | None = None
        self._quiet, self._live = quiet, sys.stderr.isatty()
        self._drawn = 0
        self._plain_at = time.monotonic() + _PLAIN_EVERY

    def notice(self, text: str) -> None:
        if not self._quiet or (self.status and text.startswith("Seed ")):
            self._draw("")
            say(terminal_text(text))

    def update(self, status: Status) -> None:
        self.status = status
        if self._quiet:
            return
        if status.state not in LIVE_STATES:
            self._draw("")
        elif self._live:
            self._draw(f"{_bar(status)} {_counts(status)}  {terminal_text(status.latest)}")
        elif time.monotonic() >= self._plain_at and status.state == "running":
            self._plain_at = time.monotonic() + _PLAIN_EVERY
            say(_counts(status))

    def _draw(self, line: str) -> None:
        if line or self._drawn:
            line = line[: shutil.get_terminal_size().columns - 1]
            sys.stderr.write(f"\r{line.ljust(self._drawn)}" + ("" if line else "\r"))
            sys.stderr.flush()
            self._drawn = len(line)


def _bar(status: Status) -> str:
    goal = min(status.pages + status.queued, status.max_pages or sys.maxsize)
    filled = min(_BAR, _BAR * status.pages // max(goal, 1))
    return "█" * filled + "░" * (_BAR - filled)


def _counts(status: Status) -> str:
    parts = [f"{status.pages:,} pages", f"{status.queued:,} queued"]
    parts.append(f"{status.pages_per_second:,.1f}/s" if status.state == "running" else status.state)
    if status.harvest is not None:
        parts.append(f"harvest {status.harvest:.0%}")
    return " · ".join(parts)
