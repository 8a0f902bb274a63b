"""The findings of an earlier audit, which a later one is to leave out."""

import gzip
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gossamer.errors import UsageError
from gossamer.output.escaping import csv_cell
from gossamer.output.file_names import is_gzip
from gossamer.reports.audit.kinds import CHECKS, KINDS
from gossamer.spec.tables import lines_of, read_table
from gossamer.spec.text import decode

Row = Mapping[str, Any]
_REMEDY = "Make one with `gossamer audit DIR --format jsonl -o FILE`, or name an earlier crawl's folder."


def only_new(rows: Iterable[Row], known: Iterable[Row]) -> Iterator[Row]:
    """Line numbers do not count, so editing a page does not renew its findings; one more of the same is new."""
    allowance = Counter(map(_identity, known))
    for row in rows:
        if allowance[identity := _identity(row)] > 0:
            allowance[identity] -= 1
        else:
            yield row


def _identity(row: Row) -> int:
    kind = KINDS.get(row["kind"])
    told_by = "detail" if kind and kind.told_by_detail else "kind" if row["kind"] in CHECKS else "check"
    parts = (row["kind"], row["url"], row.get("page"), row.get(told_by))
    # Compared as CSV would spell them, so that a baseline in either format matches.
    return hash(tuple(csv_cell(str(part or "").strip()) for part in parts))


def read_baseline(path: str | os.PathLike[str]) -> Iterator[Row]:
    """Findings saved as JSON lines, a JSON array or CSV, perhaps compressed."""
    try:
        data = Path(path).read_bytes()
        for number, row in enumerate(_rows(lines_of(decode(gzip.decompress(data) if is_gzip(path) else data))), 1):
            if not isinstance(row, dict) or not all(isinstance(row.get(name), str) for name in ("kind", "url")):
                raise ValueError(f"row {number} has no kind and url")
            if (kind := row["kind"].strip().lower()) not in KINDS:
                raise ValueError(f"row {number} has the unknown kind {kind[:40]!r}")
            yield row | {"kind": kind}
    except OSError as error:
        raise UsageError(f"Cannot read the baseline {path}: {error.strerror or error}. {_REMEDY}") from error
    except (ValueError, EOFError, RecursionError) as error:
        raise UsageError(f"{path} is not a list of findings ({error}). {_REMEDY}") from error


def _rows(lines: list[str]) -> Iterable[Any]:
    start = next(filter(None, map(str.strip, lines)), "{")
    if start.startswith("["):
        return list(json.loads("\n".join(lines)))
    if start.startswith("{"):
        return (json.loads(line) for line in lines if line.strip())
    table = (cells for _, cells in read_table(lines, lambda cell: cell.strip().lower() == "kind") or ())
    for header in table:
        if {"kind", "url"}.issubset(names := [name.strip().lower() for name in header]):
            return (dict(zip(names, cells, strict=False)) for cells in table if any(map(str.strip, cells)))
    raise ValueError("it is neither JSON nor CSV with the columns kind and url")
