"""The main text of a crawl's pages, without each site's template."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from msgspec import convert, msgpack, structs

from gossamer.offline.analyser import Analyser, Result
from gossamer.page.analysis import Analysis
from gossamer.page.text.main_text import FAST_TEXT, TEXT, PageText
from gossamer.page.text.template import SAMPLE_PAGES, learn_template, outline, sections_of, without_template
from gossamer.reports.text.store import TemplateFile, TextIndex

_BATCH = 500


class Templates:
    """Each section's template, learnt from its first pages, so that it settles early in a crawl and stays put."""

    def __init__(self, analyser: Analyser, analysis: Analysis) -> None:
        self._analyser, self._analysis = analyser, analysis
        self.file = analyser.file(f"templates-{analysis.name}", TemplateFile)
        self._keys = lru_cache(maxsize=1024)(self._stored_keys)

    def update(self) -> None:
        if not self._analyser.refresh:
            return
        self._analyser.update(self._analysis)
        while True:
            with self.file.transaction():
                batch = list(islice(unseen_results(self._analyser, self._analysis, self.file), _BATCH))
                if not batch:
                    break
                self._learn(batch)
                self.file.set_note("after", str(batch[-1].number))
        self._keys.cache_clear()

    def _learn(self, batch: list[Result]) -> None:
        grown = set()
        for _, url, page in batch:
            for section in sections_of(url):
                if page.blocks and self.file.sample_size(section) < SAMPLE_PAGES:
                    self.file.add_sample(section, url, msgpack.encode(outline(page.blocks)))
                    grown.add(section)
        for section in grown:
            keys = learn_template(map(msgpack.decode, self.file.outlines(section)))
            if keys != self._stored_keys(section):
                self.file.set_template(section, msgpack.encode(keys), batch[-1].number)

    def _stored_keys(self, section: str) -> set[int]:
        keys = self.file.template(section)
        return set(msgpack.decode(keys)) if keys else set()

    def strip(self, url: str, page: PageText) -> PageText:
        template = set[int]().union(*map(self._keys, sections_of(url)))
        return structs.replace(page, blocks=without_template(page.blocks, template))


def unseen_results(analyser: Analyser, analysis: Analysis, file: TemplateFile | TextIndex) -> Iterator[Result]:
    """The results after the file's note "after". A file made from other results is emptied first."""
    edition = analyser.identity(analysis)
    if file.note("edition") != edition:
        file.clear()
        file.set_note("edition", edition)
    return analyser.results(analysis, after=int(file.note("after") or 0))


def page_texts(analyser: Analyser, fast: bool = False) -> Iterator[tuple[str, PageText]]:
    """Every page's URL and text, duplicates included."""
    analysis = FAST_TEXT if fast else TEXT
    templates = Templates(analyser, analysis)
    templates.update()
    return ((url, templates.strip(url, page)) for _, url, page in analyser.results(analysis))


def text_of(analyser: Analyser, url: str) -> PageText | None:
    """One page's text, at once: stored if it is, else read now in the fast way. None if the URL is not a page."""
    for analysis in (TEXT, FAST_TEXT):
        if (page := analyser.result(analysis, url)) is not None:
            return Templates(analyser, analysis).strip(url, page)
    for _, plain in analyser.map(FAST_TEXT.function, [url]):
        return Templates(analyser, FAST_TEXT).strip(url, convert(plain, PageText))
    return None
