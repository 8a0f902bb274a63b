"""Finds a topic's words in a text, in any of their forms."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import Stemmer  # type: ignore[import-not-found, unused-ignore]

from gossamer.focus.rarity import RAREST, rarity
from gossamer.page.folding import FoldedText, is_letter
from gossamer.page.words import is_unspaced

_ALTERNATIVES = re.compile(r"[,;|、，]|\s(?:&|and|or|und|oder|et|ou|y)\s")
_WORD = re.compile(r"[^\s\-_/:()\"?!]+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_URI = re.compile(r"(?:https?://|urn:)\S+$", re.IGNORECASE)
_FILLERS = frozenset("a an the of in on for to with about by at from der die das des von le la les de du el".split())  # noqa: SIM905
_DISTINCTIVE = 6  # a stem this long seldom begins an unrelated word
_RELATIVE_WORTH = 0.7
_SHORTEST_CLIP, _CLIP_WORTH = 4, 0.5
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_MOST_LOOKED_AT = 40
_TELLING = 6  # the rarity at which an alternative counts in full, unlike the first of "reading and writing images"


def is_uri(identifier: str) -> bool:
    return _URI.match(identifier) is not None


def topic_phrase(identifier: str) -> str:
    """The topic in words. Those of a URI are in its last part."""
    if not is_uri(identifier):
        return identifier
    last = re.split("[/#:=]", unquote(identifier).rstrip("/#"))[-1]
    return _HUMP.sub(" ", re.sub(r"\.html?$|_\(.*\)$", "", last)).replace("_", " ").replace("-", " ")


class Term:
    """One word of a topic. It matches its inflections, parts of camelCase names and, for less, its relatives."""

    def __init__(self, word: str, stemmers: Sequence[Stemmer.Stemmer], *, joined: bool = False) -> None:
        self.word, self._stemmers = word, stemmers
        self._stems = [stemmer.stemWord(word) for stemmer in stemmers]
        self.rarity = rarity(self._stems[0])
        self._root = min((_shared_start(word, stem) for stem in self._stems), key=len) or word
        self._anywhere = is_unspaced(word)
        self.start = word if self._anywhere else self._root if joined else self._root[:_DISTINCTIVE]
        # "filesystem" is also written "file system".
        halves = [(word[:cut], self._root[cut:]) for cut in range(3, len(self._root) - 3)]
        spelled_apart = "|".join(f"{re.escape(left[3:])}[ ._-]{re.escape(right)}" for left, right in halves)
        compound = len(self._root) >= 8 and not joined
        self._apart = re.compile(f"{re.escape(word[:3])}(?:{spelled_apart})") if compound else None
        # A common word, as "power" is beside "PowerPC", is no clipping.
        clips = [word[:cut] for cut in range(_SHORTEST_CLIP, min(len(self.start), len(word) - 2))]
        clips = [clip for clip in clips if clip.isascii() and clip.isalpha() and rarity(clip) >= self.rarity - 1]
        self._clips = [] if joined else clips
        self.least = word[:3] if compound else self._clips[0] if self._clips else self.start

    def count_in_link(self, text: FoldedText) -> float:
        """Names and addresses clip their words, as in "auth" and "geom". That is too weak a sign for a score."""
        if (count := self.count(text)) or not self._clips or self._clips[0] not in text.lower:
            return count
        return _CLIP_WORTH * any(part.lower() in self._clips for part in _NAME_PART.findall(text.cased))

    def count(self, text: FoldedText) -> float:
        total, at = 0.0, -1
        for _ in range(_MOST_LOOKED_AT):
            at = text.lower.find(self.start, at + 1)
            if at < 0:
                break
            total += 1.0 if self._anywhere else self._worth(text, at)
        if self._apart and self.least in text.lower:
            total += len(self._apart.findall(text.lower))
        return total

    def _worth(self, text: FoldedText, start: int) -> float:
        cased, end = text.cased, start + len(self.start)
        if _splits_number(cased, start) or _splits_number(cased, start + len(self.word)):
            return 0.0
        begins_word = not start or not is_letter(cased[start - 1])
        begins_hump = cased[start].isupper() and (cased[start - 1].islower() or cased[start + 1 : start + 2].islower())
        word = text.lower[start : _end_of_word(cased, end)]
        if word == self.word or any(
            s.stemWord(word) == stem for s, stem in zip(self._stemmers, self._stems, strict=True)
        ):
            worth = 1.0
        elif len(self._root) >= _DISTINCTIVE and (word.startswith(self._root) or self.word.startswith(word)):
            worth = _RELATIVE_WORTH
        else:
            return 0.0
        if begins_word or begins_hump:
            return worth
        return _RELATIVE_WORTH * worth if len(self._root) >= _DISTINCTIVE else 0.0


class Acronym:
    """A phrase's initials, in capitals or as part of a name such as java.rmi. In prose they may be another word."""

    def __init__(self, words: Sequence[str]) -> None:
        self.least = letters = "".join(word[0] for word in words)
        self.rarity = RAREST
        self._find = re.compile(
            rf"(?<![A-Z]){letters.upper()}(?![A-Z](?![a-z])|[a-rt-z])|(?<=[./_]){letters}(?![a-z])"
        ).findall

    def count(self, text: FoldedText) -> float:
        return _RELATIVE_WORTH * len(self._find(text.cased)) if self.least in text.lower else 0.0

    count_in_link = count


def _shared_start(word: str, stem: str) -> str:
    while not word.startswith(stem):
        stem = stem[:-1]
    return stem


def _splits_number(text: str, position: int) -> bool:
    return 0 < position < len(text) and text[position - 1 : position + 1].isdigit()


def _end_of_word(cased: str, end: int) -> int:
    """Where the letters stop, or the next part of a camelCase name begins."""
    last = min(len(cased), end + 30)
    while end < last and is_letter(cased[end]):
        if cased[end].isupper() and (cased[end - 1].islower() or cased[end + 1 : end + 3].islower()):
            break
        end += 1
    return end


class Wording:
    """A topic as alternatives ("audio and MIDI"), each of one or more terms ("random numbers")."""

    def __init__(self, phrase: str, languages: Sequence[str] = ()) -> None:
        stemmers = stemmers_of(languages)
        self.phrases: list[list[Term | Acronym]] = []
        for part in _ALTERNATIVES.split(phrase.lower()):
            words = [word.rstrip(".").removesuffix("'s") for word in _WORD.findall(FoldedText(part).lower)]
            words = [word for word in words if word and word not in _FILLERS] or [word for word in words if word]
            if words:
                self.phrases.append([Term(word, stemmers) for word in dict.fromkeys(words)])
            if len(words) == 2 and "".join(words).isalpha():
                self.phrases.append([Term("".join(words), stemmers, joined=True)])
            elif len(words) > 2 and all(word.isascii() and word.isalpha() for word in words):
                self.phrases.append([Acronym(words)])
        self.terms = [term for phrase in self.phrases for term in phrase]
        self._shares = [_shares_of(phrase) for phrase in self.phrases]
        told = [sum(1 + term.rarity for term in phrase) for phrase in self.phrases]
        self._worths = [min(1.0, each / min(max(told), _TELLING)) for each in told]

    def combine(self, strengths: Sequence[float]) -> float:
        """One value from the terms' strengths. Half of a phrase is worth a quarter; any alternative will do."""
        missed, each = 1.0, iter(strengths)
        for phrase in self.phrases:
            missed *= 1 - (sum(next(each) ** 0.5 for _ in phrase) / len(phrase)) ** 2
        return 1 - missed

    def weigh(self, strengths: Sequence[float]) -> float:
        """The same for steering, where a rare word counts for more than a common one."""
        missed, each = 1.0, iter(strengths)
        for shares, worth in zip(self._shares, self._worths, strict=True):
            missed *= 1 - worth * sum(share * next(each) ** 0.5 for share in shares) ** 2
        return 1 - missed


def _shares_of(phrase: Sequence[Term | Acronym]) -> list[float]:
    weights = [(1 + term.rarity) ** 1.5 for term in phrase]
    return [weight / sum(weights) for weight in weights]


def stemmers_of(languages: Sequence[str]) -> list[Stemmer.Stemmer]:
    stemmers = []
    for language in dict.fromkeys(["en", *languages]):
        try:
            stemmers.append(Stemmer.Stemmer(language))
        except KeyError:
            continue  # words of that language match as they are written
    return stemmers
