"""Where a crawl's requests went, as last worked out."""

from dataclasses import replace

from gossamer.output.window import Window
from gossamer.reports.budget import pattern_of
from gossamer.workspace.cached_reports import CachedReport, cached_report
from gossamer.workspace.campaign import Campaign

__all__ = ["pattern_of", "shapes"]


def shapes(campaign: Campaign, offset: int, limit: int) -> tuple[CachedReport, Window]:
    cached = cached_report(campaign, "shapes")
    rows, total = (cached.value["rows"], cached.value["total"]) if cached.ready else ([], 0)
    cut = [f"These are the {len(rows):,} costliest of {total:,} shapes. Downloads has them all."]
    return cached, replace(Window.of(rows, offset, limit), left_out=cut if len(rows) < total else [])
