"""Lines grouped into paragraphs, across columns and pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gossamer.page.documents.pdf.lines import HYPHEN, Line

Paragraph = list[Line]

BULLET = re.compile(r"[•◦▪▫■●○‣⁃∙·*–\uf0a7\uf0b7-]|(\d{1,3})[.)]")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_LEADER = re.compile(r"(?:\. ?){5}")
_NEIGHBOURS = 6  # lines on either side, from which a column's width is judged


def paragraphs_of(pages: Sequence[list[Line]]) -> list[Paragraph]:
    leading = _usual_leading(pages)
    paragraphs: list[Paragraph] = []
    room: dict[int, float] = {}  # left free at the end of each line
    for lines in pages:
        for at, line in enumerate(lines):
            near = lines[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
            column = (each for each in near if abs(each.left - line.left) < 4 * line.size)
            room[id(line)] = max(each.right for each in column) - line.right
            if at and line.baseline > lines[at - 1].baseline:
                above = paragraphs[-1] if paragraphs[-1][-1] is lines[at - 1] else _holder(paragraphs, lines[at - 1])
                goes_on = _follows(above, line, room[id(above[-1])], leading.get(line.size, 1.2 * line.size))
            elif above := _before_the_footnotes(paragraphs, line):
                goes_on = _resumes(above[-1], line, room[id(above[-1])])
            else:
                goes_on = False
            if goes_on:
                above.append(line)
            else:
                paragraphs.append([line])
    return paragraphs


def _holder(paragraphs: list[Paragraph], line: Line) -> Paragraph:
    return next(paragraph for paragraph in reversed(paragraphs) if paragraph[-1] is line)


def _usual_leading(pages: Sequence[list[Line]]) -> dict[float, float]:
    """For each size of text, the step from a line to the next of its paragraph: the least that is common."""
    steps: defaultdict[float, Counter[float]] = defaultdict(Counter)
    for lines in pages:
        for above, line in pairwise(lines):
            step = line.baseline - above.baseline
            widest = 1.5 if _SENTENCE_END.search(above.text) else 2.6  # a sentence that runs on proves a wide step
            if above.size == line.size and 0.9 <= step / line.size <= widest:
                steps[line.size][round(step * 2) / 2] += len(above.text)
    return {size: min(step for step, n in seen.items() if 3 * n >= max(seen.values())) for size, seen in steps.items()}


def _before_the_footnotes(paragraphs: list[Paragraph], line: Line) -> Paragraph:
    """The paragraph that the top of a column or page may continue."""
    recent = (each for each in paragraphs[:-20:-1] if each[-1].page >= line.page - 1)
    return next((each for each in recent if each[-1].size > 0.95 * line.size), [])


def _alike(above: Line, line: Line) -> bool:
    return abs(above.size - line.size) <= 0.12 * line.size and above.bold == line.bold


def _is_full(above: Line, line: Line, room: float) -> bool:
    """Whether the next word had to go on a new line. In some scripts a whole line is one word."""
    word = line.words[0]
    need = word.right - word.left if word.text[0] < "\u2e80" else line.size
    return above.text.endswith(HYPHEN) or room < need + 2 * line.size


def is_row(line: Line) -> bool:
    """Of a table, or a table of contents."""
    gaps = [after.left - word.right for word, after in pairwise(line.words[starts_item(line) :])]
    is_justified = len(gaps) > 1 and max(gaps) - min(gaps) < 1 and line.text[0].islower()
    return (max(gaps, default=0) > 2.5 * line.size and not is_justified) or bool(_LEADER.search(line.text))


def starts_item(line: Line) -> bool:
    """A mark that stands far from the next word is a table's cell."""
    first, *rest = line.words[:2]
    return bool(rest and BULLET.fullmatch(first.text) and rest[0].left - first.right < 4 * line.size)


def _starts_footnote(line: Line) -> bool:
    first = line.words[0]
    return first.text.isdigit() and line.baseline - first.baseline > 0.2 * line.size


def _follows(paragraph: Paragraph, line: Line, room: float, leading: float) -> bool:
    above = paragraph[-1]
    step, shift = line.baseline - above.baseline, (line.left - above.left) / line.size
    if line.fixed and all(each.fixed for each in paragraph):
        return step < 2.3 * leading and abs(above.size - line.size) < 0.5
    if step > 1.18 * leading + 0.5 or not (_alike(above, line) or above.fixed or line.fixed):
        return False
    if above.text.endswith(HYPHEN):
        return True
    has_ended = bool(_SENTENCE_END.search(above.text))
    if has_ended and _starts_footnote(line):
        return False
    if starts_item(line) and (has_ended or starts_item(paragraph[0]) or not _is_full(above, line, room)):
        return False
    if is_row(paragraph[0]) and not is_row(line):  # its last cell may go on
        return any(abs(word.left - line.left) < 1 for word in paragraph[0].words[1:])
    if is_row(line) or line.left > above.right or line.right < above.left:
        return False
    is_indented = shift > 0.8 and has_ended and not (len(paragraph) == 1 and starts_item(above))
    is_outdented = shift < -0.8 and len(paragraph) > 1 and has_ended
    runs_on = not has_ended and line.text[0].islower() and not line.fixed and room < (above.right - above.left) / 3
    return not is_indented and not is_outdented and (runs_on or _is_full(above, line, room))


def _resumes(above: Line, line: Line, room: float) -> bool:
    if above.fixed and line.fixed:
        return line.page != above.page
    if not _alike(above, line) or is_row(above) or is_row(line) or starts_item(line) or above.fixed or line.fixed:
        return False
    is_long = above.right - above.left > 12 * above.size
    return is_long and not _SENTENCE_END.search(above.text) and (line.text[0].islower() or _is_full(above, line, room))
