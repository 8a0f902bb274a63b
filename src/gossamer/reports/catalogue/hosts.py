"""Each host's pages, queue, errors, delay and robots.txt."""

from collections.abc import Iterator

from gossamer.crawler.causes import cause_of
from gossamer.errors import UsageError
from gossamer.reasons import Reason, load
from gossamer.reports.base import Listing, Report, Row, Section, Window, as_rows, option
from gossamer.store.browsing import busiest_hosts
from gossamer.store.reader import ShardReader
from gossamer.store.rows import FAILURES, Found, HostRow, Outcome
from gossamer.web.robots import RobotsRules
from gossamer.web.urls import InvalidUrl, host_of, seed_url

_SOME_URLS = """
    SELECT found, outcome, reason FROM urls
    WHERE (url >= ? AND url < ? OR url >= ? AND url < ?) AND +host = ? ORDER BY outcome != 'fetched', id LIMIT 100"""


class Hosts(Report):
    """List each host's pages, queue, errors, delay and robots.txt verdict."""

    columns, route = ("host", "pages", "queued", "errors", "delay", "robots", "state", "note"), None
    partial_as = "count of pages"
    downloads = (Section("Sites", "Each host's pages, errors, delay and robots.txt.", as_rows("hosts")),)

    def rows(self) -> Iterator[Row]:
        return (_row(shard, host) for shard in self.reader.shards for host in shard.hosts())


class BusiestHosts(Listing):
    """Each host's pages, queue, errors, delay and state; most pages first."""

    q: str = option("", "A part of its name.")
    causes: bool = option(False, "Add the cause of each note.", served=False)

    route = "hosts"

    def window(self, offset: int, limit: int) -> Window:
        found, total = busiest_hosts(self.reader, self.q.strip().lower(), offset, limit)
        return Window([_row(shard, host, self.causes) for shard, host in found], offset, limit, total)


def host_filter(host: str | None) -> str:
    """A host as it is stored, from a name or a URL. Empty for any host."""
    try:
        return host_of(seed_url(host)) if host else ""
    except InvalidUrl:
        raise UsageError(f"{host!r} is not a host. Give a name such as example.org or example.org:8080.") from None


def _row(shard: ShardReader, host: HostRow, with_cause: bool = False) -> Row:
    queued = shard.requests_waiting(host.id)
    robots, problem = _robots_verdict(shard, host.name)
    state, note = _state(shard, host, queued, problem)
    return {
        "host": host.name,
        "pages": host.pages,
        "queued": queued,
        "errors": host.errors,
        "delay": round(host.delay, 3),
        "robots": robots,
        "state": state,
        "note": str(note) if note else None,
        **({"cause": cause_of(note) if note else None} if with_cause else {}),
    }


def _state(shard: ShardReader, host: HostRow, queued: int, problem: Reason | None) -> tuple[str, Reason | None]:
    """A host from which nothing could be had is not done."""
    if queued:
        return "set aside" if host.aside else "queued", host.note or problem
    edges = [f"{scheme}://{host.name}{edge}" for scheme in ("http", "https") for edge in "/0"]
    urls = [] if host.pages else shard.db.execute(_SOME_URLS, (*edges, host.id)).fetchall()
    wanted = [(outcome, reason) for found, outcome, reason in urls if found & ~Found.ON_THE_OFF_CHANCE]
    if not wanted and any(not found for found, _, _ in urls):
        return "dropped", None
    if host.aside or problem:
        return "set aside" if host.aside else "failed", host.note or problem
    asked = [(outcome, reason) for outcome, reason in wanted if outcome in (*FAILURES, Outcome.FETCHED)]
    if asked and all(outcome in FAILURES for outcome, _ in asked):
        outcome, reason = asked[0]
        return "blocked" if outcome == Outcome.BLOCKED else "failed", reason and load(reason, outcome)
    return "done", host.note


def _robots_verdict(shard: ShardReader, name: str) -> tuple[str, Reason | None]:
    settings = shard.folder.spec().crawl_settings
    known = [row for scheme in ("https", "http") if (row := shard.robots(f"{scheme}://{name}"))]
    row = min(known, key=lambda row: bool(row.outcome), default=None)
    if settings.ignore_robots or row is None:
        return "ignored" if settings.ignore_robots else "not asked yet", row.reason if row else None
    if row.outcome:
        return "unavailable", row.reason
    if not row.body:
        return "none", None
    rules = RobotsRules(row.body, settings.user_agent or "gossamer", f"{row.origin}/robots.txt")
    return "allows" if rules.allows(f"{row.origin}/") else "disallows", None
