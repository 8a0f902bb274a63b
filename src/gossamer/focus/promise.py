"""The chance that a link leads to a page on the subject: a logistic function of the signs for it."""

from math import exp, log, log1p
from operator import mul
from typing import NamedTuple

from gossamer.focus.evidence import Evidence
from gossamer.focus.experience import Experience


class Signs(NamedTuple):
    constant: float
    anchor: float
    context: float
    label: float
    near: float
    near_context: float
    address: float
    source: float
    votes: float
    lineage: float
    hub: float
    content: float
    best_block: float
    mean_block: float
    log_block: float
    log_mean: float
    folder: float
    depth: float


BY_WORDS = Signs(-3, 3, 1.5, 1, 0, 0, 2, 0.5, 0.5, 1, 0.4, 0.1, 1, 2, 0.3, 0, 2, -0.1)
BY_MEANING = Signs(-3.5, 2, 1, 1, 2, 1, 2, 0.5, 0.5, 1, 0.4, 0.1, 1, 2, 0.3, 0, 2, -0.1)


def signs_of(url: str, depth: int, evidence: Evidence, experience: Experience) -> Signs:
    groups = [experience.block(listing) for listing in evidence.listings]
    outlooks = [group.outlook for group in groups] or [0.04]
    for group in groups:
        experience.enrol(group, url)
    best, mean = max(outlooks), sum(outlooks) / len(outlooks)
    return Signs(
        1.0,
        evidence.anchor,
        evidence.context,
        evidence.label,
        evidence.near,
        evidence.near_context,
        evidence.address,
        evidence.source,
        log1p(evidence.votes),
        evidence.lineage,
        evidence.hub,
        evidence.content,
        best,
        mean,
        log(best),
        log(mean),
        0.0,
        log1p(depth),
    )


def promise(signs: Signs, weights: Signs) -> float:
    return 1 / (1 + exp(-sum(map(mul, signs, weights))))
