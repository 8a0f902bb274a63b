"""Text cut into what is plain and what is marked, in turn."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

_LONGEST = 300  # only a title is longer


def at_spans(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *chain(*spans), len(text)])]


def naming(text: str, name: str) -> list[str]:
    """A passage may have the whole name, or only its last word."""
    forms = "|".join(map(re.escape, [name, *name.split()[-1:]]))
    return re.split(f"({forms})" if not name.isascii() else rf"\b({forms})(?!\w)", text, flags=re.IGNORECASE)


def as_phrase(passage: str) -> str:
    """The query that finds a passage."""
    return '"' + re.sub('["“”„…]', " ", passage[:_LONGEST]).strip() + '"'
