"""Names what limited a run, and the option that would relieve it."""

import os
from collections.abc import Sequence

from gossamer.crawler.protocol import Job, Times
from gossamer.spec.settings import CrawlSettings

_BUSY = 0.7
_WAITS = {
    "delay": "on a site of your own, lower --delay, now {:g} s",
    "crawl_delay": "robots.txt asks for the wait, by Crawl-delay; see `gossamer hosts`",
    "retry_after": "the hosts asked for the wait, by Retry-After; see `gossamer hosts`",
    "errors": "hosts were given a rest after errors or walls; see `gossamer hosts`",
    "slow_answers": "gossamer's slow-answer rule rested hosts that had become slow; --no-adaptive-delay turns it off",
}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def total_times(shards: Sequence[Times]) -> dict[str, float]:
    phases = ["dns", "connecting", "download", "parsing", "storage", "politeness"]
    phases += [phase for phase in ("rendering", "documents") if any(getattr(times, phase) for times in shards)]
    return {phase: round(sum(getattr(times, phase) for times in shards), 3) for phase in phases}


def _busiest(shards: Sequence[Times]) -> Times:
    """The shard that had work for longest, since the others ended up waiting for it."""
    return max(shards, key=lambda times: times.active, default=Times())


def longest_wait(shards: Sequence[Times]) -> str:
    waits = _busiest(shards).waits
    return max(waits, key=waits.__getitem__, default="delay")


def diagnose(shards: Sequence[Times], settings: CrawlSettings, job: Job, workers: int) -> tuple[str, str] | None:
    times = _busiest(shards)
    if times.active <= 0 or not any(shard.download for shard in shards):
        return None
    if times.rendering > 0.5 * times.active:
        if settings.render == "always" and not settings.screenshots:
            return "rendering", "--render auto runs only the pages that need it"
        return "rendering", "on a site of your own, lower --delay and raise --per-host; a worker runs two pages at once"
    if times.documents > 0.5 * times.active:
        return "cpu", "reading documents, one at a time in each shard; --exclude spares those that you do not need"
    if times.disk > 0.4 * times.active:
        return "disk", "put the folder (-o) on a faster disk"
    if times.cpu > _BUSY * times.active:
        if len(shards) == 1:
            return "cpu", "one site is crawled by one core; --workers helps when there are several"
        if workers < min(len(shards), usable_cores()):
            return "cpu", f"raise --workers, now {workers}"
        return "cpu", "add cores and --workers, or use --cluster"
    if times.saturated > 0.5 * times.active:
        return "network", f"raise --concurrency, now {job.concurrency * len(shards)}"
    # The slow-answer rule rests for as long as the answers take, so it never has more than half of one request's time.
    if times.politeness > 0.5 * times.active or times.waits.get("slow_answers", 0.0) > 0.2 * times.active:
        return "politeness", _WAITS[longest_wait(shards)].format(settings.delay)
    return "network", f"on a site of your own, raise --per-host, now {settings.per_host}"
