"""`corpus`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

import gossamer
from gossamer.cli.output import (
    chosen_format,
    folder_argument,
    listing_options,
    say,
    text_output,
    workers_option,
    write_rows,
)
from gossamer.cli.progress import progress_bar
from gossamer.cli.summary import warn_if_partial
from gossamer.errors import UsageError
from gossamer.output.escaping import terminal_block

_BY_SUFFIX = {"txt": "txt", "md": "markdown", "markdown": "markdown", "parquet": "parquet"}


@click.command()
@folder_argument
@click.option("--language", metavar="CODE", multiple=True, help="Keep only paragraphs in this language, such as de.")
@click.option("--fast", is_flag=True, help="Read articles several times faster, and a little less exactly.")
@click.option("--keep-duplicates", is_flag=True, help="Keep pages that repeat another, exactly or nearly.")
@click.option("--unique-paragraphs", is_flag=True, help="Drop a paragraph that the corpus has already.")
@click.option("--prose-only", is_flag=True, help="Drop code blocks and tables.")
@click.option("--comments/--no-comments", default=True, help="Readers' comments. Default: kept, apart from the text.")
@click.option("--min-words", metavar="N", type=click.IntRange(0), default=1, help="Drop shorter pages. Default: 1.")
@click.option("--markdown", is_flag=True, help="Give the text as Markdown in jsonl, csv and parquet too.")
@workers_option
@listing_options("txt", "markdown", "parquet")
def corpus(folder: str, format_: str | None, output: str | None, markdown: bool, **options: Any) -> None:
    """The main text of each page, with its metadata and comments.

    Navigation, each site's template and duplicate pages are dropped. The summary says how much, and why.
    """
    from gossamer.output.parquet import write_parquet
    from gossamer.reports.text.corpus import CORPUS_COLUMNS
    from gossamer.reports.text.formats import as_markdown, as_txt

    format_ = chosen_format(format_, output, _BY_SUFFIX)
    if format_ == "parquet" and output in (None, "-") and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Name a file with -o.")
    crawl = gossamer.open(folder)
    with progress_bar() as progress:
        rows = crawl.corpus(markdown=markdown or format_ == "markdown", progress=progress, **options)
        if format_ == "parquet":
            write_parquet(rows, CORPUS_COLUMNS, output if output and output != "-" else sys.stdout.buffer)
        elif format_ in ("txt", "markdown"):
            _write_documents(map(as_txt if format_ == "txt" else as_markdown, rows), output)
        else:
            write_rows(rows, list(CORPUS_COLUMNS), format_, output, ("url", "language", "words", "title"))
    say(str(rows.summary))
    warn_if_partial("corpus", crawl.status())


def _write_documents(documents: Iterator[str], output: str | None) -> None:
    first = next(documents, "")  # so that a report which cannot start leaves the file alone
    with text_output(output) as file:
        clean = terminal_block if file.isatty() else str
        file.write(clean(first))
        file.writelines(map(clean, documents))
