"""People, places and organisations, with their pages."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from gossamer.errors import UsageError
from gossamer.output.rows import write_rows
from gossamer.output.wording import counted
from gossamer.reports.base import Report, Row, Section, as_rows, option
from gossamer.reports.entities.mentions import PASSAGES, Mentions
from gossamer.reports.entities.names import Named, Names, named_in
from gossamer.reports.entities.reading import NAMES
from gossamer.spec.options import build_spec

_PAGE_COLUMNS = ("url", "title", "name", "uri", "mentions", "passages")


class Entities(Report):
    """List the spec's entities, and then the other names that the crawl met, by the pages that mention them.

    With a NAME or URI, list its pages and passages instead. It need not be in the list, and may have aliases after |.
    """

    entity: str | None = option(None, "The one whose pages to list.", "[NAME]", positional=True)
    top: int | None = option(None, "Only the first N rows.", "N", served=False)

    columns = ("name", "uri", "kind", "in_spec", "pages", "mentions", "url", "passage")
    table = ("name", "kind", "pages", "mentions", "uri")
    needs, route, partial_as = (NAMES,), "names", "list of names"  # /entities keeps its released rows
    downloads = (Section("Names", "People, places and organisations, with their counts.", as_rows("entities")),)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.analyser, None if self.entity is None else [self._asked_for(self.entity)])

    def _asked_for(self, text: str) -> Named:
        """The spec's entity of that name, with its aliases, if there is one."""
        if len(typed := named_in(build_spec(None, ["example.org"], {"entity": text.strip() and f"{text}=1"}))) != 1:
            raise UsageError("The name is empty. Give one, or leave it out to list them all.")
        (named,), ours = typed, Names(named_in(self.reader.folder.spec()))
        known = ours.with_uri(named.uri) or next(ours.called(named.name), None)
        return replace(known, aliases=[*known.aliases, *named.aliases]) if known else named

    def rows(self) -> list[Row]:
        rows = self._names() if self.entity is None else self._pages()
        if self.entity is None:
            self.summary = f"{counted(len(rows), 'name')}. Add one to the command for its pages and passages."
        else:
            mentions = sum(row["mentions"] for row in rows)
            self.summary = f"{counted(mentions, 'mention')} on {counted(len(rows), 'page')}."
        return rows[: self.top]

    def _names(self) -> list[Row]:
        rows: dict[Named, dict[str, Any]] = {
            named: {"name": named.name, "uri": named.uri, "kind": named.kind, "in_spec": named.is_asked_for}
            | {"pages": 0, "mentions": 0, "url": None, "passage": None}
            for named in self.mentions.names.all
        }
        most = dict.fromkeys(rows, 0)
        for page in self.mentions:
            for named, (count, places) in page.names.items():
                row = rows[named]
                row["pages"], row["mentions"] = row["pages"] + 1, row["mentions"] + count
                if not row["url"] or len(places) > most[named]:
                    most[named] = len(places)
                    row |= {"url": page.url, "passage": next(iter(page.passages_of(named, 1)), None)}
        met = (row for row in rows.values() if row["pages"] or row["in_spec"])
        return sorted(met, key=lambda row: (not row["in_spec"], -row["pages"], -row["mentions"], row["name"]))

    def _pages(self) -> list[Row]:
        rows: list[Row] = [
            {"url": page.url, "title": page.title or None, "name": named.name, "uri": named.uri}
            | {"mentions": mentioned.times, "passages": page.passages_of(named, PASSAGES)}
            for page in self.mentions
            for named, mentioned in page.names.items()
        ]
        return sorted(rows, key=lambda row: (-row["mentions"], row["url"]))

    def write(self, format_: str | None, output: str | None) -> None:
        if self.entity is None:
            super().write(format_, output)
        else:
            write_rows(self, _PAGE_COLUMNS, format_, output, ("url", "mentions", "passages"))

    def notes(self) -> list[str]:
        return self.mentions.left_out()
