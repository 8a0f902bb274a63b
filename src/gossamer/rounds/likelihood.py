"""How likely a page is to have changed since it was last asked for. Time is counted in rounds.

Each page is taken to change at a steady rate of its own, one of a few. Its place and date make some rates more
credible than others, and every visit then counts for or against each.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_RATES = (0.002, 0.008, 0.03, 0.1, 0.3, 1.0, 3.0)  # changes in a round
_RARITY = 0.85  # of each rate, against the next slower one, for an ordinary page
_FADING = 0.9  # the weight of a visit, against the one after it: pages change their habits
_WEEK, _YEAR = 7 * 86_400, 365 * 86_400


class Look(NamedTuple):
    after: int  # rounds since the one before
    edited: bool


def liveliness(*, is_page: bool, depth: int, is_hub: bool, age: float | None) -> float:
    """Above 1 for a URL that is expected to change more often than most. `age` is by a sitemap or feed, in seconds."""
    place = 0.5 if not is_page else (1.6 if depth == 0 else 1.15 if depth == 1 else 1.0) * (1.3 if is_hub else 1.0)
    return place * (1.0 if age is None else 1.3 if age < _WEEK else 0.7 if age > _YEAR else 1.0)


def chance_of_change(lively: float, looks: Iterable[Look], waited: int) -> float:
    """The latest look comes first."""
    return _chance(lively, tuple(looks), waited)


@lru_cache(maxsize=10_000)  # most pages share their history with many others
def _chance(lively: float, looks: tuple[Look, ...], waited: int) -> float:
    credence = [(_RARITY * lively) ** step for step in range(len(_RATES))]
    for number, look in enumerate(looks):
        for step, rate in enumerate(_RATES):
            still = math.exp(-min(rate * look.after, 30))
            credence[step] *= (1 - still if look.edited else still) ** (_FADING**number)
    changed = (weight * -math.expm1(-rate * waited) for weight, rate in zip(credence, _RATES, strict=True))
    return sum(changed) / sum(credence)
