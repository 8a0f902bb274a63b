"""The words that tell what an example page is about."""

import math
import re
from collections import Counter, defaultdict

import Stemmer  # type: ignore[import-not-found, unused-ignore]
from stopwordsiso import stopwords

from gossamer.focus.terms import stemmers_of
from gossamer.page.blocks import Kind
from gossamer.page.navigation import BREADCRUMBS
from gossamer.page.page import Page
from gossamer.page.text.main_text import PageText
from gossamer.page.words import fold, is_unspaced, split_words, stop_words
from gossamer.web.plain_text import plain_text

KEPT = 12
_TITLE_PARTS = re.compile(r"\s[-|–—·•»]\s|\s\((?=[^()]*\)$)")
_JOINTS = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_TEXT, _OPENING = 100_000, 400
_IN_TITLE, _IN_TRAIL, _IN_OPENING, _IN_CODE = 2.0, 2.0, 1.0, 0.3
_SHARED = 1.3
_EVERYDAY, _IN_FURNITURE = 0.3, 0.5


class _Stems:
    def __init__(self, language: str | None, whole: str) -> None:
        self._stemmer: Stemmer.Stemmer = stemmers_of([language or "en"])[-1]
        self._stop_words = stop_words("en") | stop_words(language or "en")
        self.spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._uses, self._in_compounds = Counter(split_words(whole)), Counter[str]()
        for word, uses in self._uses.items():
            if len(parts := _JOINTS.split(word)) > 1:
                self._in_compounds.update({part.lower(): uses for part in parts if len(part) > 2})

    def _parts(self, word: str) -> list[str]:
        """MidiEvent is about MIDI if the page has much of MidiSystem and MidiDevice too. AppArmor stays whole."""
        parts = _JOINTS.split(word)
        is_shared = any(self._in_compounds[part.lower()] > _SHARED * self._uses[word] + 1 for part in parts)
        return parts if is_shared or "_" in word else [word]

    def of(self, text: str) -> Counter[str]:
        stems: Counter[str] = Counter()
        for word in (fold(part) for whole in split_words(text[:_LONGEST_TEXT]) for part in self._parts(whole)):
            is_long = len(word) >= (2 if is_unspaced(word) else 3)
            if is_long and not word[0].isdigit() and "'" not in word and word not in self._stop_words:
                stems[stem := self._stemmer.stemWord(word)] += 1
                self.spellings[stem][word] += 1
        return stems


def key_terms(page: Page, text: PageText) -> list[str]:
    """The most telling first. With no other page to compare, the page's own menus show what its whole site says."""
    stems = _Stems(text.language, text.text[:_LONGEST_TEXT])
    prose = "\n".join(block.text for block in text.blocks or text.comments if block.kind is not Kind.CODE)
    code = "\n".join(block.text for block in text.blocks if block.kind is Kind.CODE)
    in_prose, in_code, opening = stems.of(prose), stems.of(code), stems.of(prose[:_OPENING])
    heading = next((block.text for block in text.blocks if block.kind is Kind.HEADING), "")
    title, site = _title_and_site(page.title or "", stems, opening + stems.of(heading))
    crumbs = page.document.select_one(BREADCRUMBS)
    trail = stems.of(plain_text(crumbs)) if crumbs else Counter()
    furniture = stems.of("\n".join(map(plain_text, page.navigation)))
    everyday, worth = stopwords("en"), {}
    for stem in (in_prose | in_code | title | trail).keys() - site.keys():
        value = math.log2(1 + in_prose[stem] + _IN_CODE * in_code[stem])
        value += _IN_TITLE * (stem in title) + _IN_TRAIL * (stem in trail) + _IN_OPENING * (stem in opening)
        if stem in furniture and stem not in title and stem not in trail:
            value *= _IN_FURNITURE
        word = stems.spellings[stem].most_common(1)[0][0]
        worth[word] = value * (_EVERYDAY if word in everyday else 1)
    return sorted(worth, key=lambda word: (-worth[word], word))[:KEPT]


def _title_and_site(title: str, stems: _Stems, opening: Counter[str]) -> tuple[Counter[str], Counter[str]]:
    """The words of the title proper, and those of the site's name, which is at one end of it."""
    parts = [stems.of(part) for part in _TITLE_PARTS.split(title)]
    if len(parts) < 2:
        return parts[0], Counter()
    first, last = (len(part.keys() & opening.keys()) / (len(part) or 1) for part in (parts[0], parts[-1]))
    site = parts.pop(0 if last > first else -1)
    own = sum(parts, Counter[str]())
    return own, Counter(site.keys() - own.keys())
