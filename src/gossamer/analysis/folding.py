"""Text with accents and case taken out, for finding names and terms however they are written."""

import re
import unicodedata

# Letters that Unicode does not decompose, and apostrophes as typesetters write them.
_PLAIN = dict(zip("øØłŁđĐðÐıςʼ’", "oOlLdDdDiσ''", strict=True)) | {
    "ß": "ss",
    "æ": "ae",
    "Æ": "Ae",
    "œ": "oe",
    "Œ": "Oe",
}
_MARKED = re.compile(f"[\u0300-\u036f\u00ad{''.join(_PLAIN)}]")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a word may begin or end at any character.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return _MARKED.sub(lambda mark: _PLAIN.get(mark[0], ""), unicodedata.normalize("NFKD", text))


class FoldedText:
    """`cased` and `lower` have the same length, so a match in one can be inspected in the other."""

    __slots__ = ("cased", "lower")

    def __init__(self, text: str) -> None:
        self.cased = without_accents(text)
        self.lower = self.cased.lower().replace("ς", "σ")

    def is_edge(self, position: int) -> bool:
        """Whether a whole word can begin or end here."""
        pair = self.lower[position - 1 : position + 1] if position else ""
        return len(pair) < 2 or not pair.isalnum() or is_unspaced(pair)
