"""The declared reports and exports, for the doors that offer them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gossamer.api.results import open
from gossamer.offline.analyser import Progress
from gossamer.reports.base import Listing, Report
from gossamer.reports.catalogue import listings, report_named, row_listings, summaries
from gossamer.reports.options import Option

__all__ = [
    "Listing",
    "Option",
    "Report",
    "export_targets",
    "listings",
    "opened",
    "report_named",
    "row_listings",
    "summaries",
]


@contextmanager
def opened(
    name: str, folder: str, workers: int | None = None, progress: Progress | None = None, **options: Any
) -> Iterator[Report]:
    """A report on one snapshot of a crawl, ready to be written."""
    declared, crawl = report_named(name), open(folder, round=options.pop("round", None))
    others = [each.name for each in declared.options() if each.names_a_crawl and options.get(each.name) is not None]
    options |= {other: open(options[other])._folder for other in others}
    with crawl._analysing(workers=workers, progress=progress) as analyser:
        yield declared(analyser, **options)


def export_targets() -> dict[str, str]:
    """An example of each format's target, and what it holds."""
    from gossamer.reports.export.registry import exports

    return {each.example: each.about for each in exports().values()}
