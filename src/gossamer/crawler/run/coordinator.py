"""The one place that holds what is global: permits, specs, scope changes, pause, the breaker and the end."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from gossamer.crawler.causes import MOST_HOLDS
from gossamer.crawler.permits import PermitBank
from gossamer.crawler.protocol import Event, Job, Orders, Report
from gossamer.crawler.run.bottleneck import diagnose, longest_wait, total_times
from gossamer.crawler.run.breaker import LIMIT, Breaker
from gossamer.crawler.run.logs import Logs
from gossamer.crawler.status import Status
from gossamer.crawler.timeline import Timeline
from gossamer.spec.model import CrawlSpec
from gossamer.spec.versions import next_version
from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.reader import CrawlReader, add_up
from gossamer.store.rows import Revisit, Tally

_STATUS_EVERY = 0.5
_ADOPTIONS_SHOWN = 5
_FAILURES_SHOWN = 3


@dataclass(frozen=True)
class Watcher:
    """Whoever started the crawl, told how it goes."""

    progress: Callable[[Status], None]
    notice: Callable[[str], None]


def _mean(shares: list[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return round(sum(known) / len(known), 3) if known else None


def _progress(tally: Tally) -> int:
    return tally.pages + tally.revisited(Revisit.SAME, Revisit.NEW)


class Coordinator:
    """It keeps nothing that matters only in memory: a new one learns it all from the folder and the reports."""

    def __init__(self, folder: CrawlFolder, job: Job, workers: int, watcher: Watcher) -> None:
        self.folder, self.job, self.workers, self._watcher = folder, job, workers, watcher
        self.logs = Logs(folder.path)
        self._use_spec(folder.spec_count)
        with CrawlReader(folder) as reader:
            self._tallies = [shard.tally_with_fates() for shard in reader.shards]
            self._adopted = [url for shard in reader.shards for url in shard.get("adopted", list[str], [])]
        self._at_start = add_up(self._tallies)
        self._bank = PermitBank([tally.pages for tally in self._tallies])
        self._reports: dict[int, Report] = {}
        self._breaker, self._handlers_failed = Breaker(), 0
        self.timeline = Timeline.read(folder)
        self._paused = self._has_advised = False
        self.interrupted = False  # a signal handler may set it
        self._ticked_at = self._status_at = time.monotonic()
        self._seconds = 0.0  # of crawling: the clock stands in a pause, and before the start date
        self._status = Status(state="running", started_at=time.time(), workers=workers, round=folder.round)
        self._status.cluster = job.cluster
        self.logs.write("info", f"Run started with {workers} worker(s) under spec {self._spec.id}")

    def _use_spec(self, number: int) -> None:
        self._spec_number, self._spec = number, self.folder.spec(number)

    @property
    def stopping(self) -> bool:
        return self._status.stop_reason is not None

    @property
    def failed(self) -> bool:
        return self._status.error is not None

    @property
    def pages(self) -> int:
        return sum(tally.pages for tally in self._tallies)

    def stop(self, reason: str, state: str = "finished", error: str | None = None) -> None:
        if not self.stopping or (error and not self.failed):
            self._status.stop_reason, self._final_state, self._status.error = reason, state, error

    def notice(self, text: str) -> None:
        self.logs.write("info", text)
        self._watcher.notice(text)

    def exchange(self, report: Report) -> Orders:
        self._reports[report.shard], self._tallies[report.shard] = report, report.tally
        self._status.latest = report.latest or self._status.latest
        for event in report.events:
            self.log(event, report.shard)
        self._adopt(report.adopted)
        self._check_for_the_end()
        reports = self._reports.values()
        return Orders(
            spec=self._spec_number,
            spec_json=self._spec.to_json() if report.spec != self._spec_number else None,
            adopted=self._adopted[report.adoptions :],
            permits=self._bank.grant(report, self._spec.crawl_settings.max_pages),
            mail={other.shard: other.sent[report.shard] for other in reports if report.shard in other.sent},
            best=max(other.best for other in reports),
            bests=[max(each) for each in zip_longest(*(other.bests for other in reports), fillvalue=0.0)],
            paused=self._paused or self.before_start,
            stop=self.stopping,
        )

    def forget(self, shard: int) -> None:
        """The shard has died. Its permits stay held until it is back and says how many pages it kept."""
        self._reports.pop(shard, None)

    def log(self, event: Event, shard: int) -> None:
        if event.level == "notice" or (event.level == "advice" and not self._has_advised):
            self._has_advised |= event.level == "advice"
            return self.notice(event.text)
        if event.level in ("handler", "broken"):
            return self._handler_failed(event)
        self.logs.write(event.level, event.text)
        if event.level == "critical":
            self._status.unexpected_errors += 1
            elsewhere = sum(tally.pages for other, tally in enumerate(self._tallies) if other != shard)
            if self._breaker.trips_on(event, elsewhere):
                log = self.folder.path / "critical.log"
                self.stop("errors", "failed", f"Stopped after {LIMIT} unexpected errors in a row; see {log}.")
        return None

    def _handler_failed(self, event: Event) -> None:
        self.logs.write("critical", event.text)
        if event.level == "broken":
            self.stop("errors", "failed", f"{event.text}. The tracebacks are in {self.folder.path / 'critical.log'}.")
        elif (handlers := self._handlers_failed + 1) <= _FAILURES_SHOWN:
            self._handlers_failed = handlers
            self._watcher.notice(event.text.partition("\n")[0])

    def _adopt(self, moves: list[str]) -> None:
        known = set(self._adopted) if moves else set()
        for move in moves:
            if move not in known:
                self._adopted.append(move)
                text = f"A seed redirects to {move.partition(' ')[0]}, which is now in scope."
                self.log(Event("notice" if len(self._adopted) <= _ADOPTIONS_SHOWN else "info", text, 0, 0), 0)

    @property
    def before_start(self) -> bool:
        return not self.job.ignore_dates and time.time() < (self._spec.starts_at or 0)

    def _check_for_the_end(self) -> None:
        """An idle shard is woken only by mail, a spec, an adoption or a permit, so none of those may be under way."""
        reports = list(self._reports.values())
        current = (self._spec_number, len(self._adopted))
        if len(reports) < len(self._tallies) or any(not r.idle or (r.spec, r.adoptions) != current for r in reports):
            return
        if any(self._reports[to].received.get(r.shard, 0) < last for r in reports for to, last in r.sent.items()):
            return
        total, limit = add_up(self._tallies), self._spec.crawl_settings.max_pages
        queued, is_due = total.waiting, total.revisited(Revisit.DUE)
        expects_more = any(report.expects_more for report in reports)
        is_full = limit is not None and total.pages >= limit
        if is_full and not is_due:  # without a permit, no shard finds out that its queue is empty
            self.stop("max_pages" if queued or expects_more else "complete")
        elif is_full or not (expects_more or any(report.has_queue for report in reports)):
            is_spent = not is_due and any(tally.budget == 0 for tally in self._tallies)
            unasked = "offline" if self.job.scrape and self.job.scrape.offline else "hosts_unavailable"
            self.stop("complete" if not queued else "budget" if is_spent else unasked)

    def tick(self) -> None:
        """Call often: obeys commands and limits, and tells the folder and the watcher how things stand."""
        if self.interrupted and not self.stopping:
            self.notice("Stopping once the requests in flight have ended. Press Ctrl-C again to force it.")
            self.stop("interrupted", "interrupted")
        self._keep_time()
        for command in self.folder.take_commands():
            self._obey(command)
        settings, total = self._spec.crawl_settings, add_up(self._tallies)
        limits = {
            "max_time": (self._seconds, settings.max_time),
            "max_total_bytes": (total.bytes, settings.max_total_bytes),
            "max_known_urls": (sum(total.outcomes.values()), settings.max_known_urls),
            "end_date": (time.time(), None if self.job.ignore_dates else self._spec.ends_at),
        }
        for reason, (reached, limit) in limits.items():
            if limit is not None and reached >= limit:
                self.stop(reason)
        self._status.state = "paused" if self._paused else "waiting" if self.before_start else "running"
        self._watcher.progress(self._measured())
        if time.monotonic() >= self._status_at:
            self._status_at = time.monotonic() + _STATUS_EVERY
            self.folder.show_json(STATUS_FILE, self._status.to_dict())
            self.timeline.record(self.folder, self._status)

    def _keep_time(self) -> None:
        before, self._ticked_at = self._ticked_at, time.monotonic()
        if not (self._paused or self.before_start):
            self._seconds += self._ticked_at - before

    def _obey(self, command: dict[str, Any]) -> None:
        self._status_at = 0.0
        match command.get("command"):
            case "pause" | "resume" as name:
                self._paused = name == "pause"
                self._status.paused_at = (self._status.paused_at or time.time()) if self._paused else None
                self.notice("Paused." if self._paused else "Resumed.")
            case "stop":
                self.stop("stopped", "interrupted")
            case "steer":
                spec = next_version(self.folder.specs[: self._spec_number], CrawlSpec.from_json(command["spec"]))
                if spec is not self._spec:
                    self._use_spec(self.folder.add_spec(spec))
                    self.notice(f"Steered to spec {spec.id}.")

    def _measured(self) -> Status:
        status, total = self._status, add_up(self._tallies)
        reports, settings = self._reports.values(), self._spec.crawl_settings
        status.count(total)
        status.spec, status.max_pages = self._spec.id, settings.max_pages
        seconds = max(self._seconds, 1e-3)
        status.seconds = round(seconds, 2)
        status.pages_per_second = round((_progress(total) - _progress(self._at_start)) / seconds, 2)
        status.bytes_per_second = round((total.bytes - self._at_start.bytes) / seconds)
        times = [report.times for report in reports]
        status.times = total_times(times)
        status.bottleneck, status.advice = diagnose(times, settings, self.job, self.workers) or (None, None)
        status.waits_for = longest_wait(times) if status.bottleneck == "politeness" else None
        status.holds = [hold for report in reports for hold in report.holds][:MOST_HOLDS]
        status.harvest = _mean([report.harvest for report in reports])
        subjects = dict.fromkeys(subject for report in reports for subject in report.harvests)
        status.harvests = {each: _mean([report.harvests.get(each) for report in reports]) or 0.0 for each in subjects}
        return status

    def finish(self) -> Status:
        """Call once every shard has stopped."""
        self._keep_time()
        self._status.state, self._status.paused_at = self._final_state, None
        status = self._measured()
        status.holds = [hold for hold in status.holds if hold.next_try is None]
        self.logs.write("info", f"Run ended ({status.stop_reason}) with {status.pages} pages. {status.error or ''}")
        self.logs.close()
        self._watcher.progress(status)
        return status
