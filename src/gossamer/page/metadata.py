"""A page's title, date and author, as it declares them."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from turbohtml import Document

from gossamer.page.blocks import tidy

_DATES = (
    "meta:is([property='article:published_time'], [itemprop=datePublished], [name=date i], [name=pubdate i], "
    "[name='dc.date' i], [name='dc.date.issued' i], [name='dcterms.created' i], [name=citation_publication_date]), "
    "time[itemprop=datePublished], time[pubdate], time.published, article time[datetime]"
)
_AUTHORS = (
    "meta:is([name=author i], [property='article:author'], [name='dc.creator' i], [name=citation_author]), "
    "[itemprop=author] [itemprop=name], a[rel=author], .author.vcard, .p-author"
)
_DAY = re.compile(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)")
_MAX_NAME = 200


class Metadata(NamedTuple):
    title: str | None
    date: str | None
    author: str | None


def read_metadata(document: Document) -> Metadata:
    title = document.select_one("title:not(svg *)") or document.select_one("h1")
    works = [thing for thing in json_ld_things(document) if "datePublished" in thing or "headline" in thing]
    return Metadata((tidy(title.text) if title else None) or None, _date(document, works), _author(document, works))


def json_ld_things(document: Document) -> Iterator[dict[str, Any]]:
    """The top-level objects of a page's JSON-LD, with lists and `@graph`s opened."""
    pending: list[Any] = document.json_ld()[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item[::-1]
        elif isinstance(item, dict) and "@graph" in item:
            pending.append(item["@graph"])
        elif isinstance(item, dict):
            yield item


def _date(document: Document, works: list[dict[str, Any]]) -> str | None:
    def claims() -> Iterator[Any]:
        yield from (work.get("datePublished") for work in works)
        yield from (element.attr("content") or element.attr("datetime") for element in document.select(_DATES))

    for claim in claims():
        if isinstance(claim, str) and (match := _DAY.match(claim)):
            try:
                return date(*map(int, match.groups())).isoformat()
            except ValueError:
                continue
    return None


def _author(document: Document, works: list[dict[str, Any]]) -> str | None:
    def claims() -> Iterator[list[Any]]:
        for work in works:
            people = author if isinstance(author := work.get("author"), list) else [author]
            yield [person.get("name") if isinstance(person, dict) else person for person in people]
        yield from ([element.attr("content") or element.text] for element in document.select(_AUTHORS))

    for claim in claims():
        names = [tidy(name) for name in claim if isinstance(name, str) and "://" not in name]
        if names := [name for name in names if 0 < len(name) <= _MAX_NAME]:
            return "; ".join(dict.fromkeys(names))
    return None
