"""A page's title, date and author, as it declares them."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turbohtml import Document

from gossamer.page.blocks import tidy
from gossamer.page.dates import first_date
from gossamer.page.json_ld import Thing, listed, nested_things

_DATES = (
    "meta:is([property$='published_time'], [name$='published_time'], [itemprop~=datePublished], [name=date i], "
    "[name=pubdate i], [name*=publish i][name*=date i], [name$='pub-date'], [name='sailthru.date'], "
    "[name='dc.date' i], [name='dc.date.issued' i], [name='dcterms.created' i], [name=citation_publication_date], "
    "[name=citation_date]), [itemprop~=datePublished], time[pubdate], time.published, abbr.published"
)
_TIMES = "article time[datetime]"
_AUTHORS = (
    "meta:is([name=author i], [property='article:author'], [name='dc.creator' i], [itemprop~=author], "
    "[name='parsely-author'], [name='sailthru.author'], [name=byl]), "
    "[itemprop~=author] [itemprop~=name], a[rel=author], .author.vcard, .p-author"
)
_BY = re.compile(r"^(?:written |posted )?by:? ", re.IGNORECASE)
_MAX_NAME = 200
_MAX_NAMES = 50


class Metadata(NamedTuple):
    title: str | None
    date: str | None
    author: str | None


def read_metadata(document: Document, things: list[Thing]) -> Metadata:
    title = document.select_one("title:not(svg *)") or document.select_one("h1")
    mains = [main for thing in things for main in listed(thing.get("mainEntity")) if isinstance(main, dict)]
    works = [thing for thing in (*things, *mains) if thing.keys() & {"datePublished", "dateCreated", "headline"}]
    author = _author(document, works, things)
    return Metadata((tidy(title.text) if title else None) or None, _date(document, works), author)


def _date(document: Document, works: list[Thing]) -> str | None:
    def claims() -> Iterator[Any]:
        yield from (work.get(key) for key in ("datePublished", "dateCreated") for work in works)
        for selector in (_DATES, _TIMES):
            for element in document.select(selector):
                yield element.attr("content") or element.attr("datetime") or element.attr("title") or element.text

    return next(filter(None, (first_date(claim.strip()[:100]) for claim in claims() if isinstance(claim, str))), None)


def _author(document: Document, works: list[Thing], things: list[Thing]) -> str | None:
    def name_of(person: Any) -> Any:
        if not isinstance(person, dict):
            return person
        return person.get("name") or (names_by_id.get(key) if isinstance(key := person.get("@id"), str) else None)

    def claims() -> Iterator[list[Any]]:
        yield from (list(map(name_of, listed(work.get("author")))) for work in works)
        yield [element.attr("content") for element in document.select("meta[name=citation_author]")[:_MAX_NAMES]]
        yield from ([element.attr("content") or element.text] for element in document.select(_AUTHORS))

    named = (thing for thing in nested_things(things) if "name" in thing and isinstance(thing.get("@id"), str))
    names_by_id = {thing["@id"]: thing["name"] for thing in named}
    for claim in claims():
        names = [_BY.sub("", tidy(html.unescape(n))) for n in claim if isinstance(n, str) and "://" not in n]
        if names := [name for name in names if 0 < len(name) <= _MAX_NAME]:
            return "; ".join(dict.fromkeys(names))
    return None
