"""The main text of each page."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType

from gossamer.crawler.gaps import OF_DOCUMENTS
from gossamer.crawler.status import status_of
from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.documents import as_markdown, as_txt
from gossamer.output.file_names import chosen_format, file_named, is_terminal
from gossamer.output.page_files import names_a_folder, write_page_files
from gossamer.output.parquet import write_parquet
from gossamer.output.rows import ROW_FORMATS, write_rows
from gossamer.output.wording import counted
from gossamer.page.blocks import plain_text
from gossamer.page.text.language import known_language
from gossamer.page.text.markdown import to_markdown
from gossamer.page.text.template import text_key
from gossamer.reports.base import Download, Report, Row, Section, as_rows, option
from gossamer.reports.text.choosing import Chooser
from gossamer.reports.text.corpus_summary import CorpusSummary
from gossamer.reports.text.reading import narrowed_text, without_markup
from gossamer.reports.text.rows import CHUNK_COLUMNS, COLUMNS, chunk_rows, text_row
from gossamer.reports.text.since import ADDED, CHANGED, DELETED, changed_rows
from gossamer.reports.text.store import SeenKeys
from gossamer.store.reader import CrawlReader
from gossamer.store.rounds import at_round, has_open_round
from gossamer.web.patterns import UrlPattern

__all__ = ["Corpus", "CorpusSummary"]

_BY_SUFFIX = {"txt": "txt", "md": "markdown", "markdown": "markdown", "parquet": "parquet"}
_FILES = [*as_rows("corpus"), Download("corpus.txt", "Plain text"), Download("corpus.md", "Markdown")]
_FILES += [Download("corpus.parquet", "Parquet", extra="parquet")]
_CHUNK_TABLE = ("url", "words", "headings")
_LINKS_AS_TEXT = "Links were kept as their text, and images left out. --links keeps both."


class Corpus(Report):
    """The main text of each page and document, with its metadata and comments.

    Navigation, each site's template and duplicate pages are dropped. The summary says how much, and why.
    With -o DIR/, each page gets a Markdown file of its own. --chunks and --since feed a search index.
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
    chunks: int | None = option(None, "Markdown pieces of at most about N words, cut at headings.", "N", least=10)
    since: int | None = option(None, "Only rows added, changed or deleted after this round.", "ROUND")

    columns, table = COLUMNS, ("url", "language", "words", "title")
    formats, suffixes = (*ROW_FORMATS, "txt", "markdown", "parquet"), _BY_SUFFIX
    route, parallel, partial_as = None, True, "corpus"
    downloads = (Section("Text corpus", "The main text of each page, without menus and duplicates.", _FILES),)
    for_a_model = """Give a crawl's main text in order, as chunks of Markdown, each with its headings and a URL to cite.
    With `since`, only the chunks added, changed or deleted after that round. For one page, use `read`."""
    model_defaults = MappingProxyType({"chunks": 300})

    def __post_init__(self) -> None:
        super().__post_init__()
        self._languages = {known_language(name) for listed in _each(self.language) for name in listed.split(",")}
        self._patterns = [*map(UrlPattern, _each(self.include))]
        self._analysis = narrowed_text(self.select, self.drop)
        self._earlier = at_round(self.reader.folder, self.since) if self.since else None
        self.summary = CorpusSummary()

    def write(self, format_: str | None, output: str | None) -> None:
        change = {} if self.since is None else {"change": str}
        columns = change | (CHUNK_COLUMNS if self.chunks else COLUMNS)
        if output and names_a_folder(output):
            self._write_files(format_ or "markdown", Path(output))
        elif (chosen := chosen_format(format_, output, self.suffixes)) in ROW_FORMATS:
            write_rows(self, columns, chosen, output, (*change, *(_CHUNK_TABLE if self.chunks else self.table)))
        elif chosen != "parquet":
            super().write(format_, output)
        elif is_terminal(output):
            raise UsageError("Parquet is not for a terminal. Name a file with -o.")
        else:
            write_parquet(self, columns, file_named(output) or sys.stdout.buffer)

    def _write_files(self, format_: str, folder: Path) -> None:
        if self.chunks or self.since is not None:
            raise UsageError(f"{folder} is a folder, and --chunks and --since give rows. Name a file, such as x.jsonl.")
        if format_ not in ("markdown", "txt"):
            raise UsageError(f"{folder} is a folder, which takes markdown or txt. Name a file for {format_}.")
        self.links |= format_ == "markdown"
        render, suffix = (as_txt, ".txt") if format_ == "txt" else (as_markdown, ".md")
        pages = ((row["url"], render(row).rstrip() + "\n") for row in self)
        with closing(SeenKeys()) as names:
            count = write_page_files(pages, folder, suffix, lambda name: names.add(text_key(name)))
        self.summary.remarks.append(f"Wrote {counted(count, 'file')} to {folder}")

    def text(self, format_: str) -> Iterator[str]:
        if self.since is not None:
            raise UsageError(f"{format_} cannot say what was deleted. With --since, use jsonl, csv or parquet.")
        self.markdown |= format_ == "markdown"
        return map(as_txt if format_ == "txt" else as_markdown, self)

    def rows(self) -> Iterator[Row]:
        lacks_links = bool(self.markdown or self.chunks) and not self.links
        self.summary = CorpusSummary(remarks=[_LINKS_AS_TEXT] * lacks_links)
        unread = (gap for gap in status_of(self.reader).gaps if gap.kind in OF_DOCUMENTS)
        self.summary.remarks += [f"The crawl has {gap.description}: {gap.remedy}." for gap in unread]
        rows = self._rows_of(self.analyser, self.summary)
        return rows if self.since is None else self._changed(rows)

    def _changed(self, rows: Iterator[Row]) -> Iterator[Row]:
        folder, counts = self.reader.folder, self.summary.changes
        unread = cache(lambda: dict(self.summary.failures))

        def is_known(url: str) -> bool:
            return url not in unread() and url.partition("#")[0] not in unread()

        if self._earlier is not folder:
            yield from changed_rows(self._earlier_rows(), rows, "id" if self.chunks else "url", is_known, counts)
        told = ", ".join(f"{counts[change]:,} {change}" for change in (ADDED, CHANGED, DELETED))
        is_open = not folder.is_earlier and (folder.is_running or has_open_round(folder))
        advice = f"It is not over: use --since {self.since} again" if is_open else f"Next, use --since {folder.round}"
        self.summary.remarks.append(f"From round {self.since} to round {folder.round}: {told}. {advice}.")

    def _earlier_rows(self) -> Iterator[Row]:
        if self._earlier:
            run = self.analyser.workers, self.analyser.executor, self.analyser.progress
            with (
                TemporaryDirectory() as scratch,
                CrawlReader(self._earlier) as reader,
                Analyser(reader, *run) as then,
            ):
                then.folder = Path(scratch)  # or each round would leave a copy of all the text behind
                yield from self._rows_of(then, CorpusSummary())
                if unread := then.unreadable():
                    self.summary.remarks.append(f"Deletions may be missing, since in round {self.since} {unread}")

    def _rows_of(self, analyser: Analyser, summary: CorpusSummary) -> Iterator[Row]:
        render = partial(to_markdown, links=self.links) if self.markdown or self.links else plain_text
        chooser = Chooser(
            analyser,
            self._analysis if self.chunks or render is not plain_text else without_markup(self._analysis),
            summary,
            lambda url: not self._patterns or any(pattern.matches(url) for pattern in self._patterns),
            is_selected=bool(self.select),
            languages=self._languages,
            prose_only=self.prose_only,
            comments=self.comments,
            keep_duplicates=self.keep_duplicates,
            unique_paragraphs=self.unique_paragraphs,
            min_words=self.min_words,
        )
        for url, page, words in chooser:
            if self.chunks:
                for row, _ in chunk_rows(url, page, self.chunks, self.links):
                    summary.chunks += 1
                    yield row
            else:
                yield text_row(url, page, words, render)


def _each(given: str | Iterable[str] | None) -> Iterable[str]:
    return [given] if isinstance(given, str) else given or ()
