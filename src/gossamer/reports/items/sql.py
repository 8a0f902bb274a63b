"""Items as a table of a user's own database. Needs the sql extra."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn

from gossamer.bounded import batched
from gossamer.errors import UsageError
from gossamer.output.rows import Row, text_size
from gossamer.output.sql import connected, insert_rows, text_index, text_type
from gossamer.output.wording import counted
from gossamer.reports.items.reading import Columns, typed
from gossamer.store.scratch_sort import SortedLines

OWN_KEY = "_key"
_BATCH_ROWS, _BATCH_VALUES, _BATCH_CHARACTERS = 500, 20_000, 2_000_000
_TYPES: dict[type, Any] = {int: sa.BigInteger, float: sa.Double, bool: sa.Boolean}
_LONGEST_NAME = 63  # bytes, in PostgreSQL


def write_sql(
    items: Iterable[tuple[str, Row]], columns: Columns, address: str | Path, name: str, key: Sequence[str]
) -> tuple[str, list[str]]:
    """Update the rows whose key is there and add the others, in one transaction. Returns a summary, and notes."""
    if not columns:
        return "There are no items to write.", []
    _check_names([*columns, *[OWN_KEY] * (not key)], key, name)
    if not key:
        key, columns = [OWN_KEY], {OWN_KEY: str, **columns}
        items = ((own, {OWN_KEY: own, **item}) for own, item in items)
    added = total = 0
    with connected(address) as (connection, database), closing(SortedLines()) as keys:
        table, columns = _prepared(connection, name, columns, key)
        size = min(_BATCH_ROWS, _BATCH_VALUES // len(columns))
        for batch in batched(_rows(items, columns, key), text_size, _BATCH_CHARACTERS, size):
            by_key = {tuple(row[each] for each in key): row for row in batch}
            for values in by_key:
                keys.add(repr(values).encode())
            added, total = added + _upsert(connection, table, key, by_key), total + len(batch)
        distinct = sum(1 for _ in groupby(keys))
    note = f"{counted(total - distinct, 'item')} took the place of an earlier one with the same {', '.join(key)}."
    summary = f"Added {counted(added, 'row')} to {name} in {database}, and updated {distinct - added:,}."
    return summary, [note] * (total > distinct)


def _check_names(fields: Sequence[str], key: Sequence[str], table: str) -> None:
    if absent := [name for name in key if name not in fields]:
        raise UsageError(f"No item has a field {absent[0]!r} for --key. They have {', '.join(fields[:20])}.")
    lowered = [name.lower() for name in fields]
    for name in (table, *fields):
        is_twice = name is not table and lowered.count(name.lower()) > 1
        if is_twice or not (name.strip() == name and name.isprintable() and 0 < len(name.encode()) <= _LONGEST_NAME):
            raise UsageError(
                f"{name!r:.80} cannot be a name in SQL, where each must be printable, at most {_LONGEST_NAME} bytes "
                "long, and unlike the others in more than case. Rename it."
            )


def _rows(items: Iterable[tuple[str, Row]], columns: Columns, key: Sequence[str]) -> Iterator[Row]:
    for _, item in items:
        if absent := [name for name in key if item.get(name) is None]:
            raise UsageError(f"An item has no {absent[0]} for --key: {item!r:.100}. --having leaves such items out.")
        yield typed(item, columns)


def _prepared(connection: sa.Connection, name: str, columns: Columns, key: Sequence[str]) -> tuple[sa.Table, Columns]:
    """The table, made or widened to hold the columns; and the types that their values must have in it."""
    inspector, columns = sa.inspect(connection), dict(columns)
    present = {each["name"].lower(): each for each in inspector.get_columns(name)} if inspector.has_table(name) else {}
    if present and (absent := [each for each in key if each.lower() not in present]):
        raise UsageError(f"The table {name} has no column {absent[0]}. Give the --key that it has, or another --table.")
    table = sa.Table(name, sa.MetaData())
    for number, (field, kind) in enumerate(columns.items()):
        if there := present.get(field.lower()):
            columns[field] = kind = _fitting(connection, name, there, kind)
        # A field's name may be anything, so the statements' parameters have names of their own.
        column_type = _TYPES[kind] if kind in _TYPES else text_type(exact=field in key)
        column = sa.Column(there["name"] if there else field, column_type, key=f"c{number}", info={"field": field})
        table.append_column(column)
        if present and not there:
            _alter(connection, name, f"ADD COLUMN {CreateColumn(column).compile(connection)}")
    if not present:
        first = _columns(table)[key[0]]
        text_index(f"{name[:40]}_by_key", first) if columns[key[0]] is str else sa.Index(f"{name[:40]}_by_key", first)
        table.create(connection)
    return table, columns


def _fitting(connection: sa.Connection, table: str, column: Any, kind: type) -> type:
    """No database may round a value, or refuse one with a message that names no field."""
    held: type = str
    with suppress(NotImplementedError):
        held = column["type"].python_type
    if held is str or (held, kind) == (float, int):
        return held
    if (held, kind) == (int, float) and connection.dialect.name != "sqlite":
        quoted = connection.dialect.identifier_preparer.quote(column["name"])
        change = "ALTER COLUMN {} TYPE" if connection.dialect.name == "postgresql" else "MODIFY {}"
        _alter(connection, table, f"{change.format(quoted)} DOUBLE PRECISION")
    return kind


def _alter(connection: sa.Connection, table: str, change: str) -> None:
    quoted = connection.dialect.identifier_preparer.quote(table)
    connection.exec_driver_sql(f"ALTER TABLE {quoted} {change}", ())


def _columns(table: sa.Table) -> dict[str, sa.Column[Any]]:
    return {column.info["field"]: column for column in table.columns}


def _upsert(connection: sa.Connection, table: sa.Table, key: Sequence[str], rows: dict[tuple[Any, ...], Row]) -> int:
    """Returns the number that were new. An update keeps the columns that the user has added."""
    columns = _columns(table)
    keys = [columns[name] for name in key]
    like = sa.select(*keys).where(*(each.in_({values[at] for values in rows}) for at, each in enumerate(keys)))
    known = rows.keys() & set(map(tuple, connection.execute(like)))
    values = {each: {columns[name].key: value for name, value in row.items()} for each, row in rows.items()}
    if new := [row for each, row in values.items() if each not in known]:
        insert_rows(connection, table, new)
    if known:
        update = table.update().where(*(each == sa.bindparam(f"key_{each.key}") for each in keys))
        old = (row for each, row in values.items() if each in known)
        connection.execute(update, [row | {f"key_{each.key}": row[each.key] for each in keys} for row in old])
    return len(new)
