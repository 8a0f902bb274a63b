"""A row for each host that had a URL queued."""

from collections.abc import Iterator
from typing import Any

from gossamer.reasons import Reason
from gossamer.store.reader import CrawlReader, ShardReader
from gossamer.store.rows import HostRow
from gossamer.web.robots import RobotsRules

HOST_FIELDS = ("host", "pages", "queued", "errors", "delay", "robots", "state", "note")


def host_rows(reader: CrawlReader) -> Iterator[dict[str, Any]]:
    return (host_row(shard, host) for shard in reader.shards for host in shard.hosts())


def host_row(shard: ShardReader, host: HostRow) -> dict[str, Any]:
    queued = shard.queue_length(host.id)
    robots, problem = _robots_verdict(shard, host.name)
    return {
        "host": host.name,
        "pages": host.pages,
        "queued": queued,
        "errors": host.errors,
        "delay": round(host.delay, 3),
        "robots": robots,
        "state": "set aside" if host.aside else "queued" if queued else "failed" if problem else "done",
        "note": str(note) if (note := host.note or problem) else None,
    }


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
