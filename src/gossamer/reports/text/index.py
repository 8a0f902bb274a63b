"""The index for search and word counts."""

from collections import Counter, defaultdict
from itertools import groupby

import regex
from msgspec import msgpack

from gossamer.offline.analyser import Analyser
from gossamer.page.blocks import plain_text
from gossamer.page.text.template import text_key
from gossamer.page.words import MAX_WORD, UNSPACED, fold, split_words
from gossamer.reports.text.reading import Text
from gossamer.reports.text.store import ANY, IndexedPage, TextIndex
from gossamer.reports.text.updating import Update
from gossamer.web.urls import host_of

UNKNOWN_LANGUAGE = "und"
# Where words are not spaced, or run into their particles as in Korean, each character is a token and a query
# is a phrase of them. So any substring is found, however a dictionary would have cut the sentence.
GAP = "\u200b"
_OWN_TOKEN = regex.compile(rf"([{UNSPACED}\p{{Hangul}}]\p{{M}}*)")

_BATCH_CHARACTERS = 12_000_000
_BATCH_ENTRIES = 400_000


def spaced(text: str) -> str:
    return text if text.isascii() else GAP.join(filter(None, _OWN_TOKEN.split(text)))


def open_index(analyser: Analyser) -> TextIndex:
    """The index: up to date, unless the analyses are not to be refreshed."""
    index = analyser.file("text-index", TextIndex)
    if analyser.refresh:
        _Update(analyser, index).run("Indexing text")
    return index


class _Tally:
    """Changes to the word counts of one host and language."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.pages: Counter[str] = Counter()
        self.page_total = 0

    def add_page(self, words: list[str], sign: int) -> None:
        if sign > 0:
            self.counts.update(words)
            self.pages.update(set(words))
        else:
            self.counts.subtract(words)
            self.pages.subtract(set(words))
        self.page_total += sign

    def merge(self, other: "_Tally") -> None:
        self.counts.update(other.counts)
        self.pages.update(other.pages)
        self.page_total += other.page_total


class _Update(Update[TextIndex]):
    def __init__(self, analyser: Analyser, index: TextIndex) -> None:
        super().__init__(analyser, index)
        self._tallies: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
        self._characters = self._entries = 0

    def is_full(self) -> bool:
        return self._characters > _BATCH_CHARACTERS or self._entries > _BATCH_ENTRIES

    def put(self, url: str, page: Text | None) -> None:
        old, heir = self._index.remove(url)
        if old:
            self._count(old, -1)
        if page and self._index.add(new := _indexed(url, page)):
            self._count(new, 1)
        if heir:
            self.redo([heir])

    def _count(self, page: IndexedPage, sign: int) -> None:
        text, start = page.text.replace(GAP, ""), 0
        by_language: defaultdict[str, list[str]] = defaultdict(list)
        for language, length in msgpack.decode(page.runs):
            words = [word for word in split_words(fold(text[start : start + length])) if len(word) <= MAX_WORD]
            by_language[language] += words
            by_language[ANY] += words
            start += length + 1
        for language, words in by_language.items():
            tally = self._tallies[page.host, language]
            before = len(tally.counts)
            tally.add_page(words, sign)
            self._entries += len(tally.counts) - before + 1
        self._characters += len(text)

    def save(self) -> None:
        for (_, language), tally in list(self._tallies.items()):
            self._tallies[ANY, language].merge(tally)
        for (host, language), tally in self._tallies.items():
            rows = ((word, count, tally.pages[word]) for word, count in sorted(tally.counts.items()))
            self._index.add_counts(host, language, rows, (tally.counts.total(), tally.page_total))
        self._tallies.clear()
        self._characters = self._entries = 0


def _indexed(url: str, page: Text) -> IndexedPage:
    runs = [
        (language or UNKNOWN_LANGUAGE, plain_text(list(blocks)))
        for language, blocks in groupby(page.blocks + page.comments, key=lambda block: block.language)
    ]
    title, text = page.title or "", "\n".join(text for _, text in runs)
    lengths = msgpack.encode([(language, len(text)) for language, text in runs])
    digest = text_key(f"{title}\n{text}")
    return IndexedPage(url, host_of(url), page.language, digest, spaced(title), spaced(text), lengths)
