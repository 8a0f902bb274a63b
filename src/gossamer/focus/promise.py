"""Judges signs: by boosted trees, which `benchmarks/focus/train.py` makes, blended with weights that are set."""

from functools import cache
from importlib.resources import files
from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from gossamer.focus.columns import Column
from gossamer.focus.signs import Signs
from gossamer.page.text.model.forest import Forest

FILE = files("gossamer.focus") / "weights.npz"
# The trees know only manuals. These keep the plain signs in force on sites that are nothing like them.
_WEIGHTS = {"anchor": 4.0, "address": 4.0, "context": 1.2, "label": 0.6, "near": 1.0, "sense": 1.0, "source": 1.2}
_WEIGHTS |= {"lineage": 1.2, "best_list": 3.0, "list_score": 1.5, "list_misses": -1.0, "folder": 2.0}
_BIAS = -4.5
_SET_SHARE = 0.2
_WORTH_TRIES, _GIVING_WAY = 4, 0.2  # the tries that one good page pays for, and what each further one costs
# The survey: what it gives to each kind of link at first, and how many times that in a crawl that is lost.
_INDEX, _GUIDE, _STANDING_OUT, _DESCRIBED, _WHEN_LOST = 0.08, 0.12, 0.35, 0.5, 4
_NAMED = 0.2  # however badly its like have paid, a link that names the subject stays ahead of those with no sign
_DOUBT = 0.5  # what a lost crawl takes from all other promise
_TEXT_SHARE = 0.1  # of a page's relevance


class Judge(NamedTuple):
    """Without forests, as when the first are trained, the set weights decide alone."""

    links: Forest | None = None
    pages: Forest | None = None

    def promise(self, signs: Signs, count: int) -> Column:
        """For each link, the chance that it leads to a page of the subject, or opens the way to many."""
        odds = _BIAS + sum(weight * signs[name] for name, weight in _WEIGHTS.items())
        chance = 1 / (1 + np.exp(-odds))
        if self.links:
            chance = _SET_SHARE * chance + (1 - _SET_SHARE) * self.links.chances(as_rows(signs, count))
        # Whatever it looks like, a list or a word of the topic that has come to nothing gives way to the others.
        in_list = np.maximum(signs["list_tries"] - _WORTH_TRIES * signs["list_paid"], 0) * (1 - signs["anchor"])
        by_terms = np.maximum(signs["terms_tries"] * (1 - _WORTH_TRIES * signs["terms_record"]), 0)
        chance /= 1 + _GIVING_WAY * (in_list + by_terms * (signs["anchor"] > 0))
        return np.asarray(np.maximum(_with_survey(chance, signs), _NAMED * signs["anchor"] ** 3), np.float32)

    def relevance(self, signs: Signs) -> float:
        """The chance that a fetched page belongs to the subject."""
        score = float(signs["score"])
        if not self.pages:
            return score
        return _TEXT_SHARE * score + (1 - _TEXT_SHARE) * float(self.pages.chances(as_rows(signs, 1))[0])


def _with_survey(chance: Column, signs: Signs) -> Column:
    """Until pages convince by their own text, open the start page's guides, and take an anchor that stands out.

    The trees cannot be left to it: in a wrong section, pages vouch for each other just as in the right one.
    """
    pages, found, convincing = (float(signs[name]) for name in ("pages", "found", "convincing"))
    is_lost = min(pages / 8, 1) * max(1 - 3 * convincing / max(pages, 1), 0)
    prominence = 1 / np.maximum(signs["depth"], 1) ** 2 / (1 + signs["level"]) / (1 + signs["place"] / 40)
    fewness = 1 / (1 + signs["terms_links"] / 15) / (1 + 0.6 * signs["terms_tries"])
    worth = (_INDEX * signs["index"] + _GUIDE * signs["guide"]) * prominence
    worth += _STANDING_OUT * np.sqrt(signs["anchor"]) * signs["standing"] * fewness * (1 + signs["guide"])
    worth += _DESCRIBED * (signs["context"] / np.maximum(signs["depth"], 1)) ** 3
    survey = np.minimum(worth * (1 / (1 + found**2 / 4) + _WHEN_LOST * is_lost), 0.9)
    return np.asarray(1 - (1 - survey) * (1 - chance * (1 - _DOUBT * is_lost)))


def first_guess(anchor: float, context: float, address: float, index: bool, depth: int) -> float:
    """The promise of a link of which nothing is known but its own words."""
    odds = _BIAS + 1.3 * (_WEIGHTS["anchor"] * anchor + _WEIGHTS["context"] * context + _WEIGHTS["address"] * address)
    return 1 - (1 - (0.1 if index else 0.01) / sqrt(depth)) / (1 + exp(odds))


def as_rows(signs: Signs, count: int) -> Column:
    columns = np.empty((len(signs), count), np.float32)
    for place, values in enumerate(signs.values()):
        columns[place] = values
    return columns.T


@cache
def trained_judge() -> Judge:
    with FILE.open("rb") as file, np.load(file) as saved:
        return Judge(*(Forest(*(saved[f"{name}_{part}"] for part in Forest._fields)) for name in Judge._fields))
