"""Text with accents and case taken out, for finding names and terms however they are written."""

import re
import unicodedata
from functools import lru_cache

from gossamer.page.words import is_unspaced

# Letters that Unicode does not decompose, and marks as typesetters write them.
_PLAIN = dict(zip("øØłŁđĐðÐıςʼ’", "oOlLdDdDiσ''", strict=True))
_PLAIN |= {"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "\u00ad": "", "™": " "}
_ACCENT = re.compile("[\u0300-\u036f]")
_ASCII = bytes(range(128))
_FEW = 30


def is_letter(character: str) -> bool:
    """Counting the vowel signs of Indic scripts, but not characters that are words by themselves."""
    if character < "\u0300":
        return character.isalpha()
    return unicodedata.category(character)[0] in "LM" and not is_unspaced(character)


def without_accents(text: str) -> str:
    """Most pages hold only a few distinct characters beyond ASCII, and replacing just those is quick."""
    if text.isascii():
        return text
    others = set(text.encode(errors="ignore").translate(None, _ASCII).decode())
    changes = {character: plain for character in others if (plain := _plain(character)) != character}
    if len(changes) > _FEW:
        return text.translate(str.maketrans(changes))
    for character, plain in changes.items():
        text = text.replace(character, plain)
    return text


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    if character not in _PLAIN and unicodedata.category(character)[0] in "PSZ":
        return " "
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", _PLAIN.get(character, character)))
    return "".join(_PLAIN.get(part, part) for part in bare)


class FoldedText:
    """`cased` and `lower` have the same length, so a match in one can be inspected in the other."""

    __slots__ = ("cased", "lower")

    def __init__(self, text: str) -> None:
        self.cased = without_accents(text)
        self.lower = self.cased.lower().replace("ς", "σ")

    def is_edge(self, position: int) -> bool:
        """Whether a whole word can begin or end here."""
        pair = self.lower[position - 1 : position + 1] if position else ""
        return len(pair) < 2 or not all(is_letter(character) or character.isdigit() for character in pair)
