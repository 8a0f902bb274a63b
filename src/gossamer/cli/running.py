"""A run as a command shows it: live progress, then a summary."""

from collections.abc import Callable
from typing import Any

import gossamer
from gossamer.cli.output import say
from gossamer.cli.progress import Progress
from gossamer.cli.summary import hints, say_failed_seeds, status_lines
from gossamer.output.escaping import terminal_text


def run_with_display(start: Callable[..., gossamer.Crawl], folder: str, options: dict[str, Any]) -> int:
    """Crawl with live progress and a closing summary; return the exit code."""
    from gossamer.api.crawling import seed_failures
    from gossamer.api.process import take_over_process

    progress = Progress(quiet=(quiet := options.pop("quiet", False)))
    take_over_process()
    try:
        done = start(folder, on_progress=progress.update, on_notice=progress.notice, **options)
    finally:
        if progress.status and not quiet:
            _summarise(progress.status, folder)
    if quiet:  # otherwise they were among the notices
        say_failed_seeds(seed_failures(done))
    return int(bool(progress.status and _has_failed(progress.status)))


def _has_failed(status: gossamer.Status) -> bool:
    return status.state == "failed" or (not status.items and any(gap.kind == "handler" for gap in status.gaps))


def _summarise(status: gossamer.Status, folder: str) -> None:
    from gossamer.api.crawling import worst_waste

    headline, *details = status_lines(status)
    headline = "Failed" if status.stop_reason == "error" else headline  # the error itself comes last
    say(headline, bold=True, fg="red" if status.state == "failed" else "green" if status.complete else "yellow")
    if status.state == "finished" and status.items is None and (waste := worst_waste(folder)):
        wasted = f"{waste.requests:,} requests for {waste.shape} gave nothing new: {waste.remedy}"
        details.append(f"  Waste       {terminal_text(wasted)}")
    say(*details, f"  Folder      {folder}", *hints(status, folder))
