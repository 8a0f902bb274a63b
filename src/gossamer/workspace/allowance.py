"""Crawling for a caller who chooses what is fetched, while the operator says how much and how politely."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.options import build_spec
from gossamer.workspace.admission import named_hosts
from gossamer.workspace.campaign import ACTIVE_STATES, Campaign
from gossamer.workspace.errors import Conflict
from gossamer.workspace.root import Workspace

# With `max_pages` and `preset`, all that a caller may set. So a new option is the operator's until it is named here.
CHOICES = ("scope", "include", "exclude", "max_depth", "topic", "sitemaps", "documents", "render", "check_external")
_DEFAULT_PAGES = 200
_AT_ONCE = 4


class Allowance:
    """`politeness` holds the operator's options, for every crawl and page that a caller asks for."""

    def __init__(self, workspace: Workspace, most_pages: int, politeness: Mapping[str, Any]) -> None:
        self.workspace, self.most_pages, self.politeness = workspace, most_pages, politeness
        self._settings = build_spec(None, ["example.org"], politeness).crawl_settings
        self.delay, self.default_pages = self._settings.delay, min(_DEFAULT_PAGES, most_pages)
        self._starting = threading.Lock()

    def create(self, name: str | None, seeds: Sequence[str], options: Mapping[str, Any]) -> Campaign:
        spec = self.workspace.spec_from(None, seeds, {"max_pages": self.default_pages, **options, **self.politeness})
        self._check_bounds(spec)
        with self._starting:
            self._check_room(spec)
            return self.workspace.create(name, spec)

    def resume(self, name: str, options: Mapping[str, Any], *, refresh: bool = False) -> Campaign:
        """A crawl that the operator made with more freedom may go on as it is, but not be pointed at more."""
        campaign = self.workspace.campaign(name)
        spec = build_spec(campaign.crawl.spec, (), options)
        if options:
            self._check_bounds(spec)
        with self._starting:
            if campaign.status().state in ACTIVE_STATES:
                raise Conflict(f"{name} is under way already. Wait for it, or stop it first.")
            self._check_room(spec)
            if options:
                campaign.steer(options=options)
            campaign.resume(refresh=refresh)
        return campaign

    def _check_bounds(self, spec: CrawlSpec) -> None:
        asked, allowed = spec.crawl_settings, self._settings
        if not asked.max_pages or asked.max_pages > self.most_pages:
            raise UsageError(f"Give a max_pages of at most {self.most_pages:,}, which is this server's --max-pages.")
        if (
            asked.delay < allowed.delay
            or asked.per_host > allowed.per_host
            or asked.ignore_robots > allowed.ignore_robots
            or asked.adaptive_delay < allowed.adaptive_delay
            or asked.follow_actions
            or asked.hosts
        ):
            raise UsageError("This crawl is less polite than this server's, so its options stay. Start a new one.")

    def _check_room(self, spec: CrawlSpec) -> None:
        """Each crawl keeps its own pace, so two of one site would halve the delay."""
        launched = (each for each in self.workspace.campaigns() if each.job().is_active)
        running = [each for each in launched if each.status().state in ("starting", "running")]
        for other in running:
            if shared := named_hosts(spec).keys() & named_hosts(other.crawl.spec).keys():
                raise Conflict(f"{min(shared)} is being crawled as {other.name}. Use that, wait for it, or stop it.")
        if len(running) >= _AT_ONCE:
            names = ", ".join(each.name for each in running)
            raise Conflict(f"{len(running)} crawls are running: {names}. Wait for one, or stop one.")
