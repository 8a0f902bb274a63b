"""A crawl's status in words."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import islice

from gossamer import Status
from gossamer.api.results import is_live
from gossamer.cli.output import say
from gossamer.output.escaping import terminal_text
from gossamer.output.wording import counted

_STOP_REASONS = {
    "complete": "nothing is left to fetch",
    "max_pages": "reached --max-pages",
    "max_time": "reached --max-time",
    "max_total_bytes": "reached --max-total-bytes",
    "max_known_urls": "reached --max-known-urls",
    "end_date": "the campaign's end date has passed",
    "hosts_unavailable": "the hosts with URLs still queued are not answering, or asked to be left alone",
    "interrupted": "by a signal",
    "stopped": "on request",
    "killed": "the crawler was killed",
    "imported": "made from another tool's archive",
    "repaired": "verify --repair queued what was damaged",
    "seeds_failed": "every seed failed",
}
_SEEDS_SHOWN = 10
_PHASES = {"dns": "DNS", "politeness": "waiting on politeness"}


def status_lines(status: Status) -> Iterator[str]:
    reason = _STOP_REASONS.get(status.stop_reason or "", status.error)
    yield status.state.capitalize() + (f": {terminal_text(reason)}" if reason else "")
    yield f"  Pages       {status.pages:,} ({status.bytes / 1e6:,.1f} MB downloaded)"
    yield "  Outcomes    " + (", ".join(f"{count:,} {name}" for name, count in status.outcomes.items()) or "none yet")
    if status.bytes_per_second or is_live(status):  # a run that fetched nothing has no speed to explain
        if status.seconds:
            speed = f"{status.pages_per_second:,.1f} pages/s, {status.bytes_per_second / 1e6:,.2f} MB/s"
            yield f"  Speed       {speed} over {status.seconds:,.1f} s with {counted(status.workers, 'worker')}"
        if status.times:
            spent = ", ".join(f"{_PHASES.get(name, name)} {seconds:,.1f} s" for name, seconds in status.times.items())
            yield f"  Time        {spent}"
        if status.bottleneck:
            yield f"  Bottleneck  {status.bottleneck.replace('cpu', 'CPU')}: {status.advice}"
    if status.harvest is not None:
        yield f"  Harvest     {status.harvest:.0%} of the latest pages were on target"


def say_failed_seeds(failures: Mapping[str, object]) -> None:
    for url, failure in islice(failures.items(), _SEEDS_SHOWN):
        say(terminal_text(f"Seed {url} failed: {failure}"))


def hints(status: Status, folder: str) -> Iterator[str]:
    """What to do next, given what happened."""
    folder = shlex.quote(folder)
    if status.unexpected_errors:
        yield f"See {folder}/critical.log for {counted(status.unexpected_errors, 'unexpected error')}."
    if traps := status.outcomes.get("trap"):
        yield f"{counted(traps, 'URL')} cut as traps: `gossamer audit {folder} --kind trap`. --not-trap undoes a cut."
    if status.empty_shells:
        yield f"{counted(status.empty_shells, 'page')} had no content without scripts. --render auto would run them."
    if status.outcomes.get("http_error") and status.pages:
        yield f"Not every http_error is a broken link: `gossamer audit {folder} --kind broken` lists those that are."
    if status.outcomes.get("network_error") and status.pages:
        yield f"Some requests failed. `gossamer resume {folder} --retry-failed` tries them again."
    if status.outcomes.get("refused"):
        yield "Some URLs lead to private addresses and were refused. --allow-private would fetch them."
    if status.queued and not is_live(status):
        limit = (status.stop_reason or "").replace("_", "-")
        raised = f" --{limit} N" if limit.startswith("max-") and limit != "max-time" else ""
        yield f"{counted(status.queued, 'URL')} still queued. To continue: gossamer resume {folder}{raised}"
    if status.pages and status.state == "finished":
        yield f"Next: `gossamer pages {folder}`, or audit, rank, graph, corpus, search, report or export."
