"""Mentions of a named person, place or body."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import unquote

from gossamer.page.folding import FoldedText
from gossamer.page.names.person import GAP, Form, Person, Sighting, is_personal
from gossamer.page.names.vocabulary import GENERATIONS, HONORIFICS, LEGAL_FORMS
from gossamer.page.words import stop_words

_QUALIFIER = re.compile(r"\s+\([^()]*\)$")
_DBPEDIA = re.compile(r"^(?:(\w+)\.)?dbpedia\.org/(?:resource|page)/")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_SUFFIXES = GENERATIONS | LEGAL_FORMS
_SHORT_FORM_WORTH = 0.5
_MOST_SCORED = 100  # uses of each spelling; more would not move a score


def resource_key(uri: str) -> str:
    """Equal for the spellings of one resource's address, DBpedia's and Wikipedia's included."""
    key = unquote(uri.partition("#")[0].partition("://")[2] or uri).removeprefix("www.").rstrip("/")
    key = _DBPEDIA.sub(lambda found: f"{found[1] or 'en'}.wikipedia.org/wiki/", key)
    return key.replace(".m.wikipedia.", ".wikipedia.").replace("wikidata.org/entity/", "wikidata.org/wiki/").lower()


class _Phrase:
    """Words in a row, whatever stands between them."""

    def __init__(self, words: Iterable[str], form: Form = Form.FULL, *, cased: bool = False) -> None:
        *before, last = words
        # A full stop and a space end the sentence, unless they follow something as short as "St".
        gaps = (re.escape(word) + (r"(?!\.\s),?" if word[2:] and word not in HONORIFICS else ",?") for word in before)
        self._pattern = re.compile(GAP.join([*gaps, re.escape(last)]))
        self._form, self._cased = form, cased

    def sightings(self, text: FoldedText) -> Iterator[Sighting]:
        for found in self._pattern.finditer(text.cased if self._cased else text.lower):
            if text.is_edge(found.start()) and text.is_edge(found.end()):
                yield Sighting(*found.span(), self._form)


class Entity:
    def __init__(self, name: str, aliases: Iterable[str] = ()) -> None:
        self._finders: list[_Phrase | Person] = []
        starts: dict[str, None] = {}
        for given in (name, *aliases):
            for spelling in dict.fromkeys((given, _uninverted(given), _uninverted(given).translate(_UMLAUTS))):
                if parts := _parts(spelling):
                    in_order = spelling == _uninverted(spelling)
                    starts[self._add(parts, is_alias=given != name, in_order=in_order)] = None
        self.starts = list(starts)  # no text has a mention without holding one of these, in lower case

    def _add(self, parts: list[list[str]], *, is_alias: bool, in_order: bool) -> str:
        cased = [word for part in parts for word in part]
        words = [word.lower() for word in cased]
        if (
            len(words) == 1
            and cased[0].isupper()
            and ((is_alias and len(words[0]) < 5) or words[0] in stop_words("en"))
        ):
            self._finders.append(_Phrase(cased, cased=True))  # WHO is not who
            return words[0]
        self._finders.append(_Phrase(words))
        if in_order and parts[1:] and is_personal(words):
            surname = words[-len(parts[-1]) :]
            self._finders.append(Person(cased[: -len(surname)], surname))
        acronym = "".join(word[0] for word in cased if word[0].isupper())
        if in_order and len(acronym) >= 3:
            self._finders.append(_Phrase([acronym], Form.SURNAME, cased=True))
        return words[-1] if is_personal(words) else max(words, key=len)

    def find(self, text: FoldedText, *, known: bool = False, most: int | None = None) -> list[Sighting]:
        """The mentions, in order. `known` says that another part of the page has the name in full.

        A surname or an acronym alone counts after a fuller mention, until someone else of that surname is named.
        """
        seen = [each for finder in self._finders for each in islice(finder.sightings(text), most)]
        seen.sort(key=lambda each: (each.start, -each.end, each.form.value))
        forms = {each.form for each in seen}
        doubtful = Form.NAMESAKE in forms and Form.FULL not in forms and not known
        mentions: list[Sighting] = []
        for each in seen:
            if mentions and each.start < mentions[-1].end:
                continue
            if (form := each.form) is Form.NAMESAKE:
                known = False
            elif form is Form.FULL or (form is Form.INITIALS and not doubtful):
                mentions.append(each)
                known = True
            elif known or (form is Form.TITLED and Form.NAMESAKE not in forms):
                mentions.append(each)
        return mentions

    def find_as_spelt(self, text: FoldedText) -> list[Sighting]:
        """Only the name's own words in a row, which is far quicker."""
        return [each for finder in self._finders[:1] for each in finder.sightings(text)]

    def mentions(self, text: FoldedText, known: bool = False) -> float:
        """For a score: a full name counts 1, and a surname or an acronym a half."""
        if not known and not any(start in text.lower for start in self.starts):
            return 0.0
        found = self.find(text, known=known, most=_MOST_SCORED)
        return sum(1.0 if mention.is_full else _SHORT_FORM_WORTH for mention in found)


def _uninverted(name: str) -> str:
    """A catalogue writes the surname first."""
    surname, comma, given = _QUALIFIER.sub("", name).partition(",")
    return f"{given} {surname}" if comma and given.strip(" .").lower() not in _SUFFIXES else name


def _parts(name: str) -> list[list[str]]:
    """The name's words, without titles and suffixes. Those joined by a hyphen are one part."""
    pieces = re.split(r"[\s.,_]+", FoldedText(_QUALIFIER.sub("", name)).cased)
    parts = [part for piece in pieces if (part := [word for word in piece.split("-") if word])]
    while parts[1:] and parts[-1][0].lower() in _SUFFIXES:
        parts.pop()
    while parts[2:] and parts[0][0].lower() in HONORIFICS:
        del parts[0]
    return parts
