"""What a scraper's handlers yielded."""

from collections.abc import Iterator
from pathlib import Path

from gossamer.crawler.status import status_of
from gossamer.errors import UsageError, require_extra
from gossamer.output.file_names import chosen_format, file_named
from gossamer.output.rows import ROW_FORMATS, write_rows
from gossamer.output.wording import counted
from gossamer.reports.base import Report, Row, Window, option
from gossamer.reports.downloads import Download, Section, as_rows
from gossamer.reports.items.reading import columns_of, keyed_items, typed

_SUFFIXES = {"parquet": "parquet", "xlsx": "xlsx", **dict.fromkeys(("sqlite", "sqlite3", "db"), "sql")}
_WORKBOOK = Download("items.xlsx", "Excel")


class Items(Report):
    """List the items that a scraper has yielded.

    -o also takes a database: postgresql://USER:PASSWORD@HOST/DB, mysql://... or sqlite:///FILE. Exporting to it
    again updates the rows by their key.
    """

    having: str | None = option(None, "Only items that have this field.", "FIELD")
    key: str | None = option(
        None, "In SQL, the fields that identify a row. Default: its request and place.", "FIELD,...", served=False
    )
    sql_table: str = option("items", "In SQL, the table.", "NAME", flags="--table", served=False)

    formats, suffixes = (*ROW_FORMATS, "parquet", "xlsx", "sql"), _SUFFIXES
    downloads = (Section("Items", "What the scraper's handlers yielded.", [*as_rows("items"), _WORKBOOK]),)

    def __post_init__(self) -> None:
        self._notes: list[str] = []

    def _keyed(self) -> Iterator[tuple[str, Row]]:
        return (each for each in keyed_items(self.reader) if self.having is None or self.having in each[1])

    def rows(self) -> Iterator[Row]:
        return (item for _, item in self._keyed())

    def window(self, offset: int, limit: int) -> Window:
        if self.having is not None:
            return super().window(offset, limit)
        items = (item for _, item in keyed_items(self.reader, offset))
        return Window.starting(items, offset, limit, status_of(self.reader).items or 0)

    def notes(self) -> list[str]:
        if not self.reader.folder.manifest.scraper:
            return ["This is no scraper's folder. `gossamer extract` takes fields from a crawl's pages."]
        if self.having is not None and next(self._keyed(), None) is None:
            return [f"No item has a field {self.having!r}."]
        return self._notes

    def write(self, format_: str | None, output: str | None) -> None:
        format_ = format_ or ("sql" if "://" in (output or "") else chosen_format(None, output, self.suffixes))
        if self.key and format_ != "sql":
            raise UsageError("--key is for SQL. Give -o a database, such as items.sqlite.")
        if format_ in ("jsonl", "json"):
            write_rows(self, (), format_, output)
        elif format_ in ROW_FORMATS:
            write_rows(self, columns_of(self), format_, output)
        elif not (output and (path := file_named(output))):
            raise UsageError(f"{format_} cannot go to stdout. Name a file with -o.")
        elif format_ == "sql":
            self._write_sql(output if "://" in output else path)
        else:
            self._write_file(format_, path)

    def _write_file(self, format_: str, path: Path) -> None:
        columns = columns_of(self)
        rows = (typed(item, columns) for item in self)
        if format_ == "parquet":
            from gossamer.output.parquet import write_parquet

            count = write_parquet(rows, columns, path)
        else:
            from gossamer.output.spreadsheets import write_workbook

            count, self._notes = write_workbook(rows, columns, "Items", path)
        self.summary = f"Wrote {counted(count, 'item')} to {path}."

    def _write_sql(self, address: str | Path) -> None:
        require_extra("sql", "SQL output", "sqlalchemy")
        from gossamer.reports.items.sql import write_sql

        key = [name.strip() for name in self.key.split(",")] if self.key else []
        self.summary, self._notes = write_sql(self._keyed(), columns_of(self), address, self.sql_table, key)
