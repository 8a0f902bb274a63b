"""The edits that make one version of a page of another, each with its context."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from gossamer.output.escaping import clip
from gossamer.reports.changes.alignment import (
    ALIKE,
    Pair,
    Stretch,
    Version,
    Word,
    changed_lines,
    changed_words,
    likeness,
    text_of,
)
from gossamer.reports.changes.outline import BUTTON, END, IMAGE, LINK, METER
from gossamer.reports.changes.restless import Restless, list_of, mark_of

MAX_EDIT = 5000  # characters of each side

_CONTEXT = 8  # words
_BRIDGED = 2  # words that two edits may have between them and still be one
_BODY = ("text", "heading", "code", "row", "item")
_SHOWN = {LINK: " <{}>", IMAGE: "[image {}]", BUTTON: "[{}]", METER: "{}"}
_PIECE = re.compile(r"\w+")
_MARKED = re.compile(rf"([{LINK}{IMAGE}{BUTTON}{METER}])([^{END}]*){END}")


class Edit(Struct):
    kind: str
    old: str
    new: str
    before: str = ""  # the words around it
    after: str = ""
    side: bool = False  # in a menu, header, footer or sidebar


class Found(Struct):
    """An edit, and what it takes to know it again on another page."""

    edit: Edit
    key: str  # the same for the same edit, whatever the page and its noise
    marks: tuple[int, ...] = ()  # of its lines, if one took the other's place


def edits_between(old: Restless, new: Restless, url: str = "") -> Iterator[Found]:
    drawn = old.lists | new.lists
    for before, after in _pairs(old, new):
        lines = [each.page.lines[n] for each, n in ((old, before), (new, after)) if n is not None]
        if any(list_of(line) in drawn for line in lines):
            continue
        was, now = (each.page.words(n) if n is not None else [] for each, n in ((old, before), (new, after)))
        differing = changed_words(was, now)
        stretches = [each for each in differing if not (old.covers(before, each.old) or new.covers(after, each.new))]
        is_body, is_side = lines[0].kind in _BODY, all(line.side for line in lines)
        is_swapped = was and now and likeness({word.key for word in was}, tuple(word.key for word in now)) < ALIKE
        for kind, stretch in _by_kind(was, now, stretches):
            gone, come = _words_in(was, now, stretch)
            context = _context(new.page, after, stretch.new) if now else _context(old.page, before, stretch.old)
            edit = Edit(kind if is_body else lines[0].kind, _shown(gone), _shown(come), *context, side=is_side)
            # A template's part of the content is the same line on every page, where a title or a footer may vary.
            key = _key(was, now, gone, come) if is_body and not is_side else _general_key(gone, come, url)
            yield Found(edit, key, tuple(map(mark_of, lines)) if is_swapped else ())


def _pairs(old: Restless, new: Restless) -> Iterator[Pair]:
    """A restless line that found no partner has taken the place of one that went, however unlike they are."""
    pairs = list(changed_lines(old.page, new.page))
    come = (after for before, after in pairs if before is None and after is not None)
    spare = Counter(
        new.page.lines[after].place for after in come if new.covers(after, range(len(new.page.words(after))))
    )
    for before, after in pairs:
        if before is not None and after is None and spare[place := old.page.lines[before].place]:
            spare[place] -= 1
        else:
            yield before, after


def _key(*parts: list[Word]) -> str:
    return "\n".join(" ".join(word.key for word in words) for words in parts)


def _general_key(gone: list[Word], come: list[Word], url: str) -> str:
    """Without the pieces of the page's own path, which a canonical or a link to edit it repeats."""
    own = set(_PIECE.findall(url.split("/", 3)[-1])) or {"index", "html"}
    pieces = [
        [_PIECE.findall(word.key) if word.key[0] == LINK else [word.key] for word in each] for each in (gone, come)
    ]
    was, now = ([piece for word in each for piece in word] for each in pieces)
    common = own.union(set(was) & set(now)) if any(word.key[0] == LINK for word in gone + come) else set()
    return "\n".join(" ".join(piece for piece in each if piece not in common) for each in (was, now))


def _by_kind(was: list[Word], now: list[Word], stretches: list[Stretch]) -> list[tuple[str, Stretch]]:
    """A button beside a picture is an edit of its own, and edits of one kind that lie close together are one."""
    edits: list[tuple[str, Stretch]] = []
    for each in stretches:
        kind = _kind(*_words_in(was, now, each))
        if edits and edits[-1][0] == kind and each.old.start - edits[-1][1].old.stop <= _BRIDGED:
            last = edits.pop()[1]
            each = Stretch(range(last.old.start, each.old.stop), range(last.new.start, each.new.stop))
        edits.append((kind, each))
    return edits


def _words_in(was: list[Word], now: list[Word], stretch: Stretch) -> tuple[list[Word], list[Word]]:
    return was[stretch.old.start : stretch.old.stop], now[stretch.new.start : stretch.new.stop]


def _kind(gone: list[Word], come: list[Word]) -> str:
    marks = {key[0] for key in {word.key for word in gone} ^ {word.key for word in come}}
    if LINK in marks and not (gone and come):
        return "entry"
    return "button" if BUTTON in marks else "image" if IMAGE in marks else "link" if LINK in marks else "text"


def _context(page: Version, number: int | None, span: range) -> tuple[str, str]:
    """From its own line, or from the line above if it is the whole of its own."""
    assert number is not None
    words = page.words(number)
    if len(span) == len(words):
        is_under_text = number and page.lines[number - 1].kind in _BODY
        return (_last(page.words(number - 1)) + " ¶" if is_under_text else ""), ""
    after = [word for word in words[span.stop :] if word.key[0] not in (LINK, IMAGE)]
    return _last(words[: span.start]), _shown(after[:_CONTEXT]) + "…" * (len(after) > _CONTEXT)


def _last(words: list[Word]) -> str:
    words = [word for word in words if word.key[0] not in (LINK, IMAGE)]
    return "…" * (len(words) > _CONTEXT) + _shown(words[-_CONTEXT:])


def _shown(words: list[Word]) -> str:
    text = _MARKED.sub(lambda marked: _SHOWN[marked[1]].format(marked[2]), text_of(words, range(len(words))))
    return clip(" ".join(text.split()), MAX_EDIT)
