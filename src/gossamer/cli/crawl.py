"""`crawl`, `resume` and `steer`."""

import logging
import os
import shlex
from itertools import islice
from typing import Any

import click

import gossamer
from gossamer.cli.options import SectionedCommand, given, run_options, spec_options
from gossamer.cli.output import folder_argument, json_line, say
from gossamer.cli.progress import Progress
from gossamer.cli.summary import hints, status_lines

_CHANGES_SHOWN = 20


@click.command(cls=SectionedCommand)
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("-o", "--output", metavar="DIR", type=click.Path(), help="The crawl folder. Default: crawl-HOST.")
@spec_options
@run_options
def crawl(urls: tuple[str, ...], output: str | None, **options: Any) -> int:
    """Crawl from the given URLs into a folder.

    Running it again on the same folder continues the crawl and never overwrites. Options given then make a new
    spec, and the others keep their values; an empty value, as in --max-pages '', removes a limit.
    """
    for url in urls:
        if os.path.isfile(os.path.join(url, "crawl.json")) and output is None:
            raise gossamer.UsageError(f"{url} is a crawl folder. To continue it: gossamer resume {shlex.quote(url)}")
    seeds, typed = given(urls, options)
    return run_crawl(seeds, output, typed)


@click.command(cls=SectionedCommand)
@folder_argument
@spec_options
@run_options
def resume(folder: str, **options: Any) -> int:
    """Continue the crawl in DIR. Options given make a new spec; the others keep their values."""
    seeds, typed = given((), options)
    if not typed.get("cluster"):
        gossamer.open(folder)
    return run_crawl(seeds, folder, typed)


@click.command(cls=SectionedCommand)
@folder_argument
@click.argument("urls", nargs=-1, metavar="[URL]...")
@spec_options
def steer(folder: str, urls: tuple[str, ...], **options: Any) -> None:
    """Give the crawl in DIR a new spec: at once if it is running, else for its next run.

    URLs are added to the seeds. An option replaces its earlier values, so repeat those that should stay.
    """
    from gossamer.spec.differences import differences

    seeds, typed = given(urls, options)
    target = gossamer.open(folder)
    before, after = target.spec, target.steer(seeds, **typed)
    for field, change, old, new in islice(differences(before, after), _CHANGES_SHOWN):
        was, now = json_line(old).strip(), json_line(new).strip()
        what = {"removed": was, "changed": f"from {was} to {now}"}.get(change, now)
        say(f"  {field}: {change} {what}")
    say("Nothing changes." if after == before else f"The spec in force is now {after.id}.")
    if after != before and target.status().state not in ("running", "paused", "waiting"):
        say(f"To crawl under it: gossamer resume {shlex.quote(folder)}")


def run_crawl(seeds: list[str], folder: str | None, options: dict[str, Any]) -> int:
    """Crawl with live progress and a closing summary; return the exit code."""
    from gossamer.crawler.process import tune_memory
    from gossamer.crawler.run.planning import default_folder, next_spec
    from gossamer.crawler.run.settings import RunSettings

    quiet = options.pop("quiet", False)
    if folder is None:
        spec_only = {name: value for name, value in options.items() if name != "spec"}
        RunSettings.take_from(spec_only)
        folder = default_folder(next_spec((), seeds, options.get("spec"), spec_only))
    progress = Progress(quiet=quiet)
    logging.getLogger("gossamer").addHandler(logging.NullHandler())  # the summary says the same
    tune_memory()
    try:
        gossamer.crawl(seeds, folder, on_progress=progress.update, on_notice=progress.notice, **options)
    finally:
        if progress.status and not quiet:
            _summarise(progress.status, folder)
    return 1 if progress.status and progress.status.state == "failed" else 0


def _summarise(status: gossamer.Status, folder: str) -> None:
    headline, *details = status_lines(status)
    say(headline, bold=True, fg={"finished": "green", "failed": "red"}.get(status.state, "yellow"))
    for line in (*details, f"  Folder      {folder}", *hints(status, folder)):
        say(line)
