"""The parts of a page that differed between two requests made a moment apart. Whatever they hold, it is noise."""

from collections import Counter
from hashlib import blake2b

from gossamer.reports.changes.alignment import Stretch, Version, Word, changed_lines, changed_words
from gossamer.reports.changes.outline import END, LINK, Line

_A_FEW = 2  # words


def mark_of(line: Line) -> int:
    """Tells a line from others across a site's pages."""
    digest = blake2b(f"{line.place} {line.text}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Restless:
    def __init__(self, page: Version, second_look: Version | None) -> None:
        self.page = page
        self._words: dict[int, list[range]] = {}  # of the lines that differed only in part
        self._lines: set[int] = set()
        self.marks: set[int] = set()  # of the lines that came or went whole
        self.lists: set[tuple[int, int]] = set()  # that are drawn by lot or shuffled, by place and box
        if second_look:
            self._compare(second_look)
            self._find_lists(second_look)

    def _compare(self, other: Version) -> None:
        page = self.page
        for own, theirs in changed_lines(page, other):
            if own is not None and theirs is not None:
                stretches = list(changed_words(page.words(own), other.words(theirs)))
                if _differs_in_part(page.words(own), stretches):
                    self._words[own] = [each.old for each in stretches]
                    continue
            if own is not None:
                self._lines.add(own)
            self.marks.update(mark_of(each.lines[n]) for each, n in ((page, own), (other, theirs)) if n is not None)

    def _find_lists(self, other: Version) -> None:
        lines, elsewhere = self.page.lines, {(list_of(line), line.text) for line in other.lines}
        every, replaced = Counter(map(list_of, lines)), {list_of(lines[number]) for number in self._lines}
        restless = [lines[number] for number in (*self._lines, *self._words) if _is_entry(lines[number])]
        counts = Counter(map(list_of, restless))
        self.lists = {each for each in replaced if counts[each] > max(1, every[each] / 2)}
        self.lists |= {list_of(line) for line in restless if (list_of(line), line.text) in elsewhere}

    def covers(self, number: int | None, span: range) -> bool:
        if number is None or number in self._lines:
            return number is not None
        spans = self._words.get(number, [])
        if not span:
            return any(each.start <= span.start <= each.stop for each in spans)
        return all(any(word in each for each in spans) for word in span)


def _differs_in_part(words: list[Word], stretches: list[Stretch]) -> bool:
    """Figures and tokens may be many beside what lasts. Random sentences share a few words by chance."""
    differing = [words[number].key for each in stretches for number in each.old]
    if len(differing) == len(words) or (len(differing) > 1 and any(key[0] == LINK for key in differing)):
        return len(differing) * 4 < len(words)
    prose = sum(not any(map(str.isdigit, key)) for key in differing) + sum(
        max(0, len(new) - len(old)) for old, new in stretches
    )
    return prose <= max(_A_FEW, len(words) / 4)


def list_of(line: Line) -> tuple[int, int]:
    return line.place, line.box


def _is_entry(line: Line) -> bool:
    """Paragraphs share their place with the text around them, so they prove nothing about it."""
    return line.kind in ("item", "row") or (line.kind == "heading" and LINK in line.text) or line.text.endswith(END)
