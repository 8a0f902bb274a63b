"""What a page is to a search engine, which decides what it can be blamed for."""

import re
from collections.abc import Iterator
from enum import IntEnum

from gossamer.offline.analyser import Analyser
from gossamer.page.facts import FACTS, Facts
from gossamer.reasons import Why
from gossamer.reports.audit.not_found import SHORT, says_not_found
from gossamer.store.reader import CrawlReader, Entry
from gossamer.web.messages import GONE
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
    MISLED = 3  # its canonical URL is gone, so it is listed itself, though it never meant to compete
    COMPETES = 4


def pages_standing(analyser: Analyser) -> Iterator[tuple[str, Facts, Standing]]:
    for _, url, facts in analyser.results(FACTS):
        yield url, facts, standing_of(analyser, url, facts)


def standing_of(analyser: Analyser, url: str, facts: Facts | None = None, *, as_copy: bool = False) -> Standing:
    """With `as_copy`, having the same bytes as another page does not count."""
    crawl, facts = analyser.reader, facts or analyser.result_now(FACTS, url)
    entry = crawl.find(url)
    if not facts or not entry or not entry.capture or facts.forwards or viewed_page(analyser, url):
        return Standing.REPEATS
    is_named = any(link.url == url for link in facts.canonicals)
    if not as_copy and not is_named and (crawl.alias_of(entry.capture) or _is_known_view(entry)):
        return Standing.REPEATS
    is_hidden = entry.capture.noindex or facts.bars_search
    standing = Standing.COMPETES if is_named else _by_canonical(crawl, url, facts)
    if is_hidden or _is_error_page(facts) or standing is Standing.UNLISTED:
        return Standing.UNLISTED
    return Standing.CONTINUES if _continues(analyser, entry, facts) else standing


def viewed_page(analyser: Analyser, url: str) -> str | None:
    """The page that this one is with a parameter added, such as ?replytocom=7, by its canonical link and its text."""
    facts: Facts | None = analyser.result_now(FACTS, url) if "?" in url else None
    if not facts or not facts.canonicals or (original := facts.canonicals[0].url) in (None, url):
        return None
    theirs: Facts | None = analyser.result_now(FACTS, original or "")
    if not theirs or _title(theirs) != _title(facts) or re.search(_LATER_PAGE, url):
        return None
    return original if abs(theirs.words - facts.words) <= 20 + facts.words / 10 else None


def _is_known_view(entry: Entry) -> bool:
    return entry.row.reason is not None and entry.row.reason.kind is Why.REPEATS


def _is_error_page(facts: Facts) -> bool:
    return facts.words <= SHORT and any(says_not_found(each.text) for each in (facts.title, facts.h1) if each)


def _by_canonical(crawl: CrawlReader, url: str, facts: Facts) -> Standing:
    """A page that names its own public address, as on a staging site, stands in for it."""
    if not (named := next((link.url for link in facts.canonicals if link.url), None)):
        return Standing.COMPETES
    entry = crawl.find(named)
    last = entry and crawl.redirect_chain(entry)[-1]
    if last and last.capture and last.capture.page:
        return Standing.COMPETES if last.row.url == url else Standing.UNLISTED
    if is_respelling(origin_of(url) + target_of(named), url):
        return Standing.COMPETES
    return Standing.MISLED if last and last.capture and last.capture.status in GONE else Standing.UNLISTED


def _continues(analyser: Analyser, entry: Entry, facts: Facts) -> bool:
    """By its URL, by its rel=prev, or by the pager of the page on which it was found."""
    url, parent = entry.row.url, entry.row.parent
    if re.search(_LATER_PAGE, target_of(url)):
        return True
    found_on = analyser.reader.shards[entry.shard].url(parent).url if parent else None
    unnumbered = re.sub(r"[?&]p=\d+$", "", url)  # p may be a post's number too, so the titles must tell
    for earlier in {facts.previous, found_on if found_on and _are_akin(url, found_on) else None, unnumbered} - {url}:
        before: Facts | None = analyser.result_now(FACTS, earlier) if earlier else None
        if not earlier or not before or _unnumbered(_title(before)) != _unnumbered(_title(facts)):
            continue
        points_back, points_on = earlier == facts.previous, url in before.pager
        # A manual's chapters have "next" and "previous" too, but other URLs and titles of their own.
        is_chained = points_back and points_on and _title(before) == _title(facts)
        if is_chained or earlier == unnumbered or ((points_back or points_on) and _are_akin(url, earlier)):
            return True
    return False


def _are_akin(url: str, other: str) -> bool:
    shorter, longer = sorted((_unnumbered(url), _unnumbered(other)), key=len)
    return longer.startswith(shorter)


def _title(facts: Facts) -> str:
    return facts.title.text if facts.title else ""


def _unnumbered(text: str) -> str:
    return re.sub(_NUMBERING, "", text)
