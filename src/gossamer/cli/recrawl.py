"""`recrawl`."""

import shlex
from functools import partial
from typing import Any

import click

import gossamer
from gossamer.cli.crawl import run_crawl
from gossamer.cli.options import SectionedCommand, given, run_options, spec_options
from gossamer.cli.output import folder_argument, say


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
    code = run_crawl(partial(gossamer.open(folder).recrawl, seeds=seeds), output, typed)
    if not code and not options["quiet"]:
        say(f"To see what changed: gossamer diff {shlex.quote(folder)} {shlex.quote(output)}")
    return code
