"""Headers, footers and page numbers: lines apart from the text that recur, or count up, from page to page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gossamer.page.documents.pdf.lines import Line

_MOST_ROWS = 3  # at either edge
_APART = 1.6  # times the size of the text, from baseline to baseline
_NEARBY = 2  # pages; left and right ones may differ
_MOSTLY = 0.6
_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))(?!\w|\.\d)", re.IGNORECASE)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


def without_running_heads(pages: Sequence[list[Line]], body_size: float) -> list[list[Line]]:
    edges = [edge for lines in pages for side in (1, -1) if (edge := _edge(lines, side, body_size))]
    marks = {id(line): _marks(line) for edge in edges for line in edge}
    pages_with: defaultdict[object, set[int]] = defaultdict(set)
    for line in (line for edge in edges for line in edge):
        for mark in marks[id(line)]:
            pages_with[mark].add(line.page)

    def recurs(line: Line) -> bool:
        nearby = {line.page + step for step in range(-_NEARBY, _NEARBY + 1) if step}
        on = (pages_with[mark] for mark in marks[id(line)])
        return line.text == str(line.page + 1) or any(
            each & nearby and len(each) >= min(3, len(pages) - 1) for each in on
        )

    # The head of a chapter of one page does not recur, but it stands where those of the others do.
    lines_at = Counter(_height(line) for lines in pages for line in lines)
    running = {id(line): line for edge in edges for line in edge if recurs(line)}
    heights = Counter(map(_height, running.values()))
    kept_for_heads = {height for height, count in heights.items() if count >= max(3, _MOSTLY * lines_at[height])}
    gone = {id(line) for edge in edges for line in edge if id(line) in running or _height(line) in kept_for_heads}
    return [[line for line in lines if id(line) not in gone] for lines in pages]


def _edge(lines: list[Line], side: int, body_size: float) -> list[Line]:
    """The few rows at the top or bottom that a gap parts from the rest. Titles are larger, and are not among them."""
    ordered = sorted(lines, key=lambda line: side * line.baseline)
    rows = end = 0
    for at, line in enumerate(ordered):
        gap = side * (ordered[at + 1].baseline - line.baseline) if at + 1 < len(ordered) else float("inf")
        if rows == _MOST_ROWS or line.size > 1.25 * body_size:
            break
        rows += gap > 1
        end = at + 1 if gap > _APART * min(body_size, line.size) else end
    return ordered[:end]


def _height(line: Line) -> int:
    return round(line.baseline / 2)


def _marks(line: Line) -> set[object]:
    """What it would share with the same line of another page: its text, or its number's distance from the page's."""
    return {(_height(line), mark) for mark in (line.text, *(number - line.page for number in _numbers(line.text)))}


def _numbers(text: str) -> Iterator[int]:
    for found in filter(None, _NUMBER.findall(text)):
        values = [int(found)] if found.isdigit() else [_ROMAN.get(letter, 0) for letter in found.lower()]
        yield sum(
            -value if value < following else value for value, following in zip(values, [*values[1:], 0], strict=True)
        )
