"""The main text of a crawl's pages, without each site's template."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from msgspec import convert, msgpack, structs

from gossamer.bounded import batched
from gossamer.offline.analyser import Analyser, Result
from gossamer.page.analysis import Analysis
from gossamer.page.documents.kinds import HTML
from gossamer.page.text.template import (
    SAMPLE_PAGES,
    Outline,
    learn_template,
    outline,
    sections_of,
    text_key,
    without_template,
)
from gossamer.reports.text.reading import TEXT, Text, without_markup
from gossamer.reports.text.store import PageIndex, TemplateFile
from gossamer.store.rounds import has_open_round
from gossamer.store.scratch_sort import SortedLines

_BATCH = 500


class _Sample(NamedTuple):
    outline: Outline
    language: str | None


class _Section(NamedTuple):
    keys: set[int]  # of its template's blocks
    language: str | None  # of most of its pages
    lengths: set[int] | None = None  # of those blocks, which spares hashing the others


class Templates:
    """Each section's template, learnt from its first pages, so that it settles early in a crawl and stays put."""

    def __init__(self, analyser: Analyser, analysis: Analysis) -> None:
        self._analyser, self._analysis = analyser, without_markup(analysis)
        self.file = analyser.file(f"templates-{analysis.name}", TemplateFile, kept=analysis.kept)
        self._section = lru_cache(maxsize=1024)(self._stored)

    def update(self) -> None:
        if not self._analyser.refresh:
            return
        self._analyser.update(self._analysis)
        if (folder := self._analyser.reader.folder).round > 1:
            self._relearn(f"{folder.round} {self._analyser.identity(self._analysis)} {has_open_round(folder)}")
        while True:
            with self.file.transaction():
                grown, last = set[str](), None
                results = unseen_results(self._analyser, self._analysis, self.file, lambda url: any(self._open(url)))
                for number, url, page in islice(results, _BATCH):
                    grown.update(self._sample(url, page) if page else ())
                    last = number
                if last is None:
                    break
                self._learn(grown, last)
                self.file.set_note("after", str(last))
        self._section.cache_clear()

    def _relearn(self, state: str) -> None:
        """Once a round, so that its text does not depend on which earlier rounds were read on this machine."""
        if self.file.note("round") == state:
            return
        with self.file.transaction():
            self.file.clear()
            last = self._analyser.last_number(self._analysis)
            for batch in batched(in_order_found(self._analyser, self._analysis), lambda _: 1, _BATCH):
                self._learn({section for url, page in batch for section in self._sample(url, page)}, last)
            notes = {"edition": self._analyser.identity(self._analysis), "after": str(last), "round": state}
            for note in notes.items():
                self.file.set_note(*note)

    def _open(self, url: str) -> list[str]:
        """Those of its sections whose samples have room."""
        return [section for section in sections_of(url) if self.file.sample_size(section) < SAMPLE_PAGES]

    def _sample(self, url: str, page: Text) -> list[str]:
        """Returns the sections whose samples the page has joined."""
        if sections := self._open(url) if page.content_type == HTML and page.blocks else []:
            sample = msgpack.encode(_Sample(outline(page.blocks), page.language))
            for section in sections:
                self.file.add_sample(section, url, sample)
        return sections

    def _learn(self, grown: set[str], number: int) -> None:
        for section in grown:
            samples = [msgpack.decode(data, type=_Sample) for data in self.file.outlines(section)]
            languages = Counter(sample.language for sample in samples if sample.language)
            keys = learn_template(sample.outline for sample in samples)
            lengths = {sample.outline[key] for sample in samples for key in keys & sample.outline.keys()}
            learnt = _Section(keys, max(sorted(languages), key=languages.__getitem__, default=None), lengths)
            if learnt != self._stored(section):
                self.file.set_template(section, msgpack.encode(learnt), number)

    def _stored(self, section: str) -> _Section:
        is_ours = self.file.note("edition") == self._analyser.identity(self._analysis)  # if it is not refreshed
        data = self.file.template(section) if is_ours else None
        return msgpack.decode(data, type=_Section) if data else _Section(set(), None, set())

    def with_language(self, url: str, page: Text) -> Text:
        """A text too short to tell its language has that of its part of the site."""
        if any(block.language for block in page.blocks or page.comments):
            return page
        usual = (self._section(each).language for each in reversed(sections_of(url)))
        if not (language := next(filter(None, usual), None)):
            return page
        blocks, comments = (
            [structs.replace(b, language=language) for b in part] for part in (page.blocks, page.comments)
        )
        return structs.replace(page, blocks=blocks, comments=comments)

    def strip(self, url: str, page: Text) -> Text:
        page = self.with_language(url, page)
        sections = [self._section(each) for each in sections_of(url)] if page.content_type == HTML else []
        repeated = [False] * len(page.blocks)
        for keys, _, lengths in sections:
            for number, block in enumerate(page.blocks if keys else ()):
                if (lengths is None or len(block.text) in lengths) and text_key(block.text) in keys:
                    repeated[number] = True
        return structs.replace(page, blocks=without_template(page.blocks, repeated))


def unseen_results(
    analyser: Analyser, analysis: Analysis, file: TemplateFile | PageIndex, wanted: Callable[[str], bool] = bool
) -> Iterator[Result]:
    """The results after the file's note "after". A file made from other results is emptied first."""
    edition = analyser.identity(analysis)
    if file.note("edition") != edition:
        file.clear()
        file.set_note("edition", edition)
    return analyser.results(analysis, after=int(file.note("after") or 0), wanted=wanted)


def in_order_found(analyser: Analyser, analysis: Analysis) -> Iterator[tuple[str, Text]]:
    """A refresh leaves this order alone, whereas it moves a changed page to the end of the results."""
    with closing(SortedLines()) as lines:
        for url in analyser.urls(analysis):
            entry = analyser.reader.find(url)
            lines.add(f"{entry.shard:08x}{entry.row.id:016x} {url}".encode() if entry else f"~ {url}".encode())
        for url in (line.decode().partition(" ")[2] for line in lines):
            if page := analyser.result(analysis, url):
                yield url, page


def page_texts(analyser: Analyser) -> Iterator[tuple[str, Text]]:
    """Every page's and document's URL and text, duplicates included."""
    templates = Templates(analyser, TEXT)
    templates.update()
    return ((url, templates.strip(url, page)) for _, url, page in analyser.results(TEXT))


def text_of(analyser: Analyser, url: str) -> Text | None:
    """One page's or document's text, at once: stored if it is, else read now. None if the URL is neither."""
    if (page := analyser.result(TEXT, url)) is None:
        page = next((convert(plain, Text) for _, plain in analyser.map(TEXT.function, [url])), None)
    return page and Templates(analyser, TEXT).strip(url, page)
