"""The findings of an earlier audit, which a later one is to leave out."""

import csv
import gzip
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from gossamer.errors import UsageError
from gossamer.output.escaping import csv_cell
from gossamer.output.file_names import is_gzip
from gossamer.reports.audit.kinds import KINDS
from gossamer.web.charsets import unicode_codec

Row = Mapping[str, Any]
_NO_FINDING = re.compile(r'(?:#|"?sep=.).*\s*')  # a comment on why a finding is accepted; Excel's hint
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
    parts = (row["kind"], row["url"], row.get("page"), row.get("detail") if kind and kind.told_by_detail else "")
    # Compared as CSV would spell them, so that a baseline in either format matches.
    return hash(tuple(csv_cell(str(part or "").strip()) for part in parts))


def read_baseline(path: str | os.PathLike[str]) -> Iterator[Row]:
    """Findings saved as JSON lines, a JSON array or CSV, perhaps compressed."""
    try:
        with gzip.open(path) if is_gzip(path) else Path(path).open("rb") as raw:
            codec = unicode_codec(raw.peek(4)[:4]) or "utf-8"
            for number, row in enumerate(_rows(io.TextIOWrapper(raw, codec, newline="")), 1):
                if not isinstance(row, dict) or not all(isinstance(row.get(name), str) for name in ("kind", "url")):
                    raise ValueError(f"row {number} has no kind and url")
                if (kind := row["kind"].strip().lower()) not in KINDS:
                    raise ValueError(f"row {number} has the unknown kind {kind[:40]!r}")
                yield row | {"kind": kind}
    except OSError as error:
        raise UsageError(f"Cannot read the baseline {path}: {error.strerror or error}. {_REMEDY}") from error
    except (ValueError, EOFError, csv.Error, RecursionError) as error:
        raise UsageError(f"{path} is not a list of findings ({error}). {_REMEDY}") from error


def _rows(file: io.TextIOWrapper) -> Iterable[Any]:
    lines: Iterator[str] = (line for line in file if not _NO_FINDING.fullmatch(line))
    start = next((line for line in lines if line.strip()), "")
    lines = chain([start], lines)
    if start.lstrip().startswith("["):
        return list(json.loads("".join(lines)))
    if not start or start.lstrip().startswith("{"):
        return (json.loads(line) for line in lines if line.strip())
    table = csv.DictReader(lines, delimiter=max(",;\t", key=start.count), skipinitialspace=True)
    table.fieldnames = [name.strip().lower() for name in table.fieldnames or ()]
    if not {"kind", "url"}.issubset(table.fieldnames):
        raise ValueError("it is neither JSON nor CSV with the columns kind and url")
    return (row for row in table if any(str(value or "").strip() for value in row.values()))
