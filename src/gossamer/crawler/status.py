"""The state of a crawl at one moment: what progress bars, `status` and the cockpit show."""

from typing import Any

import msgspec
from msgspec import Struct

from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Outcome, Tally

LIVE_STATES = ("waiting", "running", "paused")


class Status(Struct, kw_only=True):
    """Counts cover the whole folder; rates, times and the bottleneck are those of the latest run."""

    state: str = "new"  # new, waiting, running, paused, finished, interrupted or failed
    stop_reason: str | None = None
    pages: int = 0
    queued: int = 0
    outcomes: dict[str, int] = {}
    bytes: int = 0
    pages_per_second: float = 0.0
    bytes_per_second: float = 0.0
    spec: str = ""
    max_pages: int | None = None
    bottleneck: str | None = None  # cpu, network, disk or politeness
    advice: str | None = None
    started_at: float | None = None
    seconds: float = 0.0
    times: dict[str, float] = {}
    workers: int = 0
    harvest: float | None = None
    empty_shells: int = 0
    unexpected_errors: int = 0
    error: str | None = None
    latest: str = ""

    def count(self, tally: Tally) -> None:
        self.pages, self.bytes, self.empty_shells = tally.pages, tally.bytes, tally.empty_shells
        self.outcomes = {outcome.value: tally.outcomes[outcome] for outcome in Outcome if outcome in tally.outcomes}
        self.queued = self.outcomes.get(Outcome.QUEUED, 0)

    def to_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


def read_status(folder: CrawlFolder) -> Status:
    with CrawlReader(folder) as reader:
        return status_from(folder.is_running, folder.read_json(STATUS_FILE), reader.tally(), folder.spec().id)


def status_from(running: bool, saved: dict[str, Any], tally: Tally, spec: str) -> Status:
    """Ask `running` before reading `saved`, or a crawl that ends in between would seem to have been killed."""
    status = msgspec.convert(saved, Status)
    status.count(tally)
    status.spec = spec
    if status.state in LIVE_STATES and not running:
        status.state, status.stop_reason = "interrupted", "killed"
    return status
