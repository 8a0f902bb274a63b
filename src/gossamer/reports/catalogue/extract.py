"""Fields by CSS, XPath, JMESPath or JSON-LD, and tables."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from gossamer.output.escaping import terminal_text
from gossamer.output.file_names import chosen_format
from gossamer.output.rows import write_rows, write_uneven_rows
from gossamer.output.wording import counted
from gossamer.page.extraction.fields import make_field, split_definition
from gossamer.page.extraction.plan import Plan
from gossamer.page.extraction.tables import LEADING
from gossamer.page.page import Page
from gossamer.reports.base import Report, Row, option
from gossamer.web.patterns import UrlPattern

Fields = Mapping[str, str] | Iterable[tuple[str, str]]


@dataclass
class ExtractionSummary:
    matched: dict[str, int]  # for each field, the pages on which it was found, or with `each` or `tables` the rows
    pages: int = 0
    rows: int | None = None  # with `each` or `tables`
    unread: dict[str, int] = field(default_factory=dict)  # for a field, the values that are not of its type

    def __str__(self) -> str:
        whole = f"{self.pages:,} pages" if self.rows is None else counted(self.rows, "row")
        lines = [f"{name}: matched on {count:,} of {whole}" for name, count in self.matched.items()]
        return "\n".join(lines if self.rows is None else [f"{whole} from {counted(self.pages, 'page')}", *lines])


def _definitions(texts: Iterable[str]) -> Fields:
    return [*map(split_definition, texts)]


class Extraction(Report):
    """Fields or tables from the stored pages. The site is not visited again.

    There is a row for each page, or for each match of --each. NAME:number and NAME:date give a field a type.

    \b
    gossamer extract out --css title=h1 --css 'links[]=main a::url(href)'
    gossamer extract out --xpath 'images=count(//img)' --json-ld price=Product.offers.price
    gossamer extract out --each .product --css name=h3 --css price:number=.price
    gossamer extract out --each 'items[]' --json id --json day:date=created
    gossamer extract out --tables
    """

    css: Fields = option((), "May end in ::text, ::html, ::attr(X) or ::url(X).", "NAME=SELECTOR", parse=_definitions)
    xpath: Fields = option((), "XPath 1.0.", "NAME=XPATH", parse=_definitions)
    json_ld: Fields = option((), "A type and its properties: Product.offers.price.", "NAME=PATH", parse=_definitions)
    all_matches: bool = option(False, "A list of every match. NAME[] does so for one field.", flags="--all")
    include: str | Iterable[str] = option((), "Only pages whose URL matches (re:..., glob:...).", "PATTERN")
    skip_empty: bool = option(False, "Leave out rows in which no field matched.")
    json: Fields = option((), "JMESPath, for the responses that are JSON.", "NAME=JMESPATH", parse=_definitions)
    each: str | None = option(
        None, "A row for each match, with the fields inside it: CSS, XPath, or with --json JMESPath.", "SELECTOR"
    )
    tables: bool = option(False, "A row for each row of the pages' tables, or of those that --each names.")
    column: Fields = option((), "Only this column of the tables, by its header.", "NAME=HEADER", parse=_definitions)
    locale: str | None = option(None, "How numbers and dates are written. Default: as the page's lang says.", "TAG")

    columns, route, downloads, parallel, partial_as = ("url",), None, (), True, "listing"
    for_a_model = """Take fields or tables from a crawl's stored pages: a row for each page, or for each match of
    `each`. For example: each ".product", css ["name=h3", "price:number=.price", "links[]=a::url(href)"]."""

    def __post_init__(self) -> None:
        given = {
            "css": self.css,
            "xpath": self.xpath,
            "json-ld": self.json_ld,
            "json": self.json,
            "column": self.column,
        }
        fields = [
            make_field(name, syntax, expression, self.all_matches)
            for syntax, pairs in given.items()
            for name, expression in (pairs.items() if isinstance(pairs, Mapping) else pairs)
        ]
        is_tabular = self.tables or any(each.syntax == "column" for each in fields)
        self._plan = Plan(fields, self.each, is_tabular, self.locale)
        self._patterns = [*map(UrlPattern, [self.include] if isinstance(self.include, str) else self.include)]
        self._begin()

    def _begin(self) -> None:
        plan = self._plan
        self.summary = ExtractionSummary({each.name: 0 for each in plan.fields})
        self.summary.rows = 0 if plan.tables or plan.each else None
        self._remarks: Counter[tuple[str, bool, str]] = Counter()
        self._examples: dict[tuple[str, bool, str], str] = {}
        self._layout_tables = self._other_pages = 0

    def write(self, format_: str | None, output: str | None) -> None:
        rows: Iterable[Row] = self
        if chosen_format(format_, output) == "table":  # which would round a price as it does a score
            rows = ({k: Decimal(str(v)) if isinstance(v, float) else v for k, v in row.items()} for row in self)
        write = write_uneven_rows if self._plan.tables else write_rows
        write(rows, [*(LEADING if self._plan.tables else self.columns), *self.summary.matched], format_, output)

    def rows(self) -> Iterator[Row]:
        self._begin()
        urls, summary = (page.row.url for page in self.reader.pages()), self.summary
        chosen = [url for url in urls if any(p.matches(url) for p in self._patterns)] if self._patterns else None
        for url, answer in self.analyser.map(partial(_read, self._plan), chosen, strict=False):
            if (extracted := json.loads(answer, parse_constant=lambda _: None)) is None:
                self._other_pages += 1
                continue
            rows, remarks, layout_tables = extracted
            summary.pages += 1
            self._layout_tables += layout_tables
            for remark in remarks:
                self._note(url, *remark)
            for values in rows:
                found = [name for name in summary.matched if values[name] is not None and values[name] != []]
                for name in found:
                    summary.matched[name] += 1
                if summary.rows is not None:
                    summary.rows += 1
                if found or not (self.skip_empty and summary.matched):
                    yield {"url": url, **values}

    def _note(self, url: str, name: str, is_null: bool, said: str, text: str) -> None:
        self._remarks[name, is_null, said] += 1
        self._examples.setdefault((name, is_null, said), f'"{text}" on {url}' if text else url)
        if is_null:
            self.summary.unread[name] = self.summary.unread.get(name, 0) + 1

    def notes(self) -> list[str]:
        notes = []
        for (name, is_null, said), count in sorted(self._remarks.items()):
            fate = f"left null, since {said}" if is_null else f"read {said}"
            notes.append(f"{name}: {counted(count, 'value')} {fate}. One is {self._examples[name, is_null, said]}")
        if self._layout_tables:
            notes.append(f"{counted(self._layout_tables, 'table')} taken for layout. `--each table` reads those too.")
        if self._other_pages and not self.summary.pages:
            notes.append("No page is JSON." if self._plan.reads_json else "Every page is JSON, which --json reads.")
        return [*map(terminal_text, notes), *super().notes()]


def _read(plan: Plan, page: Page) -> str:
    """As JSON, because a page's own JSON may hold numbers and escapes that nothing else can carry."""
    return json.dumps(plan.read(page))
