"""A PDF page's words and lines, in the order in which they are drawn, which is nearly always that of reading."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

HYPHEN = "\x02"  # pdfium's mark for one that ends a line

_WORD = re.compile(f"[^\\s{HYPHEN}]+{HYPHEN}?")
_RIGHT_TO_LEFT = re.compile(r"[.,:;!]?[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc]+[.,:;!]?")  # no digits
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.IGNORECASE)
_FIXED = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|cmtt|sftt|txtt|nimbusmon", re.IGNORECASE)


class Font(NamedTuple):
    size: float
    bold: bool
    fixed: bool


class Word(NamedTuple):
    """Places are in points, turned so that the text runs to the right and down."""

    text: str
    left: float
    right: float
    baseline: float
    font: Font
    link: str
    spaced: bool  # from the word before it


@dataclass
class Line:
    words: list[Word]
    page: int

    @cached_property
    def text(self) -> str:
        return "".join(" " * word.spaced + word.text for word in self.words).strip()

    @cached_property
    def _main(self) -> Word:
        """A word in the size that most of the line has."""
        sizes: Counter[float] = Counter()
        for word in self.words:
            sizes[word.font.size] += len(word.text)
        size = max(sizes, key=sizes.__getitem__)
        return next(word for word in self.words if word.font.size == size)

    @property
    def size(self) -> float:
        return self._main.font.size

    @property
    def baseline(self) -> float:
        return self._main.baseline

    @cached_property
    def left(self) -> float:
        return min(word.left for word in self.words)

    @cached_property
    def right(self) -> float:
        return max(word.right for word in self.words)

    @cached_property
    def bold(self) -> bool:
        return all(word.font.bold or word.font.fixed for word in self.words) and not self.fixed

    @cached_property
    def fixed(self) -> bool:
        return all(word.font.fixed for word in self.words)


def lines_of(page: Any, number: int) -> list[Line]:
    lines: list[Line] = []
    last = None
    for word in _Glyphs(page).words():
        if last and abs(word.baseline - last.baseline) < 0.6 * max(word.font.size, last.font.size):
            touches = word.font.size != (before := lines[-1].words[-1]).font.size and abs(word.left - before.right) < 1
            lines[-1].words.append(word._replace(spaced=False) if touches else word)
        else:
            lines.append(Line([word], number))
        if len(lines[-1].words) == 1 or not last or word.font.size >= last.font.size:
            last = word
    return lines


class _Setting(NamedTuple):
    font: Font
    baseline: float
    cos: float
    sin: float


class _Glyphs:
    """Asking pdfium about every glyph is slow, so only each word's ends and middle are looked at."""

    def __init__(self, page: Any) -> None:
        self._text_page = page.get_textpage()
        self._raw, self._links = self._text_page.raw, list(links_of(page))
        self._box = pdfium.FS_RECTF()
        self._settings: dict[bytes, _Setting] = {}  # by the address of the text object

    def words(self) -> Iterator[Word]:
        codes = (pdfium.FPDFText_GetUnicode(self._raw, at) for at in range(self._text_page.count_chars()))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        for match in _WORD.finditer(text):
            start, end = match.span()
            is_mixed = len({self._setting(at) for at in {start, (start + end) // 2, end - 1}}) > 1
            runs = (
                [list(run) for _, run in groupby(range(start, end), self._setting)] if is_mixed else [[start, end - 1]]
            )
            for run in runs:  # such as a number and its exponent
                yield self._word(text[run[0] : run[-1] + 1], run[0], run[-1], spaced=run[0] == start)

    def _setting(self, at: int) -> _Setting:
        drawn_by = bytes(pdfium.FPDFText_GetTextObject(self._raw, at))
        if drawn_by not in self._settings:
            matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(200)
            x, y = ctypes.c_double(), ctypes.c_double()
            pdfium.FPDFText_GetMatrix(self._raw, at, matrix)
            pdfium.FPDFText_GetFontInfo(self._raw, at, name, len(name), None)
            pdfium.FPDFText_GetCharOrigin(self._raw, at, x, y)
            size = abs(pdfium.FPDFText_GetFontSize(self._raw, at)) * math.hypot(matrix.c, matrix.d)
            cos, sin = math.cos(angle := math.atan2(matrix.b, matrix.a)), math.sin(angle)
            font = Font(round(size, 1) or 1.0, *_style(name.value))
            self._settings[drawn_by] = _Setting(font, round(x.value * sin - y.value * cos, 1), cos, sin)
        return self._settings[drawn_by]

    def _word(self, text: str, first: int, last: int, *, spaced: bool) -> Word:
        (font, baseline, cos, sin), box = self._setting(first), self._box
        corners = []
        for at in (first, last):
            pdfium.FPDFText_GetLooseCharBox(self._raw, at, box)
            corners += [(box.left, box.bottom), (box.right, box.top)]
        along = [x * cos + y * sin for x, y in corners]
        x, y = (sum(values) / 4 for values in zip(*corners, strict=True))
        link = next((url for (x0, y0, x1, y1), url in self._links if x0 <= x <= x1 and y0 <= y <= y1), "")
        if not text.isascii():  # a letter beyond the first plane may come as two halves
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if along[0] < along[2] and _RIGHT_TO_LEFT.fullmatch(text):  # its letters came in the order of drawing
                text = text[::-1]
        return Word(text, min(along), max(along), baseline, font, link, spaced)


@lru_cache(maxsize=256)
def _style(name: bytes) -> tuple[bool, bool]:
    text = name.decode("latin-1")
    return bool(_BOLD.search(text)), bool(_FIXED.search(text))


def links_of(page: Any) -> Iterator[tuple[tuple[float, float, float, float], str]]:
    """Each link's rectangle and address."""
    place, link, box = ctypes.c_int(0), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    while pdfium.FPDFLink_Enumerate(page.raw, place, ctypes.byref(link)):
        action = pdfium.FPDFLink_GetAction(link)
        if action and (size := pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0)) > 1:
            pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, address := ctypes.create_string_buffer(size), size)
            pdfium.FPDFLink_GetAnnotRect(link, box)
            (x0, x1), (y0, y1) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
            yield (x0, y0, x1, y1), address.value.decode(errors="replace")
