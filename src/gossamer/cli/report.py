"""`report`."""

import sys

import click

import gossamer
from gossamer.cli.output import check_suffix, folder_argument, say, text_output, workers_option
from gossamer.cli.progress import progress_bar
from gossamer.errors import UsageError


@click.command()
@folder_argument
@click.option("-o", "--output", metavar="FILE.html", type=click.Path(), help="Write to this file.")
@workers_option
def report(folder: str, output: str | None, workers: int | None) -> None:
    """Write one self-contained HTML page about a crawl, with charts and a picture of its graph."""
    if output is None and sys.stdout.isatty():
        raise UsageError("A report is an HTML page. Name a file for it, as in -o report.html.")
    check_suffix(output or "", ("html", "htm"))
    with progress_bar() as progress:
        html = gossamer.open(folder).report(workers=workers, progress=progress)
    with text_output(output) as file:
        file.write(html)
    if output and output != "-":
        say(f"Wrote {output}. Open it in a browser.")
