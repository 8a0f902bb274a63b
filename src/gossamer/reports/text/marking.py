"""Where a search's query matches in one page."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate

from gossamer.reports.text.index import GAP, spaced
from gossamer.reports.text.queries import parse_query
from gossamer.reports.text.store import MATCH_END, MATCH_START, TOKENIZER

Marked = list[str]  # plain text and matches in turn

REACH = 160  # characters from a match on, which a snippet shows
_CANDIDATES = 300  # matches that may be the best
_BETWEEN = "\x1f"  # like the marks, a character that no page's text keeps
_MARK = re.compile(f"[{MATCH_START}{MATCH_END}]")


def spans_of(pieces: Marked) -> list[tuple[int, int]]:
    ends = list(accumulate(map(len, pieces)))
    return list(zip(ends[::2], ends[1::2], strict=False))


def best_match(text: str, spans: Sequence[tuple[int, int]]) -> int:
    """The number of the one with the most different matches in its reach."""

    def variety(number: int) -> int:
        reach = spans[number][0] + REACH
        return len({text[start:end].lower()[:5] for start, end in spans[number : number + 12] if end <= reach})

    return max(range(min(len(spans), _CANDIDATES)), key=variety)


def marked(query: str, title: str, texts: Sequence[str]) -> list[Marked]:
    """The index's own tokenizer decides, so that what made the page a hit is what is marked."""
    if not (expression := parse_query(query).shown):
        return [[text] for text in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE page USING fts5 (title, text, tokenize = "{TOKENIZER}")')
        db.execute("INSERT INTO page VALUES (?, ?)", (spaced(title), spaced(_BETWEEN.join(texts))))
        asked = (MATCH_START, MATCH_END, expression)
        found = db.execute("SELECT highlight(page, 1, ?, ?) FROM page WHERE page MATCH ?", asked).fetchone()
    if not (found and texts):
        return [[text] for text in texts]
    result: list[Marked] = []
    for text in found[0].replace(GAP, "").split(_BETWEEN):
        is_open = result and len(result[-1]) % 2 == 0  # a phrase goes on from the text before
        result.append(_MARK.split(MATCH_START + text if is_open else text))
    return result
