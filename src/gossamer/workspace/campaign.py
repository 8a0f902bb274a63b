"""One crawl of a workspace, and the controls for it."""

import copy
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import gossamer
from gossamer.api.spec_checks import check_spec
from gossamer.crawler.status import LIVE_STATES, Status, is_steered
from gossamer.crawler.timeline import Sample, Timeline
from gossamer.offline.analyser import Analyser
from gossamer.spec.model import CrawlSpec
from gossamer.spec.moments import in_words
from gossamer.store.folder import STATUS_FILE, CrawlFolder, is_shared
from gossamer.workspace.admission import admitted, named_hosts
from gossamer.workspace.credentials import Credentials, held_for, logs_in, typed_sources
from gossamer.workspace.errors import Conflict, CredentialsNeeded, NotFound
from gossamer.workspace.jobs import BackgroundJob, wait_until

__all__ = ["ACTIVE_STATES", "Campaign", "Sample", "check_runnable"]

STARTING = "starting"
ACTIVE_STATES = (STARTING, *LIVE_STATES)
_PATIENCE = 20.0


class Campaign:
    def __init__(self, name: str, location: str, jobs: Path, *, public_only: bool) -> None:
        self.name, self.location, self.public_only = name, location, public_only
        self.crawl = gossamer.open(location)
        self.on_cluster = is_shared(location)
        self.round: int | None = None  # if it stands for one that is over
        self._jobs = jobs
        self._seen = Timeline()

    def in_round(self, number: int | None) -> "Campaign":
        """For reading: the crawl as that round left it."""
        if number is None or number == (latest := self.crawl._place.spec_folder().round):
            return self
        if number > latest:
            raise NotFound(f"{self.name} has no round {number}. Its latest is round {latest}.")
        earlier = copy.copy(self)
        earlier.crawl, earlier.round = gossamer.open(self.location, round=number), number
        earlier._jobs = self._jobs / f"round-{number}"
        return earlier

    def job(self, name: str = "crawl") -> BackgroundJob:
        return BackgroundJob(self._jobs / name)

    def reading(self) -> AbstractContextManager[Analyser]:
        """A snapshot that computes nothing."""
        return self.crawl._analysing(refresh=False)

    def status(self) -> Status:
        """The crawl's own, unless a crawler was launched that has yet to report, or never got that far."""
        job = self.job()
        active, record, status = job.is_active, job.record, self.crawl.status()
        if record.launched_at > (status.started_at or 0):
            if active:
                status.state, status.stop_reason, status.error = STARTING, None, None
            elif record.error:
                status.state, status.stop_reason, status.error = "failed", "error", record.error
        return status

    def is_steered(self, status: Status) -> bool:
        """Whether the spec has changed since a run ended, so that how it ended may no longer hold."""
        if self.on_cluster or status.stop_reason in (None, "error"):
            return False
        return is_steered(folder := CrawlFolder(self.location), folder.read_json(STATUS_FILE).get("spec", ""))

    @property
    def previous(self) -> str | None:
        """The location of the crawl that this one is a recrawl of."""
        previous = not self.on_cluster and CrawlFolder(self.location).manifest.previous
        return os.path.normpath(Path(self.location, previous)) if previous else None

    def timeline(self, status: Status) -> list[Sample]:
        """A cluster's crawl keeps no timeline, so it has what this server has seen of it."""
        if not self.on_cluster:
            return Timeline.read(CrawlFolder(self.location)).samples
        if self._seen.samples and status.seconds < self._seen.samples[-1].seconds:
            self._seen = Timeline()
        self._seen.add(status)
        return self._seen.samples

    def pause(self) -> None:
        self._wait_while(STARTING)
        if not self.crawl.pause():
            raise Conflict(f"{self.name} is not running, so there is nothing to pause.")
        self._wait_while("running", "waiting")

    def stop(self) -> None:
        self._wait_while(STARTING)
        if not self.crawl.stop():
            raise Conflict(f"{self.name} is not running, so there is nothing to stop.")
        self._wait_while(*LIVE_STATES)

    def resume(self, *, retry_failed: bool = False, refresh: bool = False) -> None:
        """Lift a pause, start a crawler, or wake one that waits for its next round. `refresh` begins a new round."""
        job = self.job()
        if not wait_until(lambda: not job.is_active or self.status().state in ACTIVE_STATES, _PATIENCE):
            raise Conflict(f"{self.name} is still running the analyses of its last run. Try again later.")
        if self._has_woken(status := self.status(), refresh=refresh, retry_failed=retry_failed):
            return
        if status.items is not None:
            raise Conflict("A scraper is started with `gossamer scrape`, which names the file that has its handlers.")
        if self.on_cluster:
            raise Conflict("A cluster's crawl is started with `gossamer resume --cluster`, which names the scheduler.")
        check_runnable(self.crawl.spec)
        handed = self.handed_to_a_run("refresh" if refresh else "retry" if retry_failed else "resume")
        job.launch("crawl", location=self.location, retry_failed=retry_failed, refresh=refresh, **handed)
        self._wait_while(STARTING)

    def _has_woken(self, status: Status, *, refresh: bool, retry_failed: bool) -> bool:
        """Whether a crawler was there to go on."""
        if status.next_round_at and (refresh or status.state == "waiting"):
            if woken := self.crawl._place.command({"command": "refresh" if refresh or retry_failed else "continue"}):
                wait_until(lambda: self.status().started_at not in (status.started_at, None), _PATIENCE)
            return woken
        if refresh and status.state in ACTIVE_STATES:
            raise Conflict(f"{self.name} is under way. Let it finish, or stop it, before you refresh it.")
        if woken := status.state in LIVE_STATES and self.crawl.unpause():
            self._wait_while("paused")
        return woken

    def keep_fresh(self, every: str | float | None, budget: str | int | None = None) -> None:
        """Set the refresh schedule, and start a crawler to keep it. Without `every`, end the schedule."""
        spec = self.steer(options={"refresh_every": every, "refresh_budget": budget})
        if not spec.crawl_settings.refresh_every:
            wait_until(lambda: not self.status().next_round_at, _PATIENCE)
        elif self.status().state not in ACTIVE_STATES:
            self.resume()

    def steer(
        self, spec: CrawlSpec | None = None, seeds: Sequence[str] = (), options: Mapping[str, Any] | None = None
    ) -> CrawlSpec:
        """Put a new version in force: `spec` or the present one, with these seeds added and these options set."""
        return self.crawl._revise(lambda history: self._checked(history, spec, seeds, options or {}))

    def amend(self, options_for: Callable[[CrawlSpec], Mapping[str, Any]]) -> CrawlSpec:
        """Steer by options that depend on the version in force, which nobody can replace meanwhile."""
        return self.crawl._revise(lambda history: self._checked(history, None, (), options_for(history[-1])))

    def replace_spec(self, edited: str | None, spec: CrawlSpec, typed: Credentials | None = None) -> CrawlSpec:
        """Put `spec` in the place of the version whose identifier is `edited`."""

        def replacement(history: list[CrawlSpec]) -> CrawlSpec:
            if history[-1].id != edited:
                raise Conflict(
                    "Someone made a new version while you were editing. Save again to replace it with yours."
                )
            self.credentials.add(typed or Credentials())
            return self._checked(history, history[-1].revised_as(spec), (), {})

        return self.crawl._revise(replacement)

    def _checked(
        self, history: list[CrawlSpec], spec: CrawlSpec | None, seeds: Sequence[str], options: Mapping[str, Any]
    ) -> CrawlSpec:
        current, folder = history[-1], self.crawl._place.spec_folder()
        revised = admitted(
            history, seeds, spec, options, public_only=self.public_only, folder=folder, credentials=self.credentials
        )
        check_spec(revised)
        self._wait_while(STARTING)
        state, job = self.status().state, self.job()
        guarded = state not in LIVE_STATES or (job.is_active and job.record.arguments.get("public_only"))
        if self.public_only and not guarded and named_hosts(revised).keys() - named_hosts(current).keys():
            raise Conflict("This run was started elsewhere, and may reach private addresses. Stop it to add a site.")
        variables = [{each.token_variable for each in typed_sources(version)} for version in (revised, current)]
        if state in LIVE_STATES and (logs_in(revised) > logs_in(current) or variables[0] - variables[1]):
            raise Conflict("A crawl is given its login and tokens as it starts. Stop it to add one.")
        return revised

    def revive(self) -> None:
        """Start a scheduled campaign's crawler again, if it went down with the machine."""
        job, spec = self.job(), self.crawl.spec
        record = job.record
        is_scheduled = record.launched_at < (spec.starts_at or 0) or spec.crawl_settings.refresh_every
        if is_scheduled and record.task and record.ended_at is None and not job.is_active:
            was_paused = CrawlFolder(self.location).read_json(STATUS_FILE).get("state") == "paused"
            if not was_paused and self.status().state not in LIVE_STATES:
                self.resume()

    @property
    def credentials(self) -> Credentials:
        """After a failed run its login is forgotten, since a second wrong password might lock the account."""
        held = held_for(self.location)
        if held.is_tried and held.login_fields and self.status().state == "failed":
            held.login_fields = {}
        return held

    @property
    def login_page(self) -> str:
        """It is no secret, so the last run's job still names it after the server has restarted."""
        return held_for(self.location).login_page or self.job().record.arguments.get("login") or ""

    def handed_to_a_run(self, action: str) -> dict[str, Any]:
        """The arguments of a crawler's job. `action` is what to do once the credentials that it lacks are typed."""
        spec, held = self.crawl.spec, self.credentials
        if held.lacks_login(spec) or held.lacks_tokens(spec):
            raise CredentialsNeeded(self.name, action)
        login, held.is_tried = held.run_options(spec), True
        secrets = {"login_field": login.get("login_field"), "tokens": dict(held.tokens)}
        return {"public_only": self.public_only, "login": login.get("login"), "secrets": secrets}

    def _wait_while(self, *states: str) -> None:
        wait_until(lambda: self.status().state not in states, _PATIENCE)


def check_runnable(spec: CrawlSpec) -> None:
    if spec.ends_at is not None and spec.ends_at <= time.time():
        raise Conflict(
            f"This campaign ended on {in_words(spec.crawl_end_date)}. Move or remove its end date to run it."
        )
