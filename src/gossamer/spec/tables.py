"""Tables as people and spreadsheets save them: any separator, comments, and titles above the header."""

import csv
import re
from collections.abc import Callable, Iterator

Splittings = dict[str, list[list[str]]]  # the first rows under each separator

SEPARATORS = "\t;,|"
SPACES = " \t\r\n\xa0\u2007\u202f\u3000\u200b\u200e\u200f\ufeff\x1a"
_COMMENT = re.compile(r"#|```|//(?:\s|$)")


def lines_of(text: str) -> list[str]:
    """A comment becomes an empty line, so that the others keep their numbers."""
    return ["" if _COMMENT.match(line.lstrip(SPACES)) else line for line in re.split(r"\r\n|\r|\n", text)]


def read_table(
    lines: list[str],
    is_heading: Callable[[str], object],
    guess: Callable[[list[str], Splittings], str | None] = lambda sample, splittings: None,
) -> Iterator[tuple[int, list[str]]] | None:
    """Rows with their line numbers, or None if the lines are no table.

    The separator is the one that Excel's `sep=` declares, else one that frees a heading, else the caller's guess.
    """
    sample = [line.strip(" ") for line in lines if line.strip(SPACES)][:200]
    if sample and (declared := re.fullmatch(r'"?sep=([^"])"?', sample[0], re.IGNORECASE)):
        return (row for row in _rows(lines, declared[1]) if lines[row[0] - 1].strip(" ") != sample[0])
    splittings = {mark: [cells for _, cells in _rows(sample, mark) if len(cells) > 1] for mark in SEPARATORS}
    headed = (mark for mark, rows in splittings.items() if any(is_heading(cell) for row in rows[:20] for cell in row))
    separator = next(headed, None) or guess(sample, splittings)
    return _rows(lines, separator) if separator else None


def _rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """A quoted cell may span lines, but a stray quote must not swallow the rows below it."""
    start = 0
    while start < len(lines):
        following = (lines[at] + "\n" for at in range(start, min(start + 20, len(lines))))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = lines[start].split(separator), 1
        yield start + 1, cells
        start += length
