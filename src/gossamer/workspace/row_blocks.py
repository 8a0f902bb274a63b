"""A run of a report's rows, to be stored and then read a window at a time."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import gossamer
from gossamer.offline.analyser import Analyser
from gossamer.reports.catalogue import report_named

BLOCK = 1000
KEPT = 16  # blocks for one crawl


def keep_latest(files: Iterable[Path], count: int) -> None:
    """Each choice of options leaves files of its own."""
    with suppress(OSError):  # another process is doing the same
        for old in sorted(files, key=lambda path: -path.stat().st_mtime)[count:]:
            old.unlink()


def block_of(analyser: Analyser, report: str, options: Mapping[str, Any], start: int) -> dict[str, Any]:
    """All rows are read, since only then does a report know its total and what it lacks."""
    declared, values = report_named(report), dict(options)
    for each in (each for each in declared.options() if each.name in values):
        if each.names_a_crawl:
            values[each.name] = gossamer.open(values[each.name])._folder
        elif each.parse and each.repeats:
            values[each.name] = each.parse(values[each.name])
    listing, rows, total = declared(analyser, **values), [], 0
    for total, row in enumerate(listing, 1):
        if start < total <= start + BLOCK:
            rows.append(json.dumps(row, default=str))  # a page's own JSON may hold what msgpack cannot
    keep_latest(analyser.folder.glob("cached-rows-*"), KEPT - 1)
    return {"rows": rows, "total": total, "left_out": listing.left_out(), "summary": str(listing.summary or "")}
