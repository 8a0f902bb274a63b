"""A crawl's status in words."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

import gossamer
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
    "budget": "the round's budget is spent",
    "end_date": "the campaign's end date has passed",
    "hosts_unavailable": "the hosts that are left do not answer, have put up a wall, or asked to be left alone",
    "offline": "the archive lacks some of the requests",
    "interrupted": "by a signal",
    "stopped": "on request",
    "killed": "the crawler was killed",
    "imported": "made from another tool's archive",
    "repaired": "verify --repair queued what was damaged",
    "seeds_failed": "every seed failed",
}
_SEEDS_SHOWN = 10
_AS_ASKED = (
    "out_of_scope",
    "filtered",
    "robots",
    "error",
    "file",
    "unlinked",
    "deferred",
)  # gaps that the line of outcomes tells enough of
_WITH_EXAMPLE = ("sitemap", "other_data", *_AS_ASKED)
_REVISITS = {"due": "still to ask", "same": "as before", "new": "different", "deferred": "beyond the budget"}
_PHASES = {"dns": "DNS", "politeness": "waiting on politeness"}


def status_lines(status: Status) -> Iterator[str]:
    reason = _STOP_REASONS.get(status.stop_reason or "", status.error)
    is_partial = status.stop_reason in ("complete", "hosts_unavailable", "offline") and not status.complete
    reason = "see what is missing below" if is_partial and status.stop_reason == "complete" else reason
    yield ("Incomplete" if is_partial else status.state.capitalize()) + (f": {terminal_text(reason)}" if reason else "")
    yield f"  Pages       {status.pages:,} ({status.bytes / 1e6:,.1f} MB downloaded)"
    if status.items is not None:
        yield f"  Items       {status.items:,}"
    if status.documents:
        yield f"  Documents   {status.documents:,}"
    yield "  Outcomes    " + (", ".join(f"{count:,} {name}" for name, count in status.outcomes.items()) or "none yet")
    if status.round > 1:
        results = ", ".join(f"{count:,} {_REVISITS.get(name, name)}" for name, count in status.revisits.items())
        yield f"  Round {status.round:<6}Of the known URLs: {results or 'none'}"
    if status.next_round_at:
        yield f"  Next round  {datetime.fromtimestamp(status.next_round_at, UTC):%Y-%m-%d %H:%M:%S} UTC"
    if not is_live(status):
        yield from _labelled("Missing", [gap.description for gap in status.gaps if gap.missing])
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
        yield from _labelled("", [f"{share:.0%} on the {subject}" for subject, share in status.harvests.items()])


def _labelled(label: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield f"  {label:<12}{terminal_text(line)}"
        label = ""


def say_failed_seeds(failures: Mapping[str, object]) -> None:
    for url, failure in islice(failures.items(), _SEEDS_SHOWN):
        say(terminal_text(f"Seed {url} failed: {failure}"))


def resume_command(status: Status, folder: str) -> str:
    cluster = f" --cluster {shlex.quote(terminal_text(status.cluster))}" if status.cluster else ""
    return f"gossamer resume {shlex.quote(folder)}{cluster}"


def hints(status: Status, folder: str) -> Iterator[str]:
    """What to do next, given what happened."""
    secrets: tuple[str, ...] = ()
    with suppress(gossamer.GossamerError, OSError):  # the folder may be why the crawl failed
        secrets = () if status.complete else gossamer.open(folder).spec.crawl_settings.secrets
    resume, folder = resume_command(status, folder), shlex.quote(folder)
    if status.unexpected_errors:
        yield f"See {folder}/critical.log for {counted(status.unexpected_errors, 'unexpected error')}."
    if any(gap.kind == "error" for gap in status.gaps) and status.pages and status.items is None:
        yield f"Not every error is a broken link: `gossamer audit {folder} --kind broken` lists those that are."
    as_asked = _AS_ASKED if status.items is None else ("unrequested",)  # a scraper has asked for all that it lacks
    gaps = [] if is_live(status) else [gap for gap in status.gaps if gap.kind not in as_asked]
    for gap in gaps:
        if gap.kind not in ("queued", "due", "unfinished"):
            example = f", such as {gap.example}" if gap.example and (gap.missing or gap.kind in _WITH_EXAMPLE) else ""
            yield terminal_text(f"{gap.description}{example}: {gap.remedy.replace(' DIR', f' {folder}')}.")
    if any(gap.kind in ("queued", "due", "unfinished", "failed", "stale", "cut", "wall") for gap in gaps):
        limit = (status.stop_reason or "").replace("_", "-")
        raised = f" --{limit} N" if limit.startswith("max-") and limit != "max-time" else ""
        queued = f"{counted(status.queued, 'URL')} still queued. " if status.queued else ""
        again = "".join(f" --{name.replace(':', ' ')} ..." for name in secrets)
        if status.items is None:
            yield f"{queued}To continue: {resume}{raised}{again}"
        else:
            yield f"{queued}To continue, run the same command again{raised and f', with{raised}'}."
    if status.items is not None:
        yield from [f"Next: gossamer items {folder} -o items.csv"] * bool(status.items)
    elif status.round > 1 and status.state == "finished":
        yield f"To see what changed: gossamer diff {folder}"
    elif status.pages and status.state == "finished":
        yield f"Next: `gossamer pages {folder}`, or audit, rank, graph, corpus, search, report or export."
    elif status.documents and status.state == "finished":
        yield f"Next: `gossamer corpus {folder}`, or words or search."
