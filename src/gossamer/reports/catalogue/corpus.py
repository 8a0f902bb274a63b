"""The main text of each page."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from gossamer.crawler.gaps import OF_DOCUMENTS
from gossamer.crawler.status import status_of
from gossamer.errors import UsageError
from gossamer.output.documents import as_markdown, as_txt
from gossamer.output.file_names import chosen_format, file_named, is_terminal
from gossamer.output.page_files import names_a_folder, write_page_files
from gossamer.output.parquet import write_parquet
from gossamer.output.rows import ROW_FORMATS
from gossamer.output.wording import counted
from gossamer.page.blocks import plain_text
from gossamer.page.text.language import known_language
from gossamer.page.text.markdown import to_markdown
from gossamer.page.text.template import text_key
from gossamer.reports.base import Download, Report, Row, Section, as_rows, option
from gossamer.reports.text.choosing import Chooser
from gossamer.reports.text.corpus_summary import CorpusSummary
from gossamer.reports.text.reading import narrowed_text
from gossamer.reports.text.rows import COLUMNS, text_row
from gossamer.reports.text.store import SeenKeys
from gossamer.web.patterns import UrlPattern

__all__ = ["Corpus", "CorpusSummary"]

_BY_SUFFIX = {"txt": "txt", "md": "markdown", "markdown": "markdown", "parquet": "parquet"}
_FILES = [*as_rows("corpus"), Download("corpus.txt", "Plain text"), Download("corpus.md", "Markdown")]
_FILES += [Download("corpus.parquet", "Parquet", extra="parquet")]
_LINKS_AS_TEXT = "Links were kept as their text, and images left out. --links keeps both."


class Corpus(Report):
    """The main text of each page and document, with its metadata and comments.

    Navigation, each site's template and duplicate pages are dropped. The summary says how much, and why.
    With -o DIR/, each page gets a Markdown file of its own.
    """

    language: str | Iterable[str] | None = option((), "Keep only paragraphs in this language, such as de.", "CODE")
    fast: bool = option(False, "No effect; kept for older scripts.", served=False)
    keep_duplicates: bool = option(False, "Keep pages that repeat another, exactly or nearly.")
    unique_paragraphs: bool = option(False, "Drop a paragraph that the corpus has already.")
    prose_only: bool = option(False, "Drop code blocks and tables.")
    comments: bool = option(True, "Readers' comments. Default: kept, apart from the text.")
    min_words: int = option(1, "Drop shorter pages. Default: 1.", "N")
    markdown: bool = option(False, "Give the text as Markdown in jsonl, csv and parquet too.")
    links: bool = option(False, "Markdown with its links and images.")
    select: str | Iterable[str] = option((), "The text is all that this CSS selector matches.", "SELECTOR")
    drop: str | Iterable[str] = option((), "Leave out what this CSS selector matches.", "SELECTOR")
    include: str | Iterable[str] = option((), "Only pages whose URL matches (re:..., glob:...).", "PATTERN")

    columns, table = COLUMNS, ("url", "language", "words", "title")
    formats, suffixes = (*ROW_FORMATS, "txt", "markdown", "parquet"), _BY_SUFFIX
    route, parallel, partial_as = None, True, "corpus"
    downloads = (Section("Text corpus", "The main text of each page, without menus and duplicates.", _FILES),)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._languages = {known_language(name) for listed in _each(self.language) for name in listed.split(",")}
        self._patterns = [*map(UrlPattern, _each(self.include))]
        self._analysis = narrowed_text(self.select, self.drop)
        self.summary = CorpusSummary()

    def write(self, format_: str | None, output: str | None) -> None:
        if output and names_a_folder(output):
            self._write_files(format_ or "markdown", Path(output))
        elif chosen_format(format_, output, self.suffixes) != "parquet":
            super().write(format_, output)
        elif is_terminal(output):
            raise UsageError("Parquet is not for a terminal. Name a file with -o.")
        else:
            write_parquet(self, COLUMNS, file_named(output) or sys.stdout.buffer)

    def _write_files(self, format_: str, folder: Path) -> None:
        if format_ not in ("markdown", "txt"):
            raise UsageError(f"{folder} is a folder, which takes markdown or txt. Name a file for {format_}.")
        self.links |= format_ == "markdown"
        render, suffix = (as_txt, ".txt") if format_ == "txt" else (as_markdown, ".md")
        pages = ((row["url"], render(row).rstrip() + "\n") for row in self)
        with closing(SeenKeys()) as names:
            count = write_page_files(pages, folder, suffix, lambda name: names.add(text_key(name)))
        self.summary.remarks.append(f"Wrote {counted(count, 'file')} to {folder}")

    def text(self, format_: str) -> Iterator[str]:
        self.markdown |= format_ == "markdown"
        return map(as_txt if format_ == "txt" else as_markdown, self)

    def rows(self) -> Iterator[Row]:
        self.summary = CorpusSummary(remarks=[_LINKS_AS_TEXT] if self.markdown and not self.links else [])
        unread = (gap for gap in status_of(self.reader).gaps if gap.kind in OF_DOCUMENTS)
        self.summary.remarks += [f"The crawl has {gap.description}: {gap.remedy}." for gap in unread]
        render = partial(to_markdown, links=self.links) if self.markdown or self.links else plain_text
        chooser = Chooser(
            self.analyser,
            self._analysis,
            self.summary,
            lambda url: not self._patterns or any(pattern.matches(url) for pattern in self._patterns),
            is_selected=bool(self.select),
            languages=self._languages,
            prose_only=self.prose_only,
            comments=self.comments,
            keep_duplicates=self.keep_duplicates,
            unique_paragraphs=self.unique_paragraphs,
            min_words=self.min_words,
        )
        return (text_row(*kept, render) for kept in chooser)


def _each(given: str | Iterable[str] | None) -> Iterable[str]:
    return [given] if isinstance(given, str) else given or ()
