"""Cuts a stream of rows into batches."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

Rows = Iterable[Mapping[str, Any]]


def in_batches(rows: Rows, most_rows: int, most_characters: int) -> Iterator[list[Mapping[str, Any]]]:
    """Batches bounded in rows and in text, since one row can hold a whole page."""
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += sum([len(value) for value in row.values() if isinstance(value, str)])
        if len(batch) == most_rows or characters >= most_characters:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
