"""The time between two rounds of a crawl that keeps refreshing."""

import time
from collections.abc import Callable, Generator
from datetime import UTC, datetime

from gossamer.spec.model import CrawlSpec
from gossamer.spec.versions import next_version
from gossamer.store.database import storage_errors
from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.rounds import started_at

_TICK = 0.2


class Wait:
    """It obeys the orders that a running crawl does, and ends early on `refresh` or `continue`.

    The caller holds the folder, and sleeps between the steps.
    """

    def __init__(self, folder: CrawlFolder, every: Callable[[CrawlSpec], float | None], *, ignore_dates: bool) -> None:
        self._folder, self._every, self._ignore_dates = folder, every, ignore_dates
        self.is_over = False  # and the next run is due
        self.begins_round = True  # or that run was ordered to go on with the last one

    def next_round(self) -> float | None:
        """None if there is to be none. A round that is late is not made up for."""
        spec = self._folder.spec()
        if not (every := self._every(spec)):
            return None
        starts, ends = (None, None) if self._ignore_dates else (spec.starts_at, spec.ends_at)
        due = max(started_at(self._folder, self._folder.round), starts or 0.0) + every
        return due if ends is None or max(due, time.time()) < ends else None

    def steps(self, notice: Callable[[str], None]) -> Generator[float, None, None]:
        folder, announced, shown = self._folder, None, None
        paused_at: float | None = None
        with storage_errors(folder.path):
            ended = folder.read_json(STATUS_FILE)
            try:
                while (due := self.next_round()) and (paused_at or time.time() < due):
                    if (waiting := {"next_round_at": due, "paused_at": paused_at}) != shown:
                        folder.write_json(STATUS_FILE, ended | (shown := waiting))
                    if due != announced:
                        announced = due
                        notice(f"The next round begins at {datetime.fromtimestamp(due, UTC):%Y-%m-%d %H:%M:%S} UTC.")
                    orders = [self._obey(command) for command in folder.take_commands()]
                    if "stop" in orders:
                        return
                    if "refresh" in orders or "continue" in orders:
                        self.begins_round = "refresh" in orders
                        break
                    for order in orders:
                        paused_at = time.time() if order == "pause" else None if order == "resume" else paused_at
                    yield _TICK
            finally:
                if shown:
                    folder.write_json(STATUS_FILE, ended)
            self.is_over = due is not None

    def _obey(self, command: dict[str, str]) -> str | None:
        if command.get("command") == "steer":
            specs = self._folder.specs
            if (spec := next_version(specs, CrawlSpec.from_json(command["spec"]))) is not specs[-1]:
                self._folder.add_spec(spec)
        return command.get("command")
