"""The main text of each page."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby

from msgspec import structs

from gossamer.errors import UsageError
from gossamer.output.documents import as_markdown, as_txt
from gossamer.output.file_names import chosen_format, file_named, is_terminal
from gossamer.output.parquet import write_parquet
from gossamer.output.rows import ROW_FORMATS
from gossamer.output.wording import counted
from gossamer.page.blocks import Block, Kind, plain_text
from gossamer.page.text.language import known_language
from gossamer.page.text.main_text import FAST_TEXT, TEXT, PageText
from gossamer.page.text.markdown import to_markdown
from gossamer.page.text.template import text_key
from gossamer.page.words import count_words
from gossamer.reports.base import Download, Report, Row, Section, as_rows, option
from gossamer.reports.text.store import SeenKeys
from gossamer.reports.text.texts import Templates

_COLUMNS: dict[str, type] = {
    "url": str, "title": str, "text": str, "language": str, "words": int, "date": str, "author": str, "comments": str,
}  # fmt: skip
_BY_SUFFIX = {"txt": "txt", "md": "markdown", "markdown": "markdown", "parquet": "parquet"}
_FILES = [*as_rows("corpus"), Download("corpus.txt", "Plain text"), Download("corpus.md", "Markdown")]
_FILES += [Download("corpus.parquet", "Parquet", extra="parquet")]
_LABEL = 40  # characters; a shorter paragraph may recur by chance


@dataclass
class CorpusSummary:
    """What was kept, and what was dropped for each reason. Words include those of comments."""

    pages: int = 0
    words: int = 0
    languages: Counter[str] = field(default_factory=Counter)  # words kept in each
    dropped_pages: Counter[str] = field(default_factory=Counter)
    dropped_words: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[str, str]] = field(default_factory=list)  # pages that could not be read, with the error

    def __str__(self) -> str:
        shares = [(code, count / self.words) for code, count in self.languages.most_common(5) if count]
        mix = ", ".join(f"{code} {share:.0%}" for code, share in shares if share >= 0.01)
        words, pages = counted(self.words, "word"), counted(self.pages + self.dropped_pages.total(), "page")
        lines = [f"Kept {words} from {self.pages:,} of {pages}" + (f" ({mix})." if mix else ".")]
        for unit, dropped in (("Pages", self.dropped_pages), ("Words", self.dropped_words)):
            if reasons := [f"{count:,} {reason}" for reason, count in (+dropped).most_common()]:
                lines.append(f"{unit} dropped: {', '.join(reasons)}.")
        return "\n".join(lines)


class Corpus(Report):
    """The main text of each page, with its metadata and comments.

    Navigation, each site's template and duplicate pages are dropped. The summary says how much, and why.
    """

    language: str | Iterable[str] | None = option((), "Keep only paragraphs in this language, such as de.", "CODE")
    fast: bool = option(False, "Read articles several times faster, and a little less exactly.")
    keep_duplicates: bool = option(False, "Keep pages that repeat another, exactly or nearly.")
    unique_paragraphs: bool = option(False, "Drop a paragraph that the corpus has already.")
    prose_only: bool = option(False, "Drop code blocks and tables.")
    comments: bool = option(True, "Readers' comments. Default: kept, apart from the text.")
    min_words: int = option(1, "Drop shorter pages. Default: 1.", "N")
    markdown: bool = option(False, "Give the text as Markdown in jsonl, csv and parquet too.")

    columns, table = _COLUMNS, ("url", "language", "words", "title")
    formats, suffixes = (*ROW_FORMATS, "txt", "markdown", "parquet"), _BY_SUFFIX
    route, parallel, partial_as = None, True, "corpus"
    downloads = (Section("Text corpus", "The main text of each page, without menus and duplicates.", _FILES),)

    def __post_init__(self) -> None:
        super().__post_init__()
        names = [self.language] if isinstance(self.language, str) else self.language or ()
        self._languages = {known_language(name) for listed in names for name in listed.split(",")}
        self.summary = CorpusSummary()

    def write(self, format_: str | None, output: str | None) -> None:
        if chosen_format(format_, output, self.suffixes) != "parquet":
            super().write(format_, output)
        elif is_terminal(output):
            raise UsageError("Parquet is not for a terminal. Name a file with -o.")
        else:
            write_parquet(self, _COLUMNS, file_named(output) or sys.stdout.buffer)

    def text(self, format_: str) -> Iterator[str]:
        self.markdown |= format_ == "markdown"
        return map(as_txt if format_ == "txt" else as_markdown, self)

    def rows(self) -> Iterator[Row]:
        analysis = FAST_TEXT if self.fast else TEXT
        self.summary = summary = CorpusSummary()
        near = None
        if not self.keep_duplicates:
            from gossamer.reports.duplicates.clusters import FINGERPRINT, duplicates

            self.analyser.update(analysis, FINGERPRINT)  # one pass over the archive serves both
            near = duplicates(self.analyser)
        templates = Templates(self.analyser, analysis)
        templates.update()
        summary.failures = self.analyser.failures(analysis)
        summary.dropped_pages["unreadable"] = len(summary.failures)
        with closing(SeenKeys()) as seen:
            for _, url, whole in self.analyser.results(analysis):
                page = templates.strip(url, whole)
                summary.dropped_words["navigation and other boilerplate"] += whole.boilerplate
                self._drop("site template", whole.blocks, page.blocks)
                copy = near.of(url) if near is not None else None
                if row := self._row(url, page, copy.original if copy else url, seen):
                    yield row

    def _row(self, url: str, page: PageText, cluster: str, seen: SeenKeys) -> Row | None:
        had_text = bool(page.blocks or page.comments)
        blocks = self._wanted(page.blocks)
        comments = self._wanted(page.comments) if self.comments else self._drop("in comments", page.comments, [])
        if not (blocks or comments) and self.min_words:
            self._skip("in other languages" if had_text and self._languages else "without text", [])
            return None
        # A cluster is represented by the first of its pages that has anything to give: under a language filter,
        # that may be a translation rather than the original.
        if not self.keep_duplicates:
            if not seen.add(text_key("page " + plain_text(blocks + comments))):
                seen.add(text_key(f"cluster {cluster}"))
                self._skip("exact duplicates", blocks + comments)
                return None
            if not seen.add(text_key(f"cluster {cluster}")):
                self._skip("near-duplicates", blocks + comments)
                return None
        if self.unique_paragraphs:
            blocks, comments = self._unseen(blocks, seen), self._unseen(comments, seen)
        counts, in_comments = _words_by_language(blocks), _words_by_language(comments)
        if counts.total() + in_comments.total() < self.min_words:
            self._skip("too short", blocks + comments)
            return None
        self.summary.pages += 1
        self.summary.words += counts.total() + in_comments.total()
        self.summary.languages.update(counts + in_comments)
        render = to_markdown if self.markdown else plain_text
        return {
            "url": url,
            "title": page.title,
            "text": render(blocks),
            "language": structs.replace(page, blocks=blocks, comments=comments).language,
            "words": counts.total(),
            "date": page.date,
            "author": page.author,
            "comments": render(comments),
        }

    def _wanted(self, blocks: list[Block]) -> list[Block]:
        if self.prose_only:
            prose = [block for block in blocks if block.kind not in (Kind.CODE, Kind.ROW)]
            blocks = self._drop("in code and tables", blocks, prose)
        if self._languages:
            spoken = [block for block in blocks if block.language in self._languages]
            blocks = self._drop("in other languages", blocks, spoken)
        return blocks

    def _unseen(self, blocks: list[Block], seen: SeenKeys) -> list[Block]:
        fresh = [
            block
            for block in blocks
            if block.kind is not Kind.PARAGRAPH or len(block.text) < _LABEL or seen.add(text_key(block.text))
        ]
        return self._drop("in repeated paragraphs", blocks, fresh)

    def _drop(self, reason: str, blocks: list[Block], kept: list[Block]) -> list[Block]:
        if len(kept) < len(blocks):
            staying = set(map(id, kept))
            gone = [block for block in blocks if id(block) not in staying]
            self.summary.dropped_words[reason] += count_words(plain_text(gone))
        return kept

    def _skip(self, reason: str, blocks: list[Block]) -> None:
        self.summary.dropped_pages[reason] += 1
        self._drop("on short pages" if reason == "too short" else f"in {reason}", blocks, [])


def _words_by_language(blocks: list[Block]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for language, run in groupby(blocks, key=lambda block: block.language):
        counts[language or "und"] += count_words(plain_text(list(run)))
    return counts
