"""`scrape` and `shell`."""

from pathlib import Path
from typing import Any

import click

from gossamer.api.process import take_over_process
from gossamer.api.scraper_files import run_scraper_file
from gossamer.api.scraping import Command
from gossamer.cli.options import FETCHING, SectionedCommand, given, some_options
from gossamer.cli.running import run_with_display
from gossamer.errors import UsageError
from gossamer.output.escaping import terminal_text

_FILES_OF_ITEMS = (".json", ".jsonl", ".jl", ".csv", ".tsv", ".xlsx", ".parquet", ".sqlite")
_RENDERING = "--render --wait-for --click --max-scrolls --render-post"
_SCRAPING = (
    "--input-file --scope --allow --whitelist --include --exclude --strip-param --not-wall --max-pages --max-depth "
    "--max-time --max-pages-per-host --max-total-bytes --max-known-urls --per-host --max-bytes --workers --shards "
    "--concurrency --warc-size --retry-failed --require-complete --cluster --quiet"
)


@click.command(cls=SectionedCommand)
@click.argument("file", metavar="FILE.py[:HANDLER]", type=click.Path())
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option(
    "-o", "--output", metavar="DIR", type=click.Path(), help="The folder. Default: the file's, or scrape-FILE."
)
@click.option("-O", "--items", metavar="FILE", help="Then write all the items here, as `gossamer items -o` does.")
@click.option(
    "--offline", is_flag=True, help="Make the items anew from the archive, and list the requests that it lacks."
)
@some_options(f"{FETCHING} {_RENDERING} {_SCRAPING}")
def scrape(file: str, urls: tuple[str, ...], output: str | None, items: str | None, **options: Any) -> int:
    """Run a scraper into a folder, or continue it there.

    The file either calls gossamer.scrape, or defines its handlers and, unless URLs are given here, a list `seeds`.
    What is given here overrides the file.
    """
    if output and Path(output).suffix in _FILES_OF_ITEMS and not Path(output).is_dir():
        raise UsageError(f"-o names the scraper's folder. To write the items to {output}, use -O.")
    seeds, typed = given(urls, options)
    codes = [0]
    take_over_process()
    command = Command(seeds, output, typed, lambda *run: codes.append(run_with_display(*run)))
    run_scraper_file(file, command)
    for request in (each for done in command.done if typed.get("offline") for each in done.lacking()):
        click.echo(terminal_text(f"{request['method']} {request['url']}"), err=items == "-")
    if items and not max(codes):
        _write_items({done.path for done in command.done}, items)
    return max(codes)


def _write_items(folders: set[Path], target: str) -> None:
    from gossamer.cli.reports import presenting

    if len(folders) > 1:
        raise UsageError("The file scrapes into several folders. Write the items of each with `gossamer items`.")
    with presenting("items", folder=str(folders.pop())) as report:
        report.write(None, target)


@click.command(cls=SectionedCommand)
@click.argument("source", metavar="URL|DIR", type=click.Path(readable=False))
@click.argument("url", required=False, metavar="[URL]")
@some_options(f"{FETCHING} {_RENDERING} --whitelist --max-bytes")
def shell(source: str, url: str | None, **options: Any) -> None:
    """Open a Python prompt with a page, for trying selectors.

    With DIR the page is its first, or the one at URL, and nothing is requested. At the prompt, fetch(URL) gets another.
    """
    from gossamer.api.shell import page_source
    from gossamer.cli.prompt import interact

    take_over_process()
    fetch, first = page_source(source, given((), options)[1])
    interact(fetch, fetch(url or first))
