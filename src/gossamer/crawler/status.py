"""The state of a crawl at one moment: what progress bars, `status` and the cockpit show."""

import math
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gossamer.crawler.causes import Hold
from gossamer.crawler.gaps import Gap, gaps_of
from gossamer.errors import IncompleteCrawl
from gossamer.store.documents import count_documents
from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Outcome, Revisit, Tally

LIVE_STATES = ("waiting", "running", "paused")


class Status(Struct, kw_only=True):
    """Counts cover the whole folder; rates, times and the bottleneck are those of the latest run."""

    state: str = "new"  # new, waiting, running, paused, finished, interrupted or failed
    stop_reason: str | None = None
    pages: int = 0
    documents: int = 0
    items: int | None = None  # of a scraper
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
    complete: bool = False  # nothing in scope is missing that a further run or a higher limit could get
    gaps: list[Gap] = []
    round: int = 1
    revisits: dict[str, int] = {}  # in a refresh, known URLs by result: due, same, new, failed, denied or deferred
    harvests: dict[str, float] = {}  # of each topic and entity, if there are several
    next_round_at: float | None = None  # while it waits for that
    cluster: str | None = None  # of a crawl in shared storage, the --cluster of its latest run
    holds: list[Hold] = []  # hosts that fail or ask for a wait; after the run, those that it gave up
    waits_for: str | None = None  # what politeness means: delay, crawl_delay, retry_after, errors or slow_answers
    paused_at: float | None = None  # a pause counts toward neither `seconds` nor --max-time

    def count(self, tally: Tally, *, steered: bool = False) -> None:
        """Call it once the state is set. `steered` says that no run has taken up the spec in force."""
        self.pages, self.bytes, self.empty_shells = tally.pages, tally.bytes, tally.empty_shells
        self.outcomes = {outcome.value: tally.outcomes[outcome] for outcome in Outcome if outcome in tally.outcomes}
        self.queued = tally.waiting
        self.revisits = {state.value: count for state in Revisit if (count := tally.revisited(state))}
        self.documents, self.items = count_documents(tally), tally.scraped.items if tally.scraped else None
        self.gaps = gaps_of(tally, self.stop_reason, self._unfinished(steered))
        self.complete = not any(gap.missing for gap in self.gaps)

    def _unfinished(self, steered: bool) -> str | None:
        if self.stop_reason == "seeds_failed":
            return None if set(self.outcomes) <= {Outcome.BLOCKED, Outcome.REDIRECT} else "no page from any seed"
        if self.state != "finished":
            return "no run yet" if self.state == "new" else "a run that has not come to its end"
        return "a spec that no run has taken up" if steered else None

    def require_complete(self) -> None:
        """Raise `IncompleteCrawl` unless it is."""
        if not self.complete:
            lacks = "; ".join(gap.description for gap in self.gaps if gap.missing)
            raise IncompleteCrawl(f"The crawl is not complete, with {lacks}. `gossamer status` has the remedies.")

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


def revisited(status: Status) -> int:
    """The known URLs that this round has dealt with."""
    return sum(count for name, count in status.revisits.items() if name not in (Revisit.DUE, Revisit.DEFERRED))


def read_status(folder: CrawlFolder) -> Status:
    with CrawlReader(folder) as reader:
        return status_of(reader)


def status_of(reader: CrawlReader) -> Status:
    """With the counts of a snapshot."""
    folder = reader.folder
    return status_from(folder.is_running, folder.read_json(STATUS_FILE), reader.tally_with_fates(), folder)


def status_from(running: bool, saved: dict[str, Any], tally: Tally, folder: CrawlFolder) -> Status:
    """Ask `running` before reading `saved`, or a crawl that ends in between would seem to have been killed."""
    spec, round_ = folder.spec(), folder.round
    if round_ > 1 and saved.get("round", 1) < round_:  # no run of this round has said anything yet
        saved = {"state": "running"}
    status = saved_status(saved)
    if status.state == "new" and tally.outcomes:  # status.json is lost, but the counts tell the state
        is_at_limit = tally.pages >= (spec.crawl_settings.max_pages or math.inf)
        ending = "complete" if not tally.outcomes.get(Outcome.QUEUED) else "max_pages" if is_at_limit else None
        status.state, status.stop_reason = ("finished", ending) if ending and not running else ("running", None)
    if status.state in LIVE_STATES and not running:
        status.state, status.stop_reason, status.holds, status.paused_at = "interrupted", "killed", [], None
    status.count(tally, steered=is_steered(folder, status.spec))
    status.spec, status.round, status.next_round_at = spec.id, round_, status.next_round_at if running else None
    if status.next_round_at:
        status.state = "paused" if status.paused_at else "waiting"
    return status


def is_steered(folder: CrawlFolder, spec_of_run: str) -> bool:
    """Whether the spec in force asks for something else than a run's did. A schedule asks nothing of a round."""
    if spec_of_run in ("", (spec := folder.spec()).id):
        return False
    versions = (folder.spec(number) for number in range(folder.spec_count - 1, 0, -1))
    if (earlier := next((each for each in versions if each.id == spec_of_run), None)) is None:
        return True
    schedule = {name: getattr(earlier.crawl_settings, name) for name in ("refresh_every", "refresh_budget")}
    return earlier.revised_as(replace(spec, crawl_settings=replace(spec.crawl_settings, **schedule))) != earlier


def saved_status(saved: dict[str, Any]) -> Status:
    try:
        return msgspec.convert(saved, Status)
    except msgspec.ValidationError:
        return Status()
