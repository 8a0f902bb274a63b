"""Rows as Arrow tables and Parquet files, a batch at a time."""

import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from gossamer.bounded import batched
from gossamer.errors import require_extra
from gossamer.output.files import whole_file
from gossamer.output.rows import text_size

Rows = Iterable[Mapping[str, Any]]
Columns = Mapping[str, type]

_BATCH_ROWS = 100_000
_BATCH_CHARACTERS = 16_000_000


def require_arrow() -> None:
    require_extra("parquet", "Parquet and Arrow output", "pyarrow")


def arrow_table(rows: Rows, columns: Columns) -> Any:
    schema = _schema(columns)
    import pyarrow

    return pyarrow.Table.from_batches(_batches(rows, columns), schema)


def write_parquet(rows: Rows, columns: Columns, target: str | os.PathLike[str] | IO[bytes]) -> int:
    """Write the named columns (str, int, float, bool, list of str, datetime from ISO text); return the row count."""
    schema = _schema(columns)
    from pyarrow import parquet

    if isinstance(target, str | os.PathLike):
        with whole_file(Path(target)) as file:
            return write_parquet(rows, columns, file)
    count = 0
    with parquet.ParquetWriter(target, schema, compression="zstd") as writer:
        for batch in _batches(rows, columns):
            writer.write_batch(batch)
            count += batch.num_rows
    return count


def _schema(columns: Columns) -> Any:
    require_arrow()
    import pyarrow as pa

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    types |= {datetime: pa.timestamp("us", "UTC"), list: pa.list_(pa.string())}
    return pa.schema([(name, types[kind]) for name, kind in columns.items()])


def _batches(rows: Rows, columns: Columns) -> Iterator[Any]:
    import pyarrow

    schema = _schema(columns)
    for batch in batched(rows, text_size, _BATCH_CHARACTERS, _BATCH_ROWS):
        values = {name: [row.get(name) for row in batch] for name in columns}
        for name in (name for name, kind in columns.items() if kind is datetime):
            values[name] = [datetime.fromisoformat(v) if isinstance(v, str) else v for v in values[name]]
        yield pyarrow.RecordBatch.from_pydict(values, schema)
