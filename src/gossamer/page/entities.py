"""Mentions of a named person, place or body."""

import re
from urllib.parse import unquote

from gossamer.page.folding import FoldedText

_SEPARATORS = re.compile(r"[\s.,_\-–—]+")
_GAP = r"[\s.,_\-–—]{1,4}"
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "inc", "ltd", "llc", "plc", "gmbh", "corp", "co"})
_QUALIFIER = re.compile(r"\s+\([^()]*\)$")
_DBPEDIA = re.compile(r"^(?:(\w+)\.)?dbpedia\.org/(?:resource|page)/")
_SHORT_FORM_WORTH = 0.5
_MOST_COUNTED = 50


def resource_key(uri: str) -> str:
    """Equal for the spellings of one resource's address, DBpedia's and Wikipedia's included."""
    key = unquote(uri.partition("#")[0].partition("://")[2] or uri).removeprefix("www.").rstrip("/")
    key = _DBPEDIA.sub(lambda found: f"{found[1] or 'en'}.wikipedia.org/wiki/", key)
    return key.replace(".m.wikipedia.", ".wikipedia.").replace("wikidata.org/entity/", "wikidata.org/wiki/").lower()


class Entity:
    def __init__(self, name: str) -> None:
        folded = FoldedText(_QUALIFIER.sub("", name))
        words = [word for word in _SEPARATORS.split(folded.lower) if word]
        while len(words) > 1 and words[-1] in _SUFFIXES:
            words.pop()
        spellings = [_GAP.join(map(re.escape, words))] if words else []
        if len(words) == 2:
            spellings.append(f"{re.escape(words[1])}, {re.escape(words[0])}")
        self.start = words[0] if words else ""
        self._full = [re.compile(spelling) for spelling in spellings]
        self._short = [re.compile(re.escape(form)) for form in _short_forms(words, folded.cased)]

    def mentions(self, text: FoldedText) -> float:
        """Full names count 1. After the first of them, a surname or an acronym counts a half."""
        full = sorted(span for spelling in self._full for span in _whole_words(spelling, text, text.lower, 0))
        if not full:
            return 0.0
        short = [
            start
            for form in self._short
            for start, _ in _whole_words(form, text, text.cased, full[0][1])
            if not any(first <= start < last for first, last in full)
        ]
        return len(full) + _SHORT_FORM_WORTH * len(short)


def _short_forms(words: list[str], cased: str) -> list[str]:
    if len(words) < 2:
        return []
    initials = "".join(word[0] for word in _SEPARATORS.split(cased) if word[:1].isupper())
    written = next((word for word in _SEPARATORS.split(cased) if word.lower() == words[-1]), words[-1])
    surname = written.capitalize() if written.islower() or written.isupper() else written
    return [form for form in {surname, surname.upper(), initials} if len(form) >= 3]


def _whole_words(pattern: re.Pattern[str], text: FoldedText, within: str, start: int) -> list[tuple[int, int]]:
    spans = []
    for found in pattern.finditer(within, start):
        if text.is_edge(found.start()) and text.is_edge(found.end()):
            spans.append(found.span())
            if len(spans) == _MOST_COUNTED:
                break
    return spans
