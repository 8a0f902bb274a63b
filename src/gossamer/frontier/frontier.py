"""Hands out requests politely, and takes back how they went."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from gossamer.frontier.calls import CallQueue
from gossamer.frontier.hosts import Host, HostBoard
from gossamer.frontier.lists_first import NavigationFirst
from gossamer.frontier.origins import Origin, Origins
from gossamer.frontier.ranking import NON_PAGE_PRIORITY, WAITING, BreadthFirst, Ranker
from gossamer.frontier.retries import LONGEST_CRAWL_DELAY, OUTAGE, WALLED, WALLS_IN_A_ROW, Policy, RetryableFailure
from gossamer.frontier.revisits import Revisits
from gossamer.frontier.rules import Rules, Verdict
from gossamer.frontier.scope import Scope
from gossamer.frontier.url_table import UrlTable
from gossamer.frontier.views.comparing import Comparer
from gossamer.frontier.views.copies import Copies
from gossamer.frontier.views.evidence import ShapeTable
from gossamer.frontier.views.watch import Turn, ViewWatch
from gossamer.reasons import Reason, Why
from gossamer.spec.model import CrawlSpec
from gossamer.store.calls import CallRow
from gossamer.store.rows import Found, Message, Outcome, Purpose, Revisit, RobotsRow, Scraped, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.urls import origin_of

_STEPS_PER_TAKE = 500  # so that clearing a huge blocked queue does not hold up the event loop
_FAILURES_TO_DOUBT = 3
_MOST_VOUCHERS = 10  # after so many, the host is known to have broken pages


@dataclass(slots=True)
class Ticket:
    """The right to make one request. Every ticket goes back through `Frontier.release`."""

    host: Host
    row: UrlRow
    issued_at: float
    robots_first: bool  # the request is for the origin's robots.txt, and the URL stays queued
    is_revisit: bool = False  # a refresh asks again, and the row holds an earlier round's answer
    is_alone: bool = False  # nothing else starts on its host meanwhile
    sent_at: float | None = None  # when its last request left
    calls: Sequence[CallRow] = ()  # a scraper's, which wait for the answer
    has_freed_host: bool = False

    @property
    def may_be_page(self) -> bool:
        return not (self.robots_first or self.is_revisit) and bool(self.row.purpose & Purpose.PAGE)


class Frontier:
    """A URL stays `queued` on disk while in flight, so a kill loses nothing; `Host.flying` stops a second ticket.

    `now` is a monotonic time. Wall-clock time is derived from it, so a jump of the clock changes no wait.
    """

    def __init__(self, store: ShardWriter, run: str, now: float, wall: float, host_capacity: int = 2000) -> None:
        self._store, self._clock_offset = store, wall - now
        self.hosts = HostBoard(store, run, host_capacity, now, wall)
        self.origins = Origins(store)
        self.url_table = UrlTable(store, self.hosts)
        self.revisits = Revisits(store, self.hosts)
        shapes, comparer = ShapeTable(store), Comparer(store)
        self.views = ViewWatch(store, self.url_table, shapes, comparer)
        self.copies = Copies(store, self.url_table, shapes, comparer)
        self.calls: CallQueue | None = None  # in a scraper's run
        self._is_offline = False

    def scrape(self, generation: int, code: str, *, offline: bool) -> CallQueue:
        """From now on, fetch only what the calls of this generation wait for."""
        if not (known := self._store.tally.scraped) or known.generation != generation:
            self._store.tally.scraped = Scraped(generation, code)
        self.calls, self._is_offline = CallQueue(self._store, self.url_table), offline
        return self.calls

    def configure(
        self, spec: CrawlSpec, number: int, user_agent: str, adopted: list[str], ranker: Ranker | None = None
    ) -> None:
        folder, self.settings = self._store.folder, spec.crawl_settings
        scope = Scope(spec, [*adopted, *self.url_table.adopted], folder.layout.domain_of, folder.manifest.part)
        unfocused = NavigationFirst() if self.settings.navigation_first else BreadthFirst()
        rules = Rules(self.settings, scope, follows_all=folder.manifest.follows_all or folder.manifest.scraper)
        self.url_table.configure(rules, number, ranker or unfocused)
        self.hosts.configure(self.settings)
        self.origins.configure(user_agent)

    def receive(self, message: Message) -> None:
        self.url_table.receive(message)
        if message.call and self.calls:
            self.calls.receive(message.url, message.call)

    def take(self, now: float, floor: float = 0.0) -> Ticket | None:
        """The best request that may start now, unless its priority is below `floor`."""
        hosts = self.hosts
        for _ in range(_STEPS_PER_TAKE):
            host = hosts.best(now)
            if host is None or (host.row.waiting or 0.0) < floor:
                return None
            queue = self.revisits.queue_head(host.row.id, len(host.flying) + 2)
            head = [entry for entry in queue if entry[0] not in host.flying]
            ticket = None
            if not head:
                host.held = bool(host.flying)
                host.row.waiting = host.row.waiting if host.flying else None
            elif head[0][1] < (host.row.waiting or 0.0):
                host.row.waiting = head[0][1]
            else:
                ticket = self._consider(host, self._store.url(head[0][0]), now)
            hosts.schedule(host)
            if ticket:
                return ticket
        return None

    def _consider(self, host: Host, row: UrlRow, now: float) -> Ticket | None:
        """Issue a ticket for the head of a queue, or settle it without a request, or hold the host."""
        settings, url_table, is_revisit = self.settings, self.url_table, self.revisits.is_due(row)
        if not (self._admits_again(row) if is_revisit else self._admits(host, row)):
            return None
        calls = self.calls.table.of(row.id) if self.calls else ()
        if self.calls and not calls:
            url_table.settle(row, Outcome.SKIPPED, Why.NOT_REQUESTED())
            return None
        origin = self.origins.fresh(origin_of(row.url), now + self._clock_offset)
        verdict: Verdict | None = None
        if origin and settings.ignore_robots:
            verdict = origin.failure if origin.failure and origin.failure.outcome != Outcome.BLOCKED else None
        elif origin:
            verdict = origin.verdict(row.url)
            if not verdict and (not self._obey_crawl_delay(host, origin) or host.pace.next_at > now):
                return None
        if verdict:
            self.settle(row, *verdict)
            return None
        if self._is_offline:
            self.hosts.set_aside(host, Why.OFFLINE())
            return None
        robots_first = origin is None and not settings.ignore_robots
        if url_table.rules.skips_views and not (robots_first or is_revisit or self._is_due(host, row)):
            return None
        # A list's dates choose what the rest of a budget is spent on.
        is_alone = robots_first or bool(is_revisit and self.revisits.has_budget and row.purpose & Purpose.LIST)
        is_alone = is_alone or (url_table.ranker.is_searching and row.priority < 1 and not is_revisit)
        ticket = Ticket(host, row, now, robots_first, is_revisit, is_alone, calls=calls)
        if not robots_first:
            self.revisits.spend()
        host.pace.start(now)
        host.flying.add(row.id)
        host.unsent = row.id if host.pace.delay and host.pace.parallel > 1 else None
        host.pages_flying += ticket.may_be_page
        host.held = host.alone = is_alone
        return ticket

    def _admits(self, host: Host, row: UrlRow) -> bool:
        limit, url_table = self.settings.max_pages_per_host, self.url_table
        is_counted = limit and not row.capture and row.priority < NON_PAGE_PRIORITY
        if limit and is_counted and host.row.pages + host.pages_flying >= limit:
            if host.pages_flying:
                host.held = True
            else:
                url_table.settle(row, Outcome.SKIPPED, Why.MAX_PAGES_PER_HOST(limit))
        elif url_table.rules.may_be_trap(row) and (trap := host.traps.verdict(row.url)):
            url_table.settle(row, Outcome.TRAP, Why.TRAP(trap))
        elif not self.revisits.can_afford(is_revisit=False):
            self.hosts.set_aside(host, Why.BUDGET())
        else:
            return True
        return False

    def _admits_again(self, row: UrlRow) -> bool:
        if row.outcome == Outcome.QUEUED:  # more is wanted of it than its answer gave
            self.revisits.withdraw(row)
        elif isinstance(verdict := self.url_table.rules.judge(row), Verdict):
            self.settle(row, *verdict)
        elif not self.revisits.can_afford(is_revisit=True):
            self.revisits.withdraw(row, Revisit.DEFERRED)
        else:
            return True
        return False

    def settle(self, row: UrlRow, outcome: str, reason: Reason | None) -> None:
        """For a URL that got no response."""
        if not self.revisits.is_due(row):
            self.url_table.settle(row, outcome, reason)
        elif (outcome, reason) == (row.outcome, row.reason):
            self.revisits.confirm(row, None)
        elif self.revisits.takes(row, outcome, reason):
            self.url_table.drop_capture(row)
            self.url_table.settle(row, outcome, reason)

    def _is_due(self, host: Host, row: UrlRow) -> bool:
        """Content goes first: what may be a view waits behind it, and what has proved to be one is skipped."""
        if host.flying and self.copies.is_on_trial(row):  # one at a time, so that no budget goes on the trial
            host.held = True
            return False
        turn = self.copies.verdict(row) or self.views.turn_of(row, has_waited=row.priority < WAITING)
        if isinstance(turn, Reason):
            self.url_table.settle(row, Outcome.SKIPPED, turn)
        elif turn is Turn.LATER:
            self._store.set_priorities(row.spec, [(0.9 * WAITING * min(row.priority, 1.0), row.id)])
        return turn is Turn.NOW

    def _obey_crawl_delay(self, host: Host, origin: Origin | None) -> bool:
        """Whether the host can be asked at all."""
        delay = origin.rules.crawl_delay if origin and origin.rules else None
        if delay and delay > LONGEST_CRAWL_DELAY:
            self.hosts.set_aside(host, Why.CRAWL_DELAY(f"{delay:g}"))
            return False
        host.pace.crawl_delay = delay or 0.0
        self.hosts.rest_after_restart(host, host.pace.crawl_delay)
        return True

    def row_of(self, ticket: Ticket) -> UrlRow:
        """As it is now: the URL may have been found again while in flight."""
        return self._store.url(ticket.row.id)

    def sent(self, ticket: Ticket, now: float) -> bool:
        """The request has left, after any wait for DNS or a connection. Says whether that frees its host."""
        host = ticket.host
        if host.unsent != ticket.row.id:
            return False
        host.unsent = None
        host.pace.pause_until(now + host.pace.delay)
        self.hosts.schedule(host)
        return True

    def answered(self, ticket: Ticket, latency: float) -> None:
        """The host answered, and neither with a failure nor with a wall."""
        host = ticket.host
        host.row.answered, host.row.failures = True, 0
        host.is_down = False
        host.failed_urls = host.error_rounds = host.walled_urls = 0
        host.pace.succeeded(latency)
        self.hosts.troubles.answered(host.row.name)

    def walled(self, ticket: Ticket, reason: Reason, urls: int, now: float) -> None:
        """A wall stood in the place of so many more of the host's URLs."""
        host = ticket.host
        host.row.errors += urls
        host.walled_urls += urls
        self.hosts.troubles.failed(host.row.name, reason, now)
        host.pace.slow_down(now, WALLED.slowdown)
        if host.walled_urls >= WALLS_IN_A_ROW:
            self.hosts.set_aside(host, reason)

    def doubts_host(self, ticket: Ticket) -> bool:
        """Whether to ask, before this failure is counted, if a page that worked before still does.

        That is asked early in a run of failures, and before the attempt that would settle a URL as broken.
        """
        host, attempts = ticket.host, ticket.row.attempts
        if host.is_down or not host.row.pages:
            return False
        if not attempts and host.failed_urls + 1 == _FAILURES_TO_DOUBT:
            return True
        return attempts == max(self.settings.retries - 1, 0) and host.vouched < _MOST_VOUCHERS

    @contextmanager
    def checking(self, host: Host) -> Iterator[None]:
        """Start nothing else on the host meanwhile."""
        host.checks += 1
        self.hosts.schedule(host)
        try:
            yield
        finally:
            host.checks -= 1
            self.hosts.schedule(host)

    def may_ask(self, url: str) -> bool:
        """Whether the spec and the robots.txt at hand allow a side request for a page."""
        if isinstance(self.url_table.rules.judge(UrlRow(0, url, Found.LINK, 0)), Verdict):
            return False
        origin = self.origins.known(origin_of(url))
        return self.settings.ignore_robots or bool(origin and not origin.verdict(url))

    def learn_robots(self, ticket: Ticket, now: float, status: int, body: bytes) -> None:
        origin = origin_of(ticket.row.url)
        earlier = self._store.robots(origin)
        self.origins.save(RobotsRow(origin, ticket.host.row.id, now + self._clock_offset, status, body))
        for row in self._store.blocked_on(origin) if earlier and earlier.body != body else ():
            if row.reason and row.reason.kind is Why.ROBOTS_RULE:
                self.url_table.requeue(row)
        self._obey_crawl_delay(ticket.host, self.origins.known(origin))

    def failed(self, ticket: Ticket, failure: RetryableFailure, now: float) -> bool:
        """Slow the host down, and arrange a retry if one is due. If none is, the caller settles the URL."""
        host, policy, row = ticket.host, failure.policy, self.row_of(ticket)
        self.hosts.troubles.failed(host.row.name, failure.reason, now, failure.wait)
        if policy.may_be_outage and host.is_down and not ticket.robots_first:
            return self._outage(ticket, row, failure, now)
        self._slow_down(ticket, policy, failure.wait, now)
        host.failed_urls += not row.attempts and not ticket.robots_first
        had_answered = host.row.answered and not ticket.robots_first and self.origins.has_answered(origin_of(row.url))
        was_reachable = failure.local or had_answered
        is_robots_error = ticket.robots_first and policy.may_be_outage  # which fails its origin instead
        if (was_reachable or not policy.blames_host) and not is_robots_error and _has_failed_enough(host, policy):
            self.hosts.set_aside(host, failure.reason)
        if policy.blames_host and was_reachable:
            return True
        if ticket.robots_first or policy.blames_host:
            return self._origin_failed(ticket, failure, now)
        if not policy.retry or row.attempts >= self.settings.retries:
            return False
        row.attempts += 1
        host.pace.pause_until(now + min(0.25 * row.attempts, 5))
        self._retry(ticket, row, failure)
        return True

    def _retry(self, ticket: Ticket, row: UrlRow, failure: RetryableFailure) -> None:
        if ticket.is_revisit:
            self.revisits.retry(row)
        else:
            self.url_table.requeue(row, Why.RETRYING(failure.reason))

    def _slow_down(self, ticket: Ticket, policy: Policy, wait: float, now: float) -> None:
        host = ticket.host
        host.row.errors += 1
        host.pace.asked_to_wait(now + wait)
        # Requests that were in flight together fail together, and a URL's retries say little about its host.
        if policy.slowdown and ticket.issued_at >= host.failed_at and (policy.blames_host or not ticket.row.attempts):
            host.failed_at = now
            host.error_rounds += policy.may_be_outage
            host.row.failures += bool(policy.patience) and not policy.may_be_outage
            host.pace.slow_down(now, policy.slowdown)

    def _outage(self, ticket: Ticket, row: UrlRow, failure: RetryableFailure, now: float) -> bool:
        """The URL keeps its attempts, but goes behind its peers in case it is broken as well."""
        self._slow_down(ticket, OUTAGE, failure.wait, now)
        if _has_failed_enough(ticket.host, OUTAGE):
            self.hosts.set_aside(ticket.host, failure.reason)
        row.attempts = max(row.attempts, min(1, self.settings.retries))
        self._retry(ticket, row, failure)
        return True

    def _origin_failed(self, ticket: Ticket, failure: RetryableFailure, now: float) -> bool:
        """Give up on a whole origin after the usual retries, so that its other URLs cost no request."""
        host, origin = ticket.host, origin_of(ticket.row.url)
        host.origin_failures += 1
        if not failure.policy.retry or host.origin_failures > self.settings.retries:
            outcome, reason = failure.policy.outcome, failure.reason
            if outcome == Outcome.HTTP_ERROR:
                outcome, reason = Outcome.BLOCKED, Why.ROBOTS_UNAVAILABLE(reason)
            failed = RobotsRow(origin, host.row.id, now + self._clock_offset, None, b"", outcome, reason)
            self.origins.save(failed, has_answered=host.row.answered)
            host.origin_failures = host.row.failures = host.error_rounds = 0
            host.pace.forgive(now)
        return True

    def free_host(self, ticket: Ticket) -> None:
        """The host may be asked again, though this answer is still being worked on."""
        self._finish(ticket)
        self.hosts.schedule(ticket.host)

    def _finish(self, ticket: Ticket) -> None:
        if not ticket.has_freed_host:
            ticket.has_freed_host = True
            ticket.host.pace.finish(ticket.sent_at or ticket.issued_at)

    def release(self, ticket: Ticket) -> None:
        host = ticket.host
        self._finish(ticket)
        host.flying.discard(ticket.row.id)
        host.unsent = host.unsent if host.unsent in host.flying else None
        host.pages_flying -= ticket.may_be_page
        host.held = host.alone = host.alone and not ticket.is_alone
        self.hosts.schedule(host)


def _has_failed_enough(host: Host, policy: Policy) -> bool:
    """Failures of requests in flight together count as one. Where they are many URLs, half as many will do."""
    if policy.patience is None:
        return False
    if not policy.may_be_outage:
        return host.row.failures >= policy.patience
    is_widespread = not host.is_down and host.failed_urls >= policy.patience
    return host.error_rounds >= (policy.patience / 2 if is_widespread else policy.patience)
