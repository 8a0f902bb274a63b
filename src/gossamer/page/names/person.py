"""A person's name as people vary it: with middle names, initials and titles, inverted, or the surname alone."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from gossamer.page.folding import FoldedText
from gossamer.page.names.vocabulary import BODIES, IMPERSONAL, PARTICLES, PLACES, TITLES, opens_sentences

GAP = r"[\s._\-]{1,4}"
_WORD_AND_GAP = re.compile(r"([^\W_]+(?:'[^\W_]{2,})?)([\W_]*)")
_WITHIN_A_NAME = re.compile(r"""\.?[")]?[ \-_]{0,2}["(]?""")
_INVERTED = re.compile(r", {1,2}((?:[^\W\d_]+(?:\.? |\.|-)?){1,4})")
_NEXT_WORD = re.compile(r" ([A-Z][a-z]+)")
_HEADLINE_END = re.compile(r"(?: (?:[^\sa-z,][^\s,.]*|[a-z]{1,4})){1,15}\s*$")
_LETTERS = re.compile(r"[^\W\d_]+")
_ADDS_A_BARE_S = re.compile(r" (?:und|nicht|eine?|och|og|het|een) ")  # German, Scandinavian and Dutch possessives
_NO_PERSON = BODIES | PLACES | IMPERSONAL
_LOOK_BACK, _MOST_WORDS, _MOST_UNKNOWN_MIDDLE_NAMES = 70, 5, 2


class Form(Enum):
    FULL = auto()
    INITIALS = auto()  # R. Stallman
    TITLED = auto()  # Dr Stallman
    SURNAME = auto()
    NAMESAKE = auto()  # someone else of that surname


class Sighting(NamedTuple):
    start: int
    end: int
    form: Form

    @property
    def is_full(self) -> bool:
        return self.form in (Form.FULL, Form.INITIALS)


class _Word(NamedTuple):
    start: int
    text: str


def is_personal(words: Sequence[str]) -> bool:
    """Whether these lower-case words could be given names and a surname."""
    plain = all(word.replace("'", "").isalpha() and word.upper() != word for word in words)
    return plain and 2 <= len(words) <= _MOST_WORDS and len(words[-1]) > 1 and _NO_PERSON.isdisjoint(words)


class Person:
    def __init__(self, given: Sequence[str], surname: Sequence[str]) -> None:
        self._first, *middle = _spelled_out(given)
        self._middle = [word for word in middle if word not in PARTICLES]
        self._surname = re.compile(GAP.join(map(re.escape, surname)) + "(s?)")

    def sightings(self, text: FoldedText) -> Iterator[Sighting]:
        """Each use of the surname, and how it is used."""
        takes_s = None
        for found in self._surname.finditer(text.lower):
            start, end = found.span()
            if not (text.is_edge(start) and text.is_edge(end)):
                continue
            if found[1] and takes_s is None:
                takes_s = _ADDS_A_BARE_S.search(text.lower) is not None
            if (takes_s or not found[1]) and (sighting := self._read(text.cased, start, end)):
                yield sighting

    def _read(self, cased: str, start: int, end: int) -> Sighting | None:
        before = _words_before(cased, start)
        for first in reversed(range(len(before))):
            form = self._form_of([word.text for word in before[first:]])
            # In "Michael R. Stallman" the R is no first name.
            if form is Form.FULL or (form and not (first and _is_given_name(before[first - 1].text))):
                return Sighting(before[first].start, end, form)
        if not cased[start].isupper():
            return None
        while before and before[-1].text.lower() in (*PARTICLES, *self._middle) and before[-1].text[1:]:
            start = before.pop().start
        if before and before[-1].text.lower() in TITLES:
            return Sighting(before[-1].start, end, Form.TITLED)
        if before and _is_given_name(before[-1].text):
            return Sighting(before[-1].start, end, Form.NAMESAKE)
        return self._read_on(cased, start, end)

    def _read_on(self, cased: str, start: int, end: int) -> Sighting | None:
        """A surname with nothing before it: "Stallman, R. M.", "Cook Islands", or just the surname."""
        if inverted := _INVERTED.match(cased, end):
            words = list(_LETTERS.finditer(cased, *inverted.span(1)))
            capitals = next((place for place, word in enumerate(words) if not word[0][0].isupper()), len(words))
            form = self._form_of([word[0] for word in words[:capitals]]) if capitals else None
            # In a list of people, "Stallman, Richard Jones" is two of them.
            if form and all(len(word[0]) == 1 or word[0].lower() in self._middle for word in words[1:capitals]):
                return Sighting(start, words[capitals - 1].end(), form)
        after = _NEXT_WORD.match(cased, end)
        # After Henry James, "James Joyce" is someone else. In a headline, though, any word may have a capital.
        if after and (after[1].lower() in _NO_PERSON or not _HEADLINE_END.match(cased, end)):
            return None
        return Sighting(start, end, Form.SURNAME)

    def _form_of(self, written: Sequence[str]) -> Form | None:
        """How these given names stand for ours, if they do."""
        if not (first := written[0]).isupper() or first.lower() == self._first or len(first) > 3:
            words = [word.lower() for word in written]
        else:
            words = [*first.lower(), *(word.lower() for word in written[1:])]  # JRR Tolkien
        middle = [word for word in words[1:] if word not in PARTICLES]
        unknown = [word for word in middle[len(self._middle) :] if len(word) > 1]
        if len(unknown) > _MOST_UNKNOWN_MIDDLE_NAMES or any(w in _NO_PERSON or opens_sentences(w) for w in unknown):
            return None
        if not all(map(_agree, [words[0], *middle], [self._first, *self._middle])):
            return None
        if len(self._first) == 1 and len(words[0]) > 1 and not _is_given_name(first):
            return None
        return Form.FULL if len(words[0]) > 1 or len(self._first) == 1 else Form.INITIALS


def _spelled_out(given: Sequence[str]) -> list[str]:
    """In lower case, with run-together initials apart."""
    return [part for word in given for part in (word.lower() if word.isupper() and len(word) < 4 else [word.lower()])]


def _agree(one: str, other: str) -> bool:
    return one == other or (min(len(one), len(other)) == 1 and one[0] == other[0])


def _is_given_name(word: str) -> bool:
    lower = word.lower()
    return word[0].isupper() and (len(word) == 1 or not (lower in TITLES or opens_sentences(lower)))


def _words_before(cased: str, start: int) -> list[_Word]:
    """The words that could be part of one name with the word at `start`."""
    words: list[_Word] = []
    for found in reversed(list(_WORD_AND_GAP.finditer(cased, max(0, start - _LOOK_BACK), start))[-_MOST_WORDS:]):
        word, gap = found.groups()
        is_initial, in_address = len(word) == 1, gap in ("-", "_", ".")
        ends_sentence = "." in gap and not (in_address or is_initial or word.lower() in TITLES)
        is_article = word in ("A", "I") and gap == " " and not _follows_a_name(cased, found.start())
        fits = word[0].isupper() or word in PARTICLES or (in_address and (is_initial or words))
        if ends_sentence or is_article or not (fits and _WITHIN_A_NAME.fullmatch(gap)):
            break
        words.insert(0, _Word(found.start(), word))
    return words


def _follows_a_name(cased: str, start: int) -> bool:
    previous = cased[max(0, start - 20) : start].split()[-1:]
    return bool(previous) and previous[0].isalpha() and previous[0][0].isupper()
