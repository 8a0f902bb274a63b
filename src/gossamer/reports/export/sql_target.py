"""A crawl's tables in a user's own database. Needs the sql extra."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from gossamer.errors import UsageError
from gossamer.output.sql import insert_rows, text_index, text_type


def _text_columns(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, text_type(exact=name in ("url", "source", "target"))) for name in names]


def _url_index(table: str, column: str) -> sa.Index:
    return text_index(f"{table}_by_{column}", column)


_TABLES = sa.MetaData()
sa.Table("pages", _TABLES, *_text_columns("url", "title", "content"), _url_index("pages", "url"))
sa.Table(
    "links", _TABLES, *_text_columns("source", "target"), _url_index("links", "source"), _url_index("links", "target")
)


class SqlTarget:
    """The tables `pages` and `links`, inside one transaction."""

    def __init__(self, connection: sa.Connection, name: str) -> None:
        self._connection, self.name = connection, name
        self._check_existing_tables()
        _TABLES.create_all(connection)
        self.largest_row: int | None = None
        if connection.dialect.name in ("mysql", "mariadb"):
            self.largest_row = connection.execute(sa.text("SELECT @@max_allowed_packet")).scalar()

    def _check_existing_tables(self) -> None:
        inspector = sa.inspect(self._connection)
        for table in filter(lambda table: inspector.has_table(table.name), _TABLES.sorted_tables):
            present = {column["name"].lower() for column in inspector.get_columns(table.name)}
            if absent := [name for name in table.columns.keys() if name not in present]:  # noqa: SIM118
                raise UsageError(
                    f"{self.name} has a table {table.name} without the column {absent[0]}. "
                    "Rename that table, or export to another database."
                )

    def forget(self, urls: Sequence[str]) -> None:
        """Remove pages and the links from them."""
        for column in (_TABLES.tables["pages"].c.url, _TABLES.tables["links"].c.source):
            self._connection.execute(sa.delete(column.table).where(column.in_(urls)))

    def insert(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        insert_rows(self._connection, _TABLES.tables[name], rows)
