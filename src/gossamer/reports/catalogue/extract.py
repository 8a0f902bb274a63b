"""Fields by CSS, XPath or JSON-LD."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from gossamer.errors import UsageError
from gossamer.output.rows import write_rows
from gossamer.page.fields import Field, make_field, read_fields, split_definition
from gossamer.page.page import Page
from gossamer.reports.base import Report, Row, option
from gossamer.web.patterns import UrlPattern

Fields = Mapping[str, str] | Iterable[tuple[str, str]]


@dataclass
class ExtractionSummary:
    matched: dict[str, int]  # for each field, the pages on which it was found
    pages: int = 0

    def __str__(self) -> str:
        return "\n".join(
            f"{name}: matched on {count:,} of {self.pages:,} pages" for name, count in self.matched.items()
        )


def _definitions(texts: Iterable[str]) -> Fields:
    return [*map(split_definition, texts)]


class Extraction(Report):
    """Fields from the stored pages, a row for each page. The site is not visited again.

    \b
    gossamer extract out --css title=h1 --css 'links[]=main a::url(href)'
    gossamer extract out --xpath 'images=count(//img)' --json-ld price=Product.offers.price
    """

    css: Fields = option((), "May end in ::text, ::html, ::attr(X) or ::url(X).", "NAME=SELECTOR", parse=_definitions)
    xpath: Fields = option((), "XPath 1.0.", "NAME=XPATH", parse=_definitions)
    json_ld: Fields = option((), "A type and its properties: Product.offers.price.", "NAME=PATH", parse=_definitions)
    all_matches: bool = option(False, "A list of every match. NAME[] does so for one field.", flags="--all")
    include: str | Iterable[str] = option((), "Only pages whose URL matches (re:..., glob:...).", "PATTERN")
    skip_empty: bool = option(False, "Leave out pages on which no field matched.")

    columns, route, downloads, parallel, partial_as = ("url",), None, (), True, "listing"

    def __post_init__(self) -> None:
        self._fields = [
            make_field(name, syntax, expression, self.all_matches)
            for syntax, given in (("css", self.css), ("xpath", self.xpath), ("json-ld", self.json_ld))
            for name, expression in (given.items() if isinstance(given, Mapping) else given)
        ]
        names = [field.name for field in self._fields]
        if not names:
            raise UsageError("Name at least one field with --css, --xpath or --json-ld, as in --css title=h1")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"Two fields are named {twice}. Give each a name of its own.")
        self._patterns = [*map(UrlPattern, [self.include] if isinstance(self.include, str) else self.include)]
        self.summary = ExtractionSummary(dict.fromkeys(names, 0))

    def write(self, format_: str | None, output: str | None) -> None:
        write_rows(self, [*self.columns, *self.summary.matched], format_, output)

    def rows(self) -> Iterator[Row]:
        self.summary = summary = ExtractionSummary(dict.fromkeys(self.summary.matched, 0))
        urls = (page.row.url for page in self.reader.pages())
        chosen = [url for url in urls if any(p.matches(url) for p in self._patterns)] if self._patterns else None
        for url, answer in self.analyser.map(partial(_read, self._fields), chosen, strict=False):
            summary.pages += 1
            values = json.loads(answer, parse_constant=lambda _: None)
            found = [name for name, value in values.items() if value is not None and value != []]
            for name in found:
                summary.matched[name] += 1
            if found or not self.skip_empty:
                yield {"url": url, **values}


def _read(fields: list[Field], page: Page) -> str:
    """As JSON, because a page's JSON-LD may hold numbers and escapes that nothing else can carry."""
    return json.dumps(read_fields(fields, page.document, page.url))
