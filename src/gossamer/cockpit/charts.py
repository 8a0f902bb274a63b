"""A crawl's timeline as shapes in a box of 100 by 100, which the page stretches to fit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gossamer.workspace.campaign import Sample

_SMOOTHING = 3.0  # seconds; pages are counted in batches, so a shorter span would show the batches
_BANDS = {
    "Fetched": ("good", ("fetched",)),
    "Redirected": ("info", ("redirect",)),
    "Failed": ("bad", ("http_error", "network_error")),
    "Held back": ("warn", ("blocked", "refused", "trap", "invalid")),
}


class Series(NamedTuple):
    label: str
    tone: str
    line: str  # SVG points
    area: str
    latest: float


class Chart(NamedTuple):
    top: float
    start: float
    end: float
    series: list[Series]


def charts(samples: Sequence[Sample]) -> dict[str, Chart]:
    """Rate, outcomes, queue and, for a focused crawl, harvest. There are none until two samples can be joined."""
    if len(samples) < 2:
        return {}
    times = [sample.seconds for sample in samples]
    bands = {
        (label, tone): [sum(sample.outcomes.get(name, 0) for name in names) for sample in samples]
        for label, (tone, names) in _BANDS.items()
    }
    found = {
        "rate": _stacked(times, {("Pages a second", "accent"): _rates(samples)}),
        "outcomes": _stacked(times, {key: counts for key, counts in bands.items() if any(counts) or key[1] == "good"}),
        "queue": _stacked(times, {("Queued", "accent"): [sample.waiting for sample in samples]}),
    }
    scored = {sample.seconds: sample.harvest for sample in samples if sample.harvest is not None}
    if len(scored) > 1:
        found["harvest"] = _stacked(list(scored), {("On target", "good"): list(scored.values())}, top=1)
    return found


def _rates(samples: Sequence[Sample]) -> list[float]:
    rates, earlier = [], 0
    for sample in samples[1:]:
        while sample.seconds - samples[earlier + 1].seconds >= _SMOOTHING:
            earlier += 1
        then = samples[earlier]
        pages = max(0, sample.pages - then.pages) + max(0, sample.revisited - then.revisited)
        rates.append(pages / (sample.seconds - then.seconds))
    return [rates[0], *rates]


def _stacked(
    times: Sequence[float], columns: dict[tuple[str, str], Sequence[float]], top: float | None = None
) -> Chart:
    top = top or _round_up(max(map(sum, zip(*columns.values(), strict=True))))
    xs = [100 * (time - times[0]) / (times[-1] - times[0]) for time in times]
    series, heights, floor = [], [0.0] * len(times), ["0,100", "100,100"]
    for (label, tone), values in columns.items():
        heights = [height + value for height, value in zip(heights, values, strict=True)]
        points = [f"{x:.1f},{100 - 100 * height / top:.1f}" for x, height in zip(xs, heights, strict=True)]
        series.append(Series(label, tone, " ".join(points), " ".join([*points, *reversed(floor)]), values[-1]))
        floor = points
    return Chart(top, times[0], times[-1], series[::-1])


def _round_up(value: float) -> float:
    """A round number whose half is round too."""
    scale = 10.0 ** math.floor(math.log10(max(value, 1)))
    return next(step * scale for step in (1, 2, 3, 4, 6, 8, 10) if step * scale >= value)
