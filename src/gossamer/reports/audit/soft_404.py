"""Finds the URLs that answer like a missing page without saying so in their status."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gossamer.offline.analyser import Analyser
from gossamer.page.excerpt import EXCERPT, Excerpt
from gossamer.page.facts import FACTS, Facts, facts
from gossamer.page.page import Page
from gossamer.reports.audit import not_found
from gossamer.reports.audit.queries import excerpts, found_as
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Found, Outcome
from gossamer.web.parsing import is_html
from gossamer.web.urls import origin_of, target_of

_HOME = re.compile(r"/(?:(?:index|default|home)(?:\.\w+)?)?(?:\?.*)?")
_ERROR_URL = re.compile(r"\b404\b|not.?found", re.IGNORECASE)  # such a page is what its URL promises
_LIKE_THE_PROBE = "answers 200 with the page that the host gives for a made-up URL"


class _Reading(NamedTuple):
    wording: not_found.Wording
    facts: Facts


def soft_404s(analyser: Analyser) -> Iterator[tuple[str, str]]:
    """Each such URL with the evidence. A URL may come more than once."""
    crawl = analyser.reader
    for probe in found_as(crawl, Found.PROBE):
        if probe.capture and probe.row.outcome in (Outcome.FETCHED, Outcome.HTTP_ERROR):
            yield from _like(analyser, probe)
    catch_alls = _probe_redirects(crawl)
    for entry in crawl.entries([Outcome.REDIRECT]) if catch_alls else ():
        url, onward = entry.row.url, entry.capture and entry.capture.redirect_to
        if onward and onward == catch_alls.get(origin_of(url)) and _is_catch_all(entry, onward):
            yield url, f"redirects to {onward}, as a made-up URL does"
    for url, excerpt in excerpts(analyser):
        for heading in filter(not_found.says_not_found, dict.fromkeys([excerpt.title, excerpt.h1])):
            page: Facts | None = analyser.result_now(FACTS, url)
            if page and page.words <= not_found.SHORT and not _ERROR_URL.search(target_of(url)):
                yield url, f'answers 200 but says "{heading[:80]}"'


def _probe_redirects(crawl: CrawlReader) -> dict[str, str]:
    probes = found_as(crawl, Found.PROBE)
    return {origin_of(row.url): capture.redirect_to for _, row, capture in probes if capture and capture.redirect_to}


def _is_catch_all(entry: Entry, onward: str) -> bool:
    """/index.html may well redirect to the home page, and /docs to /docs/."""
    path = target_of(entry.row.url)
    is_tidying = _HOME.fullmatch(path) or path.rstrip("/") == target_of(onward).rstrip("/")
    return not is_tidying and not entry.row.found & (Found.PROBE | Found.SITEMAP) and not _is_login(onward)


def _is_login(url: str) -> bool:
    return re.search(r"log-?[io]n|sign-?in|auth", target_of(url), re.IGNORECASE) is not None


def _like(analyser: Analyser, probe: Entry) -> Iterator[tuple[str, str]]:
    crawl, origin = analyser.reader, origin_of(probe.row.url)
    model = _read(crawl, probe)
    if model is None or not probe.capture or probe.capture.status not in (200, 404, 410):
        return
    title = model.facts.title.text if model.facts.title else None
    # A title tells only if it is an error message, or is not one that the site's pages have anyway.
    usual = [Excerpt.unpacked(each).title or None for each in analyser.sample(EXCERPT, origin, 50)]
    home = (start := analyser.result(EXCERPT, f"{origin}/")) and Excerpt.unpacked(start).title
    is_usual = usual.count(title) > len(usual) / 2 or (home and home == title)
    if title and home:  # the name that was asked for, beside the site's
        own = set(model.wording.title) - model.wording.echoes
        is_usual = is_usual or own <= set(not_found.wording(origin, home, "").title)
    telling = bool(title) and (not_found.says_not_found(title or "") or not is_usual)
    size = model.facts.words
    for url, excerpt in excerpts(analyser, origin):
        if not not_found.are_titled_alike(not_found.wording(url, excerpt.title, ""), model.wording):
            continue
        page: Facts | None = analyser.result_now(FACTS, url)
        has_title = telling and excerpt.title == title
        if not page or (not has_title and abs(page.words - size) > 12) or _HOME.fullmatch(target_of(url)):
            continue
        entry = crawl.find(url)
        # Where every unknown URL gets the start page, the start page itself is not at fault.
        if not entry or (entry.row.found & Found.SEED and not not_found.says_not_found(title or "")):
            continue
        reading = _read(crawl, entry)
        if reading and not_found.resembles(reading.wording, model.wording, title_is_telling=telling):
            yield url, _LIKE_THE_PROBE


def _read(crawl: CrawlReader, entry: Entry) -> _Reading | None:
    if entry.capture is None:
        return None
    page = Page(entry.row.url, crawl.body(entry), entry.capture.content_type)
    if not is_html(page.content_type, page.body):
        return None
    stated = facts(page)
    return _Reading(not_found.wording(page.url, stated.title.text if stated.title else "", page.text), stated)
