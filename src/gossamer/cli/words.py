"""`words`."""

from pathlib import Path
from typing import Any

import click

import gossamer
from gossamer.cli.output import chosen_format, folder_argument, listing_options, say, workers_option, write_rows
from gossamer.cli.progress import progress_bar
from gossamer.cli.summary import warn_if_partial

_ON_A_TERMINAL = 30


@click.command()
@folder_argument
@click.option(
    "--top", metavar="N", type=click.IntRange(0), help="Only the commonest. Default: 30 on a terminal, else all."
)
@click.option("--stop-words", is_flag=True, help='Leave out function words such as "the" and "und".')
@click.option(
    "--stop-list",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Leave out the words in this file.",
)
@click.option("--min-length", metavar="N", type=click.IntRange(1), default=1, help="Leave out shorter words.")
@click.option("--language", metavar="CODE", help="Only paragraphs in this language.")
@click.option("--host", metavar="HOST", help="Only this host's pages.")
@click.option("--by", type=click.Choice(["language", "host"]), help="Count each language or host apart.")
@workers_option
@listing_options()
def words(
    folder: str, top: int | None, stop_list: Path | None, format_: str | None, output: str | None, **options: Any
) -> None:
    """How often each word occurs in the pages' main text and comments, and on how many pages."""
    from gossamer.page.text.words import read_word_list

    cut = top is None and format_ is None and chosen_format(format_, output) == "table"
    ignore = read_word_list(stop_list.read_bytes()) if stop_list else ()
    crawl = gossamer.open(folder)
    with progress_bar() as progress:
        rows = crawl.words(_ON_A_TERMINAL if cut else top, ignore=ignore, progress=progress, **options)
        write_rows(rows, [*filter(None, [options["by"]]), "word", "count", "pages"], format_, output)
    say(f"{rows.summary}{' For more rows use --top N or -o FILE.' if cut else ''}")
    warn_if_partial("count", crawl.status())
