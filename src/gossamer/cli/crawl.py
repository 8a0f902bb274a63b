"""`crawl`, `resume`, `steer`, `recrawl` and `refresh`."""

import os
import shlex
from functools import partial
from itertools import islice
from typing import Any

import click

import gossamer
from gossamer.api.results import is_live
from gossamer.cli.options import SectionedCommand, given, run_options, spec_options
from gossamer.cli.output import folder_argument, say
from gossamer.cli.running import run_with_display
from gossamer.cli.summary import resume_command
from gossamer.output.rows import json_line
from gossamer.spec.differences import differences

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
    if output is None:
        from gossamer.api.crawling import folder_for

        output = folder_for(seeds, **{name: value for name, value in typed.items() if name != "quiet"})
    return run_with_display(partial(gossamer.crawl, seeds), output, typed)


@click.command(cls=SectionedCommand)
@folder_argument
@spec_options
@run_options
def resume(folder: str, **options: Any) -> int:
    """Continue the crawl in DIR. Options given make a new spec; the others keep their values."""
    seeds, typed = given((), options)
    if not typed.get("cluster"):
        gossamer.open(folder)
    return run_with_display(partial(gossamer.crawl, seeds), folder, typed)


@click.command(cls=SectionedCommand)
@folder_argument
@click.argument("urls", nargs=-1, metavar="[URL]...")
@spec_options
def steer(folder: str, urls: tuple[str, ...], **options: Any) -> None:
    """Give the crawl in DIR a new spec: at once if it is running, else for its next run.

    URLs are added to the seeds. An option replaces its earlier values, so repeat those that should stay.
    """
    seeds, typed = given(urls, options)
    target = gossamer.open(folder)
    before, after = target.spec, target.steer(seeds, **typed)
    for field, change, old, new in islice(differences(before, after), _CHANGES_SHOWN):
        was, now = json_line(old).strip(), json_line(new).strip()
        what = {"removed": was, "changed": f"from {was} to {now}"}.get(change, now)
        say(f"  {field}: {change} {what}")
    say("Nothing changes." if after == before else f"The spec in force is now {after.id}.")
    if after != before and not is_live(status := target.status()):
        say(f"To crawl under it: {resume_command(status, folder)}")


@click.command(cls=SectionedCommand)
@folder_argument
@click.option("-o", "--output", metavar="NEW", required=True, type=click.Path(), help="The new crawl folder.")
@spec_options
@run_options
def recrawl(folder: str, output: str, **options: Any) -> int:
    """Crawl the sites of DIR again, downloading only what ETag, Last-Modified or a sitemap says has changed.

    NEW is complete by itself, and DIR is left as it is. The spec is DIR's, changed by any options given. Running
    it again, or `gossamer resume NEW`, continues it.
    """
    seeds, typed = given((), options)
    code = run_with_display(partial(gossamer.open(folder).recrawl, seeds=seeds), output, typed)
    if not code and not options["quiet"]:
        say(f"To see what changed: gossamer diff {shlex.quote(folder)} {shlex.quote(output)}")
    return code


@click.command(cls=SectionedCommand)
@folder_argument
@click.option("--budget", metavar="N", help="Make at most so many requests, where change is likely.")
@click.option("--every", metavar="TIME", help="Keep refreshing so often, such as 6h or 1d.")
@click.option(
    "--webhook",
    metavar="URL",
    envvar="GOSSAMER_WEBHOOK",
    show_envvar=True,
    help="Post a round's changes here, as JSON.",
)
@spec_options
@run_options
def refresh(folder: str, budget: str | None, every: str | None, webhook: str | None, **options: Any) -> int:
    """Visit the crawl in DIR again, in place, as a new round. A round that was cut short is continued instead.

    Only what has changed is downloaded and stored, and an outage takes nothing away. Reports then show the latest
    state, and with --round N an earlier one.
    """
    seeds, typed = given((), options)
    start = partial(gossamer.open(folder).refresh, budget=budget, every=every, webhook=webhook, seeds=seeds)
    return run_with_display(lambda _, **more: start(**more), folder, typed)
