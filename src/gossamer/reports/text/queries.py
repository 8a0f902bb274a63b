"""What a user typed, as an FTS5 query. None of it reaches FTS5 as syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from gossamer.page.blocks import tidy
from gossamer.page.words import fold, is_unspaced, split_words, stop_words
from gossamer.reports.text.index import spaced

_TERM = re.compile(r'(-?)(?:["“„]([^"“”]*)["“”]|(\S+))')
_MAX_QUERY = 1000  # characters
_MAX_TERMS = 32
_MIN_PREFIX = 2


class Term(NamedTuple):
    phrase: str  # in FTS5's syntax
    excluded: bool
    common: bool

    def before(self, other: "Term") -> str:
        return f"{self.phrase} + {other.phrase}"


class Query(NamedTuple):
    ranked: str
    shown: str  # matches the same pages, but no function word by itself
    optional: list[str]  # the function words that a page need not have


def parse_query(query: str) -> Query:
    """Words, "phrases", prefix*, -exclusions and OR. Anything else is just text."""
    groups: list[list[Term]] = []  # a page must match one term of each
    excluded: list[str] = []
    alternative = False
    for minus, quoted, bare in _TERM.findall(_tidied(query))[:_MAX_TERMS]:
        if bare == "OR" and groups and not alternative:
            alternative = True
        elif term := _term(minus, quoted, bare):
            if term.excluded:
                excluded.append(term.phrase)
            elif alternative:
                groups[-1].append(term)
            else:
                groups.append([term])
            alternative = False
    if not groups:  # "-v" alone can only be a search for that option
        return Query(" AND ".join(excluded), " AND ".join(excluded), [])
    # "how do I vacuum" asks about vacuuming, and a page need not say "I".
    telling = [group for group in groups if not all(term.common for term in group)] or groups
    wanted = " AND ".join(dict.fromkeys(f"({' OR '.join(term.phrase for term in group)})" for group in telling))
    optional = list(dict.fromkeys(term.phrase for group in groups if group not in telling for term in group))
    beside = ((one[-1], other[0]) for one, other in pairwise(groups) if one in telling or other in telling)
    pairs = list(dict.fromkeys(one.before(other) for one, other in beside if one.common or other.common))

    def with_any(extra: list[str]) -> str:
        """BM25 adds up each phrase of a query, required or not. So all but a lone function word count twice."""
        whole = f"{wanted} AND ({' OR '.join([f'({wanted})', *extra])})" if extra else wanted
        return f"({whole}) NOT ({' OR '.join(excluded)})" if excluded else whole

    return Query(with_any(pairs * 2 + optional), with_any(pairs), optional)


def question_query(question: str) -> str:
    """Any telling word will do. Two that stand together as in the question count again, function words included."""
    runs = (split_words(each) if is_unspaced(each) else [each.rstrip("*")] for each in _tidied(question).split())
    terms = [term for run in runs for word in run if (term := _term("", "", word))][: 2 * _MAX_TERMS]
    telling = [term for term in terms if not term.common] or terms
    pairs = [one.before(other) for one, other in pairwise(terms) if one in telling or other in telling]
    return " OR ".join(dict.fromkeys([*(term.phrase for term in telling), *pairs]))


def _tidied(query: str) -> str:
    return tidy(query[:_MAX_QUERY].encode(errors="replace").decode())


def _term(minus: str, quoted: str, bare: str) -> Term | None:
    text = quoted or bare
    if not (found := split_words(text)):
        return None
    star = "*" if bare.endswith("*") and len(found[-1]) >= _MIN_PREFIX else ""
    phrase = spaced(text).replace('"', " ")
    is_common = fold(bare).rstrip("?!.,") in stop_words("en")
    return Term(f'"{phrase}"{star}', bool(minus) and not bare.startswith("-"), is_common)
