"""The date and author that a page gives beside its title, for when it declares none."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from turbohtml import Document

from gossamer.page.blocks import CODE, HEADING, Block, tidy
from gossamer.page.dates import first_date
from gossamer.page.metadata import Metadata
from gossamer.page.text.signs import Signs
from gossamer.page.text.zones import SENTENCE

_BY = r"(?:(?:written|posted|published|words|story|article|text) )?by|authors?|autor|von|par|por|door|автор"
_CREDIT = re.compile(rf"(?:^|[|•·–—] ?|\d,? )(?:{_BY}):?\s+(.+)|\b(?:written|posted) by:?\s+(.+)", re.IGNORECASE)
_LEAD = re.compile(rf"^(?:about the author|{_BY})\b:?\s*", re.IGNORECASE)
_END_OF_NAMES = re.compile(r"\s*(?:[|•·–—(/\n@\d]|\s-\s|\b(?i:on|in|at|updated|published|posted|last|reviewed)\b)")
_BETWEEN_NAMES = re.compile(r"\s+(?:and|&|und|et|y)\s+")
_PARTICLES = frozenset({"de", "van", "von", "der", "den", "da", "di", "del", "la", "le", "bin", "al"})
_NAMED_AUTHOR = (
    ":is([class*=author i], [class*=byline i], [itemprop~=author], a[href*='/author/'], a[href*='/authors/'])"
    ":not(body, :is(nav, [class*=comment i], [id*=comment i], [class*=related i], [class*=testimonial i]):not(body) *)"
)
_CHANGED = "meta:is([property$=modified_time], [name$=modified_time], [itemprop=dateModified])"
_REVISED = re.compile(r"updat|modif|revis|review|edited|aktualisiert|mis à jour|actualiz", re.IGNORECASE)
_BEFORE, _AFTER = 4, 14  # blocks
_LONGEST = 160  # characters
_MOST_NAMED = 12


def with_byline(declared: Metadata, signs: Signs, text: list[int]) -> Metadata:
    """A manual has no byline, and its dates and names are examples."""
    if signs.is_manual or (declared.date and declared.author):
        return declared
    lines, page = _lines_by_title(signs, text), signs.page
    date = declared.date or first_date(urlsplit(page.url).path) or _date_in(lines)
    author = declared.author or _author_in(lines, page.document, is_post=bool(date) or "article" in signs.kinds)
    return Metadata(declared.title, date or _stamped_date(signs), author)


def _lines_by_title(signs: Signs, text: list[int]) -> list[Block]:
    """The short blocks around the title, and before the text begins. Those after the title come first."""
    blocks = signs.layout.blocks
    if (start := next((number for number in text if signs.prose[number] >= SENTENCE), None)) is None:
        return []
    titles = [n for n in range(start + 1) if blocks[n].kind is HEADING and blocks[n].rank == 1]
    title = titles[-1] if titles else max(0, start - _BEFORE)
    near = [*range(title + 1, min(title + _AFTER, start + 6)), *range(title, max(title - _BEFORE, -1), -1)]
    lines = (blocks[number] for number in near if number < len(blocks))
    return [line for line in lines if len(line.text) <= _LONGEST and line.kind is not CODE and line.rank != 1]


def _date_in(lines: list[Block]) -> str | None:
    """A date in a sentence is what the page speaks of. That of a revision counts only if there is no other."""
    labels = [line.text for line in lines if not (line.text.endswith(".") and line.text.count(" ") > 7)]
    return next(filter(None, map(first_date, sorted(labels, key=lambda text: bool(_REVISED.match(text))))), None)


def _stamped_date(signs: Signs) -> str | None:
    """The time of a thread's first post, or the only time on the page, or else that of the last change."""
    document = signs.page.document
    times = document.select("time[datetime]")
    stamps = [times[0].attr("datetime")] if len(times) == 1 or (times and signs.kinds & {"thread", "forum"}) else []
    stamps += [meta.attr("content") for meta in document.select(_CHANGED)] if "article" in signs.kinds else []
    return next(filter(None, (first_date(stamp[:_LONGEST]) for stamp in stamps if stamp)), None)


def _author_in(lines: list[Block], document: Document, is_post: bool) -> str | None:
    def claims() -> Iterator[str]:
        yield from (credit[1] or credit[2] for line in lines if (credit := _CREDIT.search(line.text)))
        for element in document.select(_NAMED_AUTHOR)[:_MOST_NAMED] if is_post else ():
            first = next(filter(None, (_LEAD.sub("", tidy(piece[:_LONGEST])) for piece in element.strings)), "")
            if " " in first or (element.tag == "a" and "author" in (element.attr("href") or "")):  # else it is a label
                yield first

    return next(filter(None, map(_names, claims())), None)


def _names(claim: str) -> str | None:
    credited = _END_OF_NAMES.split(claim, maxsplit=1)[0]
    if first_date(claim[max(0, len(credited) - 10) :][:30]) and claim[len(credited) :].lstrip()[:1].isdigit():
        credited = credited.rpartition(" ")[0]  # its last word was a month
    *others, last = _BETWEEN_NAMES.split(credited)
    names = [name.strip(" ,.:") for name in (*", ".join(others).split(", "), last.partition(",")[0]) if name]
    return "; ".join(names) if names and all(map(_is_name, names)) else None


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    return 0 < len(words) <= 4 and len(text) > 1 and all(word[0].isalpha() and not word[0].islower() for word in words)
