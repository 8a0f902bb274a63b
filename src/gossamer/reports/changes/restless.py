"""The parts of a page that differed between two requests made a moment apart. Whatever they hold, it is noise."""

from collections import Counter
from hashlib import blake2b

from gossamer.reports.changes.alignment import Version, changed_lines, changed_words
from gossamer.reports.changes.outline import END, LINK, Line


def mark_of(line: Line) -> int:
    """Tells a line from others across a site's pages."""
    digest = blake2b(f"{line.place} {line.text}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Restless:
    def __init__(self, page: Version, second_look: Version | None) -> None:
        self.page = page
        self._words: dict[int, range] = {}  # of the lines that differed only in part
        self._lines: set[int] = set()
        self.marks: set[int] = set()  # of the lines that came or went whole
        self.places: set[int] = set()  # in which most entries did, as in a list that is drawn by lot
        if second_look:
            self._compare(second_look)

    def _compare(self, other: Version) -> None:
        page = self.page
        for own, theirs in changed_lines(page, other):
            if own is not None and theirs is not None:
                spans = [each.old for each in changed_words(page.words(own), other.words(theirs))]
                span = range(spans[0].start, spans[-1].stop) if spans else range(0)
                if 2 * len(span) <= len(page.words(own)):
                    self._words[own] = span
                    continue
            if own is not None:
                self._lines.add(own)
            self.marks.update(mark_of(each.lines[n]) for each, n in ((page, own), (other, theirs)) if n is not None)
        every = Counter(line.place for line in page.lines)
        entries = Counter(page.lines[n].place for n in (*self._lines, *self._words) if _is_entry(page.lines[n]))
        replaced = {page.lines[number].place for number in self._lines}
        self.places = {place for place in replaced if entries[place] > max(1, every[place] / 2)}

    def covers(self, number: int | None, span: range) -> bool:
        if number is None:
            return False
        part = self._words.get(number)
        return number in self._lines or (part is not None and part.start <= span.start and span.stop <= part.stop)


def _is_entry(line: Line) -> bool:
    """Paragraphs share their place with the text around them, so they prove nothing about it."""
    return line.kind in ("item", "row") or (line.kind == "heading" and LINK in line.text) or line.text.endswith(END)
