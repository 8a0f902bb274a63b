"""Which pages and paragraphs a corpus keeps. Whatever is dropped is counted, under its reason."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import structs

from gossamer.offline.analyser import Analyser
from gossamer.page.analysis import Analysis
from gossamer.page.blocks import Block, Kind, plain_text
from gossamer.page.documents.kinds import HTML
from gossamer.page.text.template import text_key
from gossamer.page.words import count_words
from gossamer.reports.duplicates.clusters import FINGERPRINT, duplicates
from gossamer.reports.text.corpus_summary import CorpusSummary
from gossamer.reports.text.reading import Text, without_markup
from gossamer.reports.text.store import SeenKeys
from gossamer.reports.text.texts import Templates, in_order_found

if TYPE_CHECKING:
    from gossamer.reports.text.twins import Twins

_LABEL = 40  # characters; a shorter paragraph may recur by chance
_EXACT, _NEAR = "exact duplicates", "near-duplicates"


@dataclass
class Chooser:
    """Iterate for each URL that is kept, what is kept of its text, and the words of that without the comments."""

    analyser: Analyser
    analysis: Analysis
    summary: CorpusSummary
    is_included: Callable[[str], bool]
    is_selected: bool  # the user has said what the text is, so none of it is template
    languages: Collection[str]
    prose_only: bool
    comments: bool
    keep_duplicates: bool
    unique_paragraphs: bool
    min_words: int

    def __iter__(self) -> Iterator[tuple[str, Text, int]]:
        # A page's fingerprint is of all its text, and says nothing of a part that was selected.
        is_compared = not self.keep_duplicates and self.analysis.kept
        self.analyser.update(self.analysis, *[FINGERPRINT] * is_compared)  # one pass over the archive serves both
        self.summary.failures = self.analyser.failures(self.analysis)
        self.summary.dropped_pages["unreadable"] = len(self.summary.failures)
        self._near = duplicates(self.analyser) if is_compared else None
        self._templates = Templates(self.analyser, self.analysis)
        self._templates.update()
        with ExitStack() as stack:
            self._seen = stack.enter_context(closing(SeenKeys()))
            self._twins = None if self.keep_duplicates else stack.enter_context(self._find_twins())
            for url, whole in in_order_found(self.analyser, self.analysis):
                if not self.is_included(url):
                    self._skip(whole, "matching no --include", [])
                elif kept := self._keep(url, whole):
                    yield url, *kept

    def _find_twins(self) -> "Twins":
        from gossamer.reports.text.twins import Twins  # NumPy is slow to load

        def text(url: str, page: Text) -> str:
            """With the template, which one of two hosts may have too few pages to show."""
            page = self._templates.with_language(url, page)
            blocks = page.blocks + page.comments * self.comments
            return plain_text([block for block in blocks if not self._objection(block)] if self._filters else blocks)

        bare = without_markup(self.analysis)
        results = self.analyser.results(bare)
        pages = ((url, text(url, page), page.canonical) for _, url, page in results if self.is_included(url))
        return Twins(self.analyser.reader, pages, lambda url: text(url, self.analyser.result(bare, url)))

    def _keep(self, url: str, whole: Text) -> tuple[Text, int] | None:
        whole = self._templates.with_language(url, whole)
        page = whole if self.is_selected else self._templates.strip(url, whole)
        self.summary.dropped_words["navigation and other boilerplate"] += whole.boilerplate
        self._drop("site template", whole.blocks, page.blocks)
        blocks = self._wanted(page.blocks)
        comments = self._wanted(page.comments) if self.comments else self._drop("in comments", page.comments, [])
        if not (blocks or comments) and self.min_words:
            had_text = page.blocks or page.comments
            self._skip(page, "in other languages" if had_text and self.languages else "without text", [])
            return None
        if repeats := self._repetition(url, blocks + comments):
            self._skip(page, repeats, blocks + comments)
            return None
        if self.unique_paragraphs:
            blocks, comments = self._unseen(blocks), self._unseen(comments)
        counts, in_comments = _words_by_language(blocks), _words_by_language(comments)
        if counts.total() + in_comments.total() < self.min_words:
            self._skip(page, "too short", blocks + comments)
            return None
        self.summary.pages += page.content_type == HTML
        self.summary.documents += page.content_type != HTML
        self.summary.words += counts.total() + in_comments.total()
        self.summary.languages.update(counts + in_comments)
        return structs.replace(page, blocks=blocks, comments=comments), counts.total()

    def _repetition(self, url: str, blocks: list[Block]) -> str | None:
        if self._twins is None:
            return None
        if (is_exact := self._twins.gives_way(url)) is not None:
            return _EXACT if is_exact else _NEAR
        # A cluster is represented by the first of its pages that has anything to give: under a language filter,
        # that may be a translation rather than the original.
        copy = self._near.of(url) if self._near is not None else None
        is_new_text = self._seen.add(text_key("page " + plain_text(blocks)))
        is_new_cluster = self._seen.add(text_key(f"cluster {copy.original if copy else url}"))
        return _EXACT if not is_new_text else None if is_new_cluster else _NEAR

    @property
    def _filters(self) -> bool:
        return self.prose_only or bool(self.languages)

    def _objection(self, block: Block) -> str | None:
        if self.prose_only and block.kind in (Kind.CODE, Kind.ROW):
            return "in code and tables"
        return "in other languages" if self.languages and block.language not in self.languages else None

    def _wanted(self, blocks: list[Block]) -> list[Block]:
        if not self._filters:
            return blocks
        kept: list[Block] = []
        for reason, run in groupby(blocks, self._objection):
            alike = list(run)
            kept += self._drop(reason, alike, []) if reason else alike
        return kept

    def _unseen(self, blocks: list[Block]) -> list[Block]:
        fresh = [
            block
            for block in blocks
            if block.kind is not Kind.PARAGRAPH or len(block.text) < _LABEL or self._seen.add(text_key(block.text))
        ]
        return self._drop("in repeated paragraphs", blocks, fresh)

    def _drop(self, reason: str, blocks: list[Block], kept: list[Block]) -> list[Block]:
        if len(kept) < len(blocks):
            staying = set(map(id, kept))
            gone = [block for block in blocks if id(block) not in staying]
            self.summary.dropped_words[reason] += count_words(plain_text(gone))
        return kept

    def _skip(self, page: Text, reason: str, blocks: list[Block]) -> None:
        (self.summary.dropped_pages if page.content_type == HTML else self.summary.dropped_documents)[reason] += 1
        self._drop("on short pages" if reason == "too short" else f"in {reason}", blocks, [])


def _words_by_language(blocks: list[Block]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for language, run in groupby(blocks, key=attrgetter("language")):
        counts[language or "und"] += count_words(plain_text(list(run)))
    return counts
