"""A window on any report that has rows, after the work that it needs has been done in the background."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gossamer.api.reports import row_listings
from gossamer.output.window import Window
from gossamer.workspace import reading
from gossamer.workspace.cached_reports import CachedReport, cached_report, work_for
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.row_blocks import BLOCK, KEPT, keep_latest

_FILES_OF_A_JOB = 3


def report_window(
    campaign: Campaign, name: str, options: Mapping[str, Any], offset: int, limit: int, wait: float
) -> tuple[Window | None, CachedReport | None]:
    """There is no window until that work has been done once. Among the options, another crawl is a `Campaign`."""
    declared = row_listings()[name]
    if declared.route:
        cached, notes = work_for(campaign, declared, options, wait)
        if cached and not cached.ready:
            return None, cached
        window = reading.listing(campaign, declared.route, offset, limit, **options)
        return replace(window, left_out=[*window.left_out, *notes]), cached

    # The others can only be read from start to end, so a block of their rows is stored.
    others = {key: value for key, value in options.items() if isinstance(value, Campaign)}
    options = {**options, **{key: other.location for key, other in others.items()}}
    keep_latest(campaign.job().stem.parent.glob("rows-*"), KEPT * _FILES_OF_A_JOB)
    start = offset - offset % BLOCK
    asked = {"report": name, "options": dict(sorted(options.items())), "start": start}
    cached = cached_report(campaign, "rows", wait=wait, other=next(iter(others.values()), None), asked=asked)
    if not cached.ready or (cached.error and not cached.current):
        return None, cached
    rows = [*map(json.loads, cached.value["rows"][offset - start :][:limit])]
    return Window(
        rows, offset, len(rows), **{key: cached.value[key] for key in ("total", "left_out", "summary")}
    ), cached
