"""Scrape fields from the stored pages, so that a selector can be tried again without visiting the site."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.page.fields import Field, make_field, read_fields
from gossamer.page.page import Page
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


class Extraction:
    """Iterate for a row per page. After that, `summary` says on how many pages each field was found."""

    def __init__(
        self,
        analyser: Analyser,
        css: Fields = (),
        xpath: Fields = (),
        json_ld: Fields = (),
        *,
        all_matches: bool = False,
        include: str | Iterable[str] = (),
        skip_empty: bool = False,
    ) -> None:
        self._fields = [
            make_field(name, syntax, expression, all_matches)
            for syntax, given in (("css", css), ("xpath", xpath), ("json-ld", json_ld))
            for name, expression in (given.items() if isinstance(given, Mapping) else given)
        ]
        names = [field.name for field in self._fields]
        if not names:
            raise UsageError("Name at least one field with --css, --xpath or --json-ld, as in --css title=h1")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"Two fields are named {twice}. Give each a name of its own.")
        self._offline, self._skip_empty = analyser, skip_empty
        self._patterns = [UrlPattern(text) for text in ([include] if isinstance(include, str) else include)]
        self.summary = ExtractionSummary(dict.fromkeys(names, 0))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        self.summary = summary = ExtractionSummary(dict.fromkeys(self.summary.matched, 0))
        urls = (page.row.url for page in self._offline.reader.pages())
        chosen = [url for url in urls if any(p.matches(url) for p in self._patterns)] if self._patterns else None
        for url, answer in self._offline.map(partial(_read, self._fields), chosen):
            summary.pages += 1
            values = json.loads(answer, parse_constant=lambda _: None)
            found = [name for name, value in values.items() if value is not None and value != []]
            for name in found:
                summary.matched[name] += 1
            if found or not self._skip_empty:
                yield {"url": url, **values}


def _read(fields: list[Field], page: Page) -> str:
    """As JSON, because a page's JSON-LD may hold numbers and escapes that nothing else can carry."""
    return json.dumps(read_fields(fields, page.document, page.url))
