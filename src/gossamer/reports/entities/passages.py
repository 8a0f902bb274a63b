"""The words around a mention, as the page wrote them."""

from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from gossamer.page.folding import FoldedText, without_accents

_BEFORE, _AFTER = 80, 140


class Passages:
    """Places are those of the folded text, which may be longer or shorter than the original."""

    def __init__(self, text: str) -> None:
        self._text, self.folded = text, FoldedText(text)
        self._letter_ends: dict[int, array[int]] = {}

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.folded.cased.split("\n")))

    def line_of(self, place: int) -> int:
        return bisect_right(self._line_ends, place)

    def around(self, place: int) -> str:
        line = self._lines[number := self.line_of(place)]
        place -= self._line_ends[number - 1] if number else 0
        if not line.isascii():
            if number not in self._letter_ends:
                lengths = {letter: len(without_accents(letter)) for letter in set(line)}
                self._letter_ends[number] = array("i", accumulate(map(lengths.__getitem__, line)))
            place = bisect_right(self._letter_ends[number], place)
        start, end = max(0, place - _BEFORE), place + _AFTER
        if start:
            start = line.find(" ", start, place) + 1 or start
        if end < len(line):
            end = max(line.rfind(" ", end - 30, end), 0) or end
        return "…" * (start > 0) + " ".join(line[start:end].split()) + "…" * (end < len(line))
