"""What a page is to a search engine, which decides what it can be blamed for."""

import re
from collections.abc import Iterator
from enum import IntEnum

from gossamer.offline.analyser import Analyser
from gossamer.page.facts import FACTS, Facts
from gossamer.reasons import Why
from gossamer.reports.audit.not_found import SHORT, says_not_found
from gossamer.store.reader import CrawlReader, Entry
from gossamer.web.relations import is_respelling
from gossamer.web.urls import origin_of, target_of

_LATER_PAGE = (
    r"(?i)(?:/(?:pages?|seite|pagina|p[aá]gina)/|/comment-page-|[?&;](?:c?paged?|pg|page_?(?:no|num|number)|seite)=)"
    r"0*(?:[2-9]|[1-9]\d+)(?![\w-])|[?&;](?:offset|ofs|start|limitstart|skip|first)=0*[1-9]"
)
_NUMBERING = r"(?i)\d+|page[sd]?|seite|index|html?|\bof\b|\bp\b|[\W_]+"


class Standing(IntEnum):
    REPEATS = 0  # a copy, a view or a stub: its faults are another page's, or nobody sees them
    UNLISTED = 1  # it keeps out of search results, or defers to another page
    CONTINUES = 2  # a later page of a list
    COMPETES = 3


def pages_standing(analyser: Analyser) -> Iterator[tuple[str, Facts, Standing]]:
    for _, url, facts in analyser.results(FACTS):
        yield url, facts, standing_of(analyser, url, facts)


def standing_of(analyser: Analyser, url: str, facts: Facts | None = None, *, as_copy: bool = False) -> Standing:
    """With `as_copy`, having the same bytes as another page does not count."""
    crawl, facts = analyser.reader, facts or analyser.result(FACTS, url)
    entry = crawl.find(url)
    if not facts or not entry or not entry.capture or facts.forwards or viewed_page(analyser, url):
        return Standing.REPEATS
    is_named = any(link.url == url for link in facts.canonicals)
    if not as_copy and not is_named and (crawl.alias_of(entry.capture) or _is_known_view(entry)):
        return Standing.REPEATS
    if entry.capture.noindex or _is_error_page(facts) or (not is_named and _defers(crawl, url, facts)):
        return Standing.UNLISTED
    return Standing.CONTINUES if _continues(analyser, url, facts) else Standing.COMPETES


def viewed_page(analyser: Analyser, url: str) -> str | None:
    """The page that this one is with a parameter added, such as ?replytocom=7, by its canonical link and its text."""
    facts: Facts | None = analyser.result(FACTS, url) if "?" in url else None
    if not facts or not facts.canonicals or (original := facts.canonicals[0].url) in (None, url):
        return None
    theirs: Facts | None = analyser.result(FACTS, original or "")
    if not theirs or _title(theirs) != _title(facts) or re.search(_LATER_PAGE, url):
        return None
    return original if abs(theirs.words - facts.words) <= 20 + facts.words / 10 else None


def _is_known_view(entry: Entry) -> bool:
    return entry.row.reason is not None and entry.row.reason.kind is Why.REPEATS


def _is_error_page(facts: Facts) -> bool:
    return facts.words <= SHORT and any(says_not_found(each.text) for each in (facts.title, facts.h1) if each)


def _defers(crawl: CrawlReader, url: str, facts: Facts) -> bool:
    """A page that names its own public address, as on a staging site, stands in for it."""
    for named in filter(None, (link.url for link in facts.canonicals)):
        entry = crawl.find(named)
        last = entry and crawl.redirect_chain(entry)[-1]
        if last and last.capture and last.capture.page:
            return last.row.url != url
        return not is_respelling(origin_of(url) + target_of(named), url)
    return False


def _continues(analyser: Analyser, url: str, facts: Facts) -> bool:
    """A manual's chapters have rel=prev too, so the page before must differ only by its number."""
    if re.search(_LATER_PAGE, target_of(url)):
        return True
    before: Facts | None = analyser.result(FACTS, facts.previous) if facts.previous else None
    if not before or _unnumbered(_title(before)) != _unnumbered(_title(facts)):
        return False
    shorter, longer = sorted((_unnumbered(url), _unnumbered(facts.previous or "")), key=len)
    return shorter == longer or ("?" in url and longer.startswith(shorter))


def _title(facts: Facts) -> str:
    return facts.title.text if facts.title else ""


def _unnumbered(text: str) -> str:
    return re.sub(_NUMBERING, "", text)
