"""Which line of one version of a page became which of another, and which of its words differ."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import chain
from typing import NamedTuple

from gossamer.reports.changes.noise import noisy_spans, steady_address
from gossamer.reports.changes.outline import BUTTON, END, IMAGE, LINK, METER, Line

NOISE = "\ufdd4"  # the key of every noisy stretch

_MARKED = re.compile(rf"(\s*[{LINK}{IMAGE}{BUTTON}{METER}][^{END}]*{END})")
_UNSPACED = "\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef"  # scripts without spaces are compared by the character
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)")
_EXACT_UP_TO = 500  # items; beyond it the commonest are passed over, or the time would grow with the square
_MOST_MATCHED = 20_000  # items in a differing stretch; a longer one counts as replaced whole
_LOOK_AHEAD = 30
ALIKE = 0.4


class Word(NamedTuple):
    key: str  # equal for words that differ only by noise
    text: str  # with the space before it


class Stretch(NamedTuple):
    old: range
    new: range


class Version:
    """A page's lines at one time. Without that time, nothing is taken for noise."""

    def __init__(self, lines: list[Line], fetched_at: float | None) -> None:
        self.lines, self._fetched_at = lines, fetched_at
        self.words = cache(self._words)

    def keys(self, number: int) -> tuple[str, ...]:
        return tuple(word.key for word in self.words(number))

    def _words(self, number: int) -> list[Word]:
        line, above, words = self.lines[number], self.lines[number - 1].text if number else "", list[Word]()
        for at, piece in enumerate(_MARKED.split(line.text)):
            if at % 2:
                mark, inside = piece.lstrip()[0], piece.lstrip()[1:-1]
                if self._fetched_at is not None and mark != BUTTON:
                    inside = "" if mark == METER else steady_address(inside)
                words.append(Word(mark + inside, piece))
                continue
            done = 0
            for start, end, sort in (
                noisy_spans(line, piece, above, self._fetched_at) if self._fetched_at is not None else ()
            ):
                before = piece[done:start].rstrip()
                words += [*_plain(before), Word(NOISE + sort, piece[done + len(before) : end])]
                done = end
            words += _plain(piece[done:])
        if line.kind == "code" and words:  # where indentation has a meaning
            key, text = words[0]
            words[0] = Word(key + text[: len(text) - len(text.lstrip())], text)
        return words


def _plain(text: str) -> list[Word]:
    return [Word(word.lstrip(), word) for word in _WORD.findall(text)]


def differences(old: Sequence[object], new: Sequence[object]) -> Iterator[Stretch]:
    start, old_end, new_end = 0, len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    if (size := max(old_end, new_end) - start) > _MOST_MATCHED:
        yield Stretch(range(start, old_end), range(start, new_end))
        return
    matcher = SequenceMatcher(None, old[start:old_end], new[start:new_end], autojunk=size > _EXACT_UP_TO)
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag != "equal":
            yield Stretch(range(start + a, start + b), range(start + c, start + d))


Pair = tuple[int | None, int | None]


def changed_lines(old: Version, new: Version) -> Iterator[Pair]:
    """The numbers of lines that differ by more than noise. None stands opposite one that was added or removed."""
    for raw in differences(*([(line.kind, line.text) for line in each.lines] for each in (old, new))):
        for rest in differences(list(map(old.keys, raw.old)), list(map(new.keys, raw.new))):
            before, after = raw.old[rest.old.start : rest.old.stop], raw.new[rest.new.start : rest.new.stop]
            if list(chain(*map(old.keys, before))) != list(chain(*map(new.keys, after))):  # else only broken otherwise
                yield from _paired(old, new, before, after)


def _paired(old: Version, new: Version, before: range, after: range) -> Iterator[Pair]:
    """First the lines that are alike, and between them those that stand in the same place."""
    old_from, new_from = before.start, after.start
    for number in before:
        keys, place = set(old.keys(number)), old.lines[number].place
        ahead = (n for n in range(new_from, min(after.stop, new_from + _LOOK_AHEAD)) if new.lines[n].place == place)
        best, nearness = max(((likeness(keys, new.keys(n)), -n) for n in ahead), default=(0, 0))
        if best >= ALIKE:
            yield from _in_step(old, new, range(old_from, number), range(new_from, -nearness))
            yield number, -nearness
            old_from, new_from = number + 1, 1 - nearness
    yield from _in_step(old, new, range(old_from, before.stop), range(new_from, after.stop))


def likeness(keys: set[str], others: tuple[str, ...]) -> float:
    return len(keys.intersection(others)) / max(1, len(keys.union(others)))


def _in_step(old: Version, new: Version, before: range, after: range) -> Iterator[Pair]:
    done = after.start
    for number in before:
        ahead = range(done, min(after.stop, done + _LOOK_AHEAD))
        partner = next((n for n in ahead if new.lines[n].place == old.lines[number].place), None)
        if partner is not None:
            yield from ((None, n) for n in range(done, partner))
            done = partner + 1
        yield number, partner
    yield from ((None, n) for n in range(done, after.stop))


def changed_words(old: list[Word], new: list[Word]) -> Iterator[Stretch]:
    """A date may be noise in one version alone, so words that read the same are no difference either."""
    for each in differences([word.key for word in old], [word.key for word in new]):
        one_by_one = (Stretch(range(a, a + 1), range(b, b + 1)) for a, b in zip(*each, strict=True))
        for part in one_by_one if len(each.old) == len(each.new) else [each]:
            if text_of(old, part.old) != text_of(new, part.new):
                yield part


def text_of(words: list[Word], span: range) -> str:
    return "".join(word.text for word in words[span.start : span.stop])
