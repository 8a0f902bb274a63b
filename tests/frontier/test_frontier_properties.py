"""No sequence of events makes the frontier break politeness, lose a URL or hand one out twice."""

import tempfile
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from gossamer.frontier import retries
from gossamer.frontier.frontier import Frontier
from gossamer.reasons import Why
from gossamer.spec.options import build_spec
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import Found, Outcome
from gossamer.store.writer import ShardWriter
from gossamer.web.urls import host_of

DELAY, PER_HOST = 2.0, 2
SPEC = build_spec(None, ["http://h0.test/"], {"scope": "web", "delay": DELAY, "per_host": PER_HOST})
TROUBLES = [retries.UNREACHABLE, retries.BROKEN_OFF, retries.SERVER_ERROR, retries.OVERLOADED, retries.TURNED_AWAY]


class Crawling(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = CrawlFolder(self.scratch.name)
        self.folder.create(SPEC, [0], "")
        self.now, self.runs = 0.0, 0
        self.met, self.done, self.committed = set(), set(), (set(), set())
        self.earliest = {}
        self.open()

    def open(self):
        self.store, self.flying = ShardWriter(self.folder, 0), []
        self.runs += 1
        # Room for two of the five hosts, so that they are evicted and loaded all the time.
        self.frontier = Frontier(self.store, str(self.runs), self.now, 1e9 + self.now, host_capacity=2)
        self.frontier.configure(SPEC, 1, "gossamer", [])
        self.commit()

    @rule(links=st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abcde"), st.integers(0, 3)), max_size=6))
    def discover(self, links):
        for host, name, depth in links:
            self.met.add(self.frontier.url_table.discover(f"http://h{host}.test/{name}", Found.LINK, depth).url)

    @rule(seconds=st.sampled_from([0, 0.5, 2, 7, 40]))
    def take(self, seconds):
        self.now += seconds
        while ticket := self.frontier.take(self.now):
            url, host = ticket.row.url, ticket.host.row.name
            assert url not in self.done
            assert url not in [other.row.url for other in self.flying]
            assert self.now >= self.earliest.get(host, 0) - 1e-6
            self.earliest[host] = self.now + DELAY
            self.flying.append(ticket)
            assert Counter(host_of(other.row.url) for other in self.flying)[host] <= PER_HOST

    @precondition(lambda self: self.flying)
    @rule(which=st.integers(0, 9))
    def send(self, which):
        ticket = self.flying[which % len(self.flying)]
        if self.frontier.sent(ticket, self.now):
            self.earliest[ticket.host.row.name] = max(self.earliest[ticket.host.row.name], self.now + DELAY)

    @precondition(lambda self: self.flying)
    @rule(which=st.integers(0, 9), policy=st.sampled_from([None, None, *TROUBLES]), wait=st.sampled_from([0, 20]))
    def finish(self, which, policy, wait):
        ticket, frontier = self.flying.pop(which % len(self.flying)), self.frontier
        settled = not ticket.robots_first
        if policy:
            settled = not frontier.failed(ticket, retries.RetryableFailure(policy, Why.TIMEOUT(), wait), self.now)
            self.earliest[ticket.host.row.name] = max(self.earliest[ticket.host.row.name], self.now + wait)
        else:
            frontier.answered(ticket, 0.01)
            if ticket.robots_first:
                frontier.learn_robots(ticket, self.now, 404, b"")
        if settled:
            frontier.url_table.settle(self.store.url(ticket.row.id), Outcome.HTTP_ERROR)
            self.done.add(ticket.row.url)
        frontier.release(ticket)

    @rule()
    def commit(self):
        self.frontier.hosts.save()
        self.store.commit()
        self.frontier.hosts.refill(self.now)
        self.committed = (set(self.met), set(self.done))

    @rule()
    def die(self):
        self.store.close()
        self.met, self.done = map(set, self.committed)
        self.earliest = {host: min(moment, self.now + DELAY) for host, moment in self.earliest.items()}
        self.open()

    def teardown(self):
        self.die()
        for _ in range(100):
            if not self.frontier.hosts.has_work:
                break
            self.take(40)
            while self.flying:
                self.finish(0, None, 0)
            self.frontier.hosts.refill(self.now)
        assert not self.frontier.hosts.has_work
        outcomes = {row.url: row.outcome for row in self.store.urls()}
        assert set(outcomes) == self.met
        assert Outcome.QUEUED not in outcomes.values()
        assert +Counter(self.store.tally.outcomes) == Counter(outcomes.values())
        self.store.close()
        self.scratch.cleanup()


TestFrontier = Crawling.TestCase
TestFrontier.settings = settings(max_examples=40, stateful_step_count=60)
