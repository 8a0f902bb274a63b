"""`analyse`, and the progress bar of every command that analyses on demand."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

import gossamer
from gossamer.cli.output import folder_argument, listing_options, say, write_rows

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_FOR = 0.5  # seconds; quick work needs no bar
_LOG_EVERY = 15.0
_ROWS_FOR_COLUMNS = 1000

workers_option = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes for the analysis. Default: one a core."
)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a callback (name, done, total): a bar on a terminal, elsewhere an occasional line."""
    animated = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_FOR if animated else _LOG_EVERY)
    bar: Progress | None = None

    def show(name: str, done: int, total: int) -> None:
        nonlocal due, bar
        if done >= total:  # clear the line, for the results may come next
            shown.close()
            bar = None
        elif time.monotonic() >= due and animated:
            bar = bar or shown.enter_context(_new_bar())
            bar.update(bar.task_ids[0], description=name, completed=done, total=total)
        elif time.monotonic() >= due:
            say(f"{name}: {done:,} of {total:,}")
            due = time.monotonic() + _LOG_EVERY

    with ExitStack() as shown:
        yield show


def _new_bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console = Console(stderr=True)
    bar = progress.Progress("{task.description}", *columns, console=console, transient=True, redirect_stdout=False)
    bar.add_task("")
    return bar


@click.command()
@folder_argument
@click.argument("names", metavar="[ANALYSIS]...", nargs=-1)
@click.option("--analysis", "more", metavar="ANALYSIS", multiple=True, help="The same as naming it after DIR.")
@click.option("--allow-code", is_flag=True, help="Run the Python functions that the spec names.")
@click.option("--map", "mapper", metavar="FUNCTION", help="With --reduce: yields (key, value) pairs for a page.")
@click.option("--reduce", "reducer", metavar="FUNCTION", help="With --map: gives one result for a key's values.")
@click.option("--cluster", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@workers_option
@listing_options()
def analyse(
    folder: str, names: tuple[str, ...], more: tuple[str, ...], format_: str | None, output: str | None, **options: Any
) -> int:
    """Run offline analyses now: those named, else the spec's, else the audit's.

    An ANALYSIS is audit, duplicates, index, text or another built-in name, or a function of your own, as
    FILE.py:FUNCTION or MODULE:FUNCTION. It gets each page, and what it returns is stored and listed.
    Only pages that have no result yet are read.
    """
    mapper, reducer = options.pop("mapper"), options.pop("reducer")
    if mapper or reducer:
        if not (mapper and reducer) or names or more:
            raise click.UsageError("--map and --reduce go together, and without other analyses")
        del options["allow_code"]
        with progress_bar() as progress:
            results = gossamer.open(folder).map_reduce(mapper, reducer, progress=progress, **options)
            write_rows(({"key": key, "value": value} for key, value in results), ["key", "value"], format_, output)
        return 0
    with progress_bar() as progress:
        done = gossamer.open(folder).analyse(*names, *more, progress=progress, **options)
    if done.own or output:
        rows = iter(done)
        head = list(islice(rows, _ROWS_FOR_COLUMNS))
        write_rows(chain(head, rows), list(dict.fromkeys(chain(["url"], *head))), format_, output)
    say(f"Up to date: {', '.join(done.names)}. Read {done.pages_read:,} of {done.pages:,} pages.")
    for name, failed in done.failures.items():
        say(f"{name} failed on {len(failed):,} of them, such as {failed[0][0]}: {failed[0][1]}", fg="red")
    return 1 if done.failures else 0
