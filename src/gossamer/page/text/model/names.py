"""What the names in a page's markup and the words of its blocks suggest, as far as training has shown."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np
from turbohtml import Element

from gossamer.page.text.model.tree import Numbers, Tree

Terms = Sequence[Sequence[str]]  # for each node or block

PAGE_KINDS = ("article", "forum", "collection", "listing", "product", "service", "documentation")

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_LONGEST_NAMES = 200


class Lexicon(NamedTuple):
    """For each term, how much more of what it marks is main text than is usual."""

    names: Mapping[str, float]
    names_over_prose: Mapping[str, float]  # where they mark running text, which is harder to judge than a menu
    words: Mapping[str, float]
    page_terms: Mapping[str, int]  # each one's row of `page_kinds`
    page_kinds: Numbers  # how much a term speaks for each of PAGE_KINDS


def names_of(element: Element) -> tuple[str, ...]:
    get = element.attr
    unspoken = "unspoken" if get("aria-hidden") == "true" else None
    return _names(
        element.tag,
        unspoken,
        get("role"),
        get("id"),
        get("class"),
        get("itemprop"),
        get("data-testid"),
        get("aria-label"),
    )


@lru_cache(maxsize=16384)
def _names(tag: str, *values: str | None) -> tuple[str, ...]:
    """The tag, and each word of a name, alone and with the next."""
    names = " ".join(filter(None, [tag * ("-" in tag), *values]))[:_LONGEST_NAMES].split()
    return tuple(dict.fromkeys(chain([f"<{tag}"], *map(_terms, names))))


@lru_cache(maxsize=16384)
def _terms(name: str) -> list[str]:
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    return [*words, *map("-".join, pairwise(words))]


def kinds_of(terms: Collection[str], lexicon: Lexicon) -> Numbers:
    """How well the terms of a page fit each of PAGE_KINDS, from about 0 to about 1."""
    rows = sorted(lexicon.page_terms[term] for term in terms if term in lexicon.page_terms)
    return np.asarray(lexicon.page_kinds[rows].sum(axis=0) / (len(rows) + 1) ** 0.5)


def leanings(terms: Terms, scores: Mapping[str, float]) -> Numbers:
    """For each list of terms: the lowest, the highest and the mean of their scores. An unknown term scores 0."""
    counts = np.fromiter(map(len, terms), int, len(terms))
    found = np.fromiter(chain(map(scores.get, chain.from_iterable(terms), repeat(0.0)), [0.0]), float)
    starts = np.cumsum(counts) - counts
    bounds = np.append(starts, len(found) - 1)
    lowest, highest, total = (combine.reduceat(found, bounds)[:-1] for combine in (np.minimum, np.maximum, np.add))
    return np.where(counts[:, None] > 0, np.column_stack([lowest, highest, total / np.maximum(counts, 1)]), 0.0)


def name_features(tree: Tree, names: Terms, shares: Numbers, scores: Mapping[str, float]) -> list[Numbers]:
    """Of a block's nearest nodes, and of all above it but those that wrap the whole page."""
    own = leanings(names, scores)
    telling = own * (shares < 0.9)[:, None]
    above = [tree.handed_down(telling[:, n], combine) for n, combine in enumerate((np.minimum, np.maximum, np.add))]
    parent = tree.parent[tree.owner]
    return [own[tree.owner], own[parent], own[tree.parent[parent]], np.column_stack(above)[tree.owner]]
