"""The chance that a link leads to the subject: a logistic function of the signs for it, plus the worth of exploring."""

from math import exp, log
from operator import mul
from typing import NamedTuple

from gossamer.focus.evidence import Evidence
from gossamer.focus.experience import Experience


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
    siblings: float  # the best record among the blocks that hold it
    all_siblings: float  # their mean record
    folder: float
    address: float  # how well the URL's own words match
    constant: float


BY_WORDS = Signs(4.8, 0.7, 0.5, 0, 0, 1.7, 3.5, 1.6, -0.22, 1, 2, 2.5, 3, -5.2)
BY_MEANING = Signs(3, 0.5, 0.5, 2.5, 1, 1.7, 3.5, 1.6, -0.22, 1, 2, 2.5, 3, -6.2)
EXPLORE = [0.12, 0.45]


def signs_of(url: str, evidence: Evidence, address: float, experience: Experience) -> Signs:
    records = [experience.enrol(experience.block(listing), url) for listing in evidence.listings] or [0.0]
    folder = experience.folder(url)
    return Signs(
        evidence.anchor,
        evidence.context,
        evidence.label,
        evidence.near,
        evidence.near_context,
        evidence.first,
        evidence.source,
        evidence.lineage,
        log(evidence.mentions or 1),
        max(records),
        sum(records) / len(records),
        experience.enrol(folder, url) if folder else 0.0,
        address,
        1.0,
    )


def promise(signs: Signs, weights: Signs) -> float:
    return 1 / (1 + exp(-sum(map(mul, signs, weights))))


def exploration(depth: int, evidence: Evidence) -> float:
    """Menus and indexes near a seed lead to the other parts of a site. They go first when nothing looks better."""
    worth = 0.4 + 0.6 * max(evidence.menu, 1.2 * evidence.index)
    hint = max(evidence.anchor, evidence.near / 2, evidence.context / 2, evidence.near_context / 3, evidence.source / 4)
    return min(EXPLORE[0] * worth / depth**2 + EXPLORE[1] * hint**0.5 / depth, 0.5)
