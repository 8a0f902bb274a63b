"""`recrawl` and `diff`."""

import shlex
from typing import Any

import click

import gossamer
from gossamer.cli.options import SectionedCommand, given, run_options, spec_options
from gossamer.cli.output import folder_argument, listing_options, say, write_rows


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
    from gossamer.api.recrawling import recrawl_folder
    from gossamer.cli.crawl import run_crawl

    seeds, typed = given((), options)
    with recrawl_folder(gossamer.open(folder)._place.whole_folder(), output, typed):
        code = run_crawl(seeds, output, typed)
    if not code and not options["quiet"]:
        say(f"To see what changed: gossamer diff {shlex.quote(folder)} {shlex.quote(output)}")
    return code


@click.command()
@click.argument("old", type=click.Path())
@click.argument("new", type=click.Path())
@listing_options()
def diff(old: str, new: str, format_: str | None, output: str | None) -> None:
    """List the pages added, removed and changed between two crawls, and the links newly broken.

    A page has changed if its title or main text has, so a clock or a rotating banner is no change.
    """
    from gossamer.reports.changes.diff import FIELDS

    changes = gossamer.open(old).diff(new)
    write_rows(changes, FIELDS, format_, output, ("change", "url", "detail", "broken_from"))
    say(", ".join(f"{count:,} {change}" for change, count in changes.counts.items()) + ".")
    for line in changes.left_out:
        say(line, fg="yellow")
