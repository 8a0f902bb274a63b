"""What to take from each page, and the rows that this gives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from turbohtml import Element

from gossamer.errors import UsageError
from gossamer.page.extraction.converter import Converter, Remark
from gossamer.page.extraction.fields import Field, check_expression, elements, search_json, values_of
from gossamer.page.extraction.locales import UnreadableValue, locale_named
from gossamer.page.extraction.tables import LEADING, is_layout, read_table
from gossamer.page.page import Page
from gossamer.web.data import is_json

Row = dict[str, Any]


class Extracted(NamedTuple):
    rows: list[Row]
    remarks: list[Remark]
    layout_tables: int


@dataclass(frozen=True)
class Plan:
    fields: list[Field]
    each: str | None
    tables: bool
    locale: str | None

    def __post_init__(self) -> None:
        names, syntaxes = [field.name for field in self.fields], {field.syntax for field in self.fields}
        if not (names or self.tables):
            raise UsageError("Name a field with --css, --xpath, --json or --json-ld, as in --css title=h1, or --tables")
        names += LEADING if self.tables else ()
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"Two fields are named {twice}. Give each a name of its own.")
        if self.tables and syntaxes - {"column"}:
            raise UsageError("The fields of a table are its columns. Choose among them with --column NAME=HEADER.")
        if "json" in syntaxes and len(syntaxes) > 1:
            raise UsageError("--json fields are for JSON, and the others for HTML. Extract them one after the other.")
        if self.locale is not None and locale_named(self.locale) is None:
            raise UsageError(f"--locale {self.locale} is not known. Write it like de, en-GB or pt-BR.")
        if self.each is not None:
            check_expression("--each", "json" if self.reads_json else "each", self.each)

    @property
    def reads_json(self) -> bool:
        return any(field.syntax == "json" for field in self.fields)

    def read(self, page: Page) -> Extracted | None:
        """None for a page of the other kind."""
        if is_json(page.content_type) != self.reads_json:
            return None
        converter = Converter(page, self.locale)
        if not self.tables:
            rows = [self._row(scope, page, converter) for scope in self._scopes(page)]
            return Extracted(rows, converter.remarks, 0)
        tables = self._tables(page)
        data = [table for table in tables if table is not None]
        rows = [row for number, table in enumerate(data, 1) for row in self._of(table, number, converter)]
        return Extracted(rows, converter.remarks, len(tables) - len(data))

    def _scopes(self, page: Page) -> Iterable[Any]:
        if self.each is None:
            return [page.json if self.reads_json else page.document]
        if not self.reads_json:
            return elements(self.each, page.document)
        found = search_json(self.each, page.json)
        return found if isinstance(found, list) else [] if found is None else [found]

    def _row(self, scope: Any, page: Page, converter: Converter) -> Row:
        row: Row = {}
        for field in self.fields:
            try:
                values = values_of(field, scope, page)
                row[field.name] = converter.convert(field, list(values) if field.many else next(values, None))
            except UnreadableValue as error:
                row[field.name] = None
                converter.refuse(field, str(error), "")
        return row

    def _tables(self, page: Page) -> list[Element | None]:
        """None for one that only lays out the page, unless it was asked for by name."""
        chosen: Sequence[Any] = [page.document] if self.each is None else elements(self.each, page.document)
        named = {each for each in chosen if isinstance(each, Element) and each.tag == "table"}
        tables = dict.fromkeys(
            table for each in chosen for table in ([each] if each in named else each.select("table"))
        )
        return [table if table in named or not is_layout(table) else None for table in tables]

    def _of(self, element: Element, number: int, converter: Converter) -> Iterator[Row]:
        table = read_table(element)
        places = {name.casefold(): at for at, name in reversed(list(enumerate(table.columns)))}
        wanted = {field: places.get(field.expression.casefold()) for field in self.fields}
        if wanted and all(at is None for at in wanted.values()):
            return
        for line in table.rows:
            cells = {f.name: None if at is None else converter.convert(f, line[at]) for f, at in wanted.items()}
            yield {"table": number, "caption": table.caption} | (cells or dict(zip(table.columns, line, strict=True)))
