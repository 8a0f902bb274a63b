"""Paragraphs as HTML: headings, code, list items and prose, with their links and with words made whole again."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise, starmap

from gossamer.page.documents.markup import linked
from gossamer.page.documents.pdf.lines import HYPHEN, Line, Word
from gossamer.page.documents.pdf.paragraphs import BULLET, Paragraph, is_row, starts_item

_LONGEST_HEADING = 200
_LARGER = 1.15
_COMPOUND = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_LEADER = re.compile(r"(?: ?\.){5,}")


class Writer:
    def __init__(self, paragraphs: Sequence[Paragraph], body_size: float) -> None:
        self._paragraphs, self._body_size = paragraphs, body_size
        lines = [line for paragraph in paragraphs for line in paragraph]
        self._spellings = Counter(word for line in lines for word in _COMPOUND.findall(line.text.lower()))
        ends = ((above.words[-1], line.words[0]) for above, line in pairwise(lines) if above.text.endswith(HYPHEN))
        self._breaks_words = sum(starmap(self._spelt_solid, ends)) >= 0  # word processors seldom do
        # In a typescript the font says nothing about what is code.
        self._has_code = sum(len(line.text) for line in lines if line.fixed) < 0.9 * sum(
            len(each.text) for each in lines
        )
        sizes = {round(paragraph[0].size) for paragraph in paragraphs if self._is_heading(paragraph)}
        self._ranks = {size: min(rank, 6) for rank, size in enumerate(sorted(sizes, reverse=True), 1)}

    def _is_heading(self, paragraph: Paragraph) -> bool:
        first, text = paragraph[0], " ".join(line.text for line in paragraph)
        if len(text) > _LONGEST_HEADING or not any(map(str.isalpha, text)) or is_row(first):
            return False
        is_bold = first.bold and first.size >= 0.98 * self._body_size and not text.endswith((".", ",", ";"))
        return first.size >= _LARGER * self._body_size or is_bold

    def title(self) -> str:
        """The largest heading of the first page."""
        first = [each for each in self._paragraphs[:50] if each[0].page == self._paragraphs[0][0].page]
        largest = max(filter(self._is_heading, first), key=lambda each: each[0].size, default=[])
        return " ".join(line.text for line in largest).replace(f"{HYPHEN} ", "").replace(HYPHEN, "-")

    def html(self) -> str:
        pieces = []
        for is_list, run in groupby(self._paragraphs, self._is_item):
            if is_list:
                pieces += ["<ul>", *(_element("li", each, self._inline(each, skip=1)) for each in run), "</ul>"]
            else:
                pieces += map(self._block, run)
        return "\n".join(pieces)

    def _is_item(self, paragraph: Paragraph) -> bool:
        """A numbered item keeps its number as text, since a page's own numbering need not count up."""
        marker = BULLET.fullmatch(paragraph[0].words[0].text)
        is_item = starts_item(paragraph[0]) and not self._is_code(paragraph) and not self._is_heading(paragraph)
        return bool(is_item and marker and not marker[1])

    def _is_code(self, paragraph: Paragraph) -> bool:
        return self._has_code and all(line.fixed for line in paragraph)

    def _block(self, paragraph: Paragraph) -> str:
        if self._is_heading(paragraph):
            return _element(f"h{self._ranks[round(paragraph[0].size)]}", paragraph, self._inline(paragraph))
        if self._is_code(paragraph):
            return _element("pre", paragraph, escape("\n".join(_code_lines(paragraph))))
        return _element("p", paragraph, self._inline(paragraph))

    def _inline(self, paragraph: Paragraph, skip: int = 0) -> str:
        pieces = []
        for link, run in groupby(list(self._words(paragraph))[skip:], key=lambda each: each[0].link):
            parts = []
            for (tag, whole), words in groupby(run, key=lambda each: each[1:]):
                text = _LEADER.sub(" …", "".join(" " * word.spaced + word.text for word, *_ in words))
                inner = (linked if whole and not link else escape)(text.lstrip(" "))
                parts += [" " * text.startswith(" "), f"<{tag}>{inner}</{tag}>" if tag else inner]
            pieces += [parts[0], f'<a href="{escape(link)}">', *parts[1:], "</a>"] if link else parts
        return "".join(pieces)

    def _words(self, paragraph: Paragraph) -> Iterator[tuple[Word, str, bool]]:
        """Each with its tag, and whether it is surely whole: an address at the end of a line may go on."""
        joined = False
        for line, below in zip(paragraph, [*paragraph[1:], None], strict=True):
            for at, word in enumerate(line.words):
                word = word._replace(spaced=not joined) if at == 0 else word
                is_last = at == len(line.words) - 1 and below is not None
                if is_last and below:
                    text, joined = self._line_end(word, below.words[0])
                    word = word._replace(text=text)
                yield word._replace(text=word.text.replace(HYPHEN, "-")), self._tag(word, line), not is_last

    def _line_end(self, word: Word, following: Word) -> tuple[str, bool]:
        """A line's last word, and whether the next joins it. A hyphen stays where the document spells it so."""
        if not word.text.endswith((HYPHEN, "-")) or len(word.text) == 1:
            is_one_address = word.text + following.text[:3] in word.link or (
                word.font.fixed and following.font.fixed and word.text.endswith("/") and self._has_code
            )
            return word.text, bool(
                is_one_address or (_UNSPACED.match(word.text[-1]) and _UNSPACED.match(following.text))
            )
        is_break = word.text[-2].isalpha() and following.text[0].islower() and not word.font.fixed
        vote = self._spelt_solid(word, following) or (self._breaks_words and is_break)
        return word.text[:-1] if vote > 0 else word.text, True

    def _spelt_solid(self, word: Word, following: Word) -> int:
        """1 if the document writes the two as one word elsewhere, -1 if with a hyphen, and 0 if it does not tell."""
        halves = _COMPOUND.findall(word.text.lower())[-1:] + _COMPOUND.findall(following.text.lower())[:1]
        solid, hyphenated = self._spellings["".join(halves)], self._spellings["-".join(halves)]
        return (solid > hyphenated) - (solid < hyphenated)

    def _tag(self, word: Word, line: Line) -> str:
        rise = (line.baseline - word.baseline) / line.size
        if abs(rise) > (0.1 if word.font.size < 0.85 * line.size else 0.25) and (
            word.text.isalnum() or not word.spaced
        ):
            return "sup" if rise > 0 else "sub"
        return "code" if word.font.fixed and self._has_code else ""


def _element(tag: str, paragraph: Paragraph, inner: str) -> str:
    return f'<{tag} data-page="{paragraph[0].page + 1}">{inner}</{tag}>'


def _code_lines(paragraph: Paragraph) -> Iterator[str]:
    """Spaces are not drawn, so they are counted from where the words stand."""
    margins = {page: min(line.left for line in lines) for page, lines in groupby(paragraph, lambda line: line.page)}
    for above, line in pairwise([paragraph[0], *paragraph]):
        if line.page == above.page and line.baseline - above.baseline > 1.9 * line.size:
            yield ""
        text, longest = "", max(line.words, key=lambda word: len(word.text))
        width = max((longest.right - longest.left) / len(longest.text), 0.3 * line.size)
        for word in line.words:
            column = min(round((word.left - margins[line.page]) / width), 200)
            text += " " * max(column - len(text), bool(text) and word.spaced) + word.text
        yield text.replace(HYPHEN, "-")
