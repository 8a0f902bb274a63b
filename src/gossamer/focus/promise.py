"""A link's promise: the chance that it leads to the subject, plus the worth of exploring it."""

from math import exp, log, sqrt
from operator import mul
from typing import NamedTuple

from gossamer.focus.evidence import Evidence
from gossamer.focus.experience import Experience

_MOST_FOR_EXPLORING = 0.7
_BARREN = 0.05  # a block's record


class Signs(NamedTuple):
    """The first eight are as in `Evidence`."""

    anchor: float
    context: float
    label: float
    near: float
    near_context: float
    first: float
    source: float
    lineage: float
    mentions: float  # logarithm: what is linked from everywhere is seldom about one thing
    trusted: float  # `source`, as far as such links have paid in this crawl
    siblings: float  # the best record among the blocks that hold it
    all_siblings: float  # their mean record
    folder: float
    address: float  # how well the URL's own words match
    constant: float


# Logistic regression on benchmark crawls of the main and tuning topics, then rounded and adjusted. The weights of
# `folder` and `address` are set by judgement, since that benchmark hides URLs.
BY_WORDS = Signs(4.8, 0.9, 0.3, 0, 0, 1.3, 1.8, 1.8, -0.25, 2, 1.6, 1.3, 2.5, 3, -5)
BY_MEANING = Signs(1.3, 0.8, 0.2, 4.5, 0.2, 0.6, 2.4, 1.9, -0.45, 2.4, 2.5, 1.3, 2.5, 3, -6.3)


def signs_of(url: str, evidence: Evidence, address: float, experience: Experience) -> Signs:
    records = [experience.enrol(experience.block(listing), url) for listing in evidence.listings] or [0.0]
    # The linking pages' word counts for less once the links beside this one have come to nothing.
    credit = experience.appeal(evidence) if max(records) < _BARREN else 1.0
    folder, hearsay, source = experience.folder(url), experience.hearsay(evidence), credit * evidence.source
    return Signs(
        evidence.anchor,
        evidence.context,
        evidence.label,
        evidence.near,
        evidence.near_context,
        credit * evidence.first,
        source,
        credit * evidence.lineage,
        log(evidence.mentions or 1),
        source * (experience.enrol(hearsay, url) if hearsay else 0.75),
        max(records),
        sum(records) / len(records),
        experience.enrol(folder, url) if folder else 0.0,
        address,
        1.0,
    )


def promise(signs: Signs, weights: Signs) -> float:
    return 1 / (1 + exp(-sum(map(mul, signs, weights))))


def exploration(depth: int, evidence: Evidence, appeal: float) -> float:
    """Indexes, menus and faint hints near a seed lead to other parts of a site. They win when nothing looks better."""
    # Falling with the link's place on its page, so that sites take turns.
    kind = 4.0 if evidence.index else (1.0 if evidence.menu else 0.5) * (0.4 + 0.6 / (1 + evidence.place / 12))
    named = max(evidence.anchor, evidence.near**3 / 2, evidence.context / 3, evidence.near_context**3 / 4)
    hint = 0.7 * sqrt(named) + 0.18 * sqrt(evidence.lineage) + 0.05 * sqrt(evidence.source)
    worth = appeal * (0.14 * kind / depth + hint) / depth
    return _MOST_FOR_EXPLORING * (1 - exp(-worth / _MOST_FOR_EXPLORING))
