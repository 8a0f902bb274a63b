"""`analyse`."""

from typing import Any

import click

import gossamer
from gossamer.cli.output import folder_argument, listing_options, round_option, say, workers_option
from gossamer.cli.pipes import whether_read_or_not
from gossamer.cli.progress import progress_bar
from gossamer.output.rows import write_rows, write_uneven_rows


@click.command()
@folder_argument
@click.argument("names", metavar="[ANALYSIS]...", nargs=-1)
@click.option("--analysis", "more", metavar="ANALYSIS", multiple=True, help="The same as naming it after DIR.")
@click.option("--allow-code", is_flag=True, help="Run the Python functions that the spec names.")
@click.option("--map", "mapper", metavar="FUNCTION", help="With --reduce: yields (key, value) pairs for a page.")
@click.option("--reduce", "reducer", metavar="FUNCTION", help="With --map: gives one result for a key's values.")
@click.option("--cluster", metavar="ADDRESS", help="Run on the workers of this Dask scheduler, or 'local'.")
@round_option
@workers_option
@listing_options()
def analyse(
    folder: str, names: tuple[str, ...], more: tuple[str, ...], format_: str | None, output: str | None, **options: Any
) -> int:
    """Run offline analyses now: those named, else the spec's, else the audit's.

    An ANALYSIS is audit, duplicates, index, text or another built-in name, or a function of your own, as
    FILE.py:FUNCTION or MODULE:FUNCTION. It gets each page, and what it returns or yields is stored and listed.
    Only pages that have no result yet are read.
    """
    mapper, reducer = options.pop("mapper"), options.pop("reducer")
    crawl = gossamer.open(folder, round=options.pop("round"))
    if mapper or reducer:
        if not (mapper and reducer) or names or more:
            raise click.UsageError("--map and --reduce go together, and without other analyses")
        del options["allow_code"]
        with progress_bar() as progress:
            results = crawl.map_reduce(mapper, reducer, progress=progress, **options)
            write_rows(({"key": key, "value": value} for key, value in results), ["key", "value"], format_, output)
        _say_gaps(crawl)
        return 0
    with progress_bar() as progress:
        done = crawl.analyse(*names, *more, progress=progress, **options)
    if done.own or output:
        with whether_read_or_not():
            write_uneven_rows(done, ["url"], format_, output)
    say(f"Up to date: {', '.join(done.names)}. Read {done.pages_read:,} of {done.pages:,} pages.")
    for name, failed in done.failures.items():
        say(f"{name} failed on {len(failed):,} of them, such as {failed[0][0]}: {failed[0][1]}", fg="red")
    _say_gaps(crawl)
    return 1 if done.failures else 0


def _say_gaps(crawl: gossamer.Crawl) -> None:
    for gap in crawl.status().gaps:
        if gap.missing:
            say(f"The analysis is partial, with {gap.description}.", fg="yellow")
