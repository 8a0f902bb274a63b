"""How a page would do in search results: the length of its title, description and text, and its main heading."""

import re
from collections.abc import Iterator
from unicodedata import east_asian_width

from gossamer.output.escaping import clip
from gossamer.output.wording import counted
from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.headings import Stated
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind, Severity
from gossamer.reports.audit.flaws import MAX_FLAWS, is_unseen, text_of
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.standing import Standing, pages_standing
from gossamer.web.urls import host_of

_UNLISTED = Gap("unlisted_pages", "titles, descriptions and text at {urls} kept out of search results")
_SITE_NAME = r"\s[-–—|·»]\s(?!.*\s[-–—|·»]\s).*"


def main_headings(page: Page) -> list[Stated]:
    headings = [heading for heading in page.document.select("h1") if not is_unseen(heading)]
    return [Stated(text_of(heading), heading.source_line) for heading in headings[:MAX_FLAWS]]


def find(run: CheckRun) -> Iterator[Finding]:
    limits = run.settings
    for url, facts, standing in pages_standing(run.analyser):
        if standing is Standing.UNLISTED:
            run.leave_out(url, _UNLISTED)
        if standing < Standing.MISLED:
            continue
        yield from _length(url, "title", facts.title, limits.min_title_length, limits.max_title_length)
        shortest, longest = limits.min_description_length, limits.max_description_length
        yield from _length(url, "description", facts.description, shortest, longest)
        yield from _several_h1(url, run.analyser.result(MAIN_HEADINGS, url) or [])
        if facts.words < limits.min_words and not facts.is_shell:
            detail = f"{counted(facts.words, 'word')} outside its navigation, fewer than {limits.min_words}"
            yield Finding("thin_page", url, detail, f"little text on {url}")


def _length(url: str, name: str, stated: Stated | None, shortest: int, longest: int) -> Iterator[Finding]:
    if stated is None or shortest <= (length := _width(stated.text)) <= longest:
        return
    extreme, limit = ("long", f"more than {longest}") if length > longest else ("short", f"fewer than {shortest}")
    detail = f"the {name} has {counted(len(stated.text), 'character')}"
    detail += f", {limit}" if length == len(stated.text) else f", as wide as {length}: {limit}"
    ending = re.search(_SITE_NAME, stated.text) if name == "title" and length > longest else None
    family = None
    if ending and length - _width(ending[0]) <= longest:
        family = f'{host_of(url)}: the ending "{ending[0].strip()}" makes titles too long'
    cause = f'{host_of(url)}: {extreme} {name} "{clip(stated.text, 200)}"'
    yield Finding(f"{name}_too_{extreme}", url, detail, cause, family, line=stated.line, text=clip(stated.text, 200))


def _width(text: str) -> int:
    """Results are cut by width, and a Chinese character takes two letters' room."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(each) in "WF" for each in text))


def _several_h1(url: str, headings: list[Stated]) -> Iterator[Finding]:
    if len(headings) > 1:
        first, second = (clip(heading.text, 60) for heading in headings[:2])
        count = f"{len(headings)}{' or more' * (len(headings) == MAX_FLAWS)}"
        detail = f'{count} h1 headings: "{first}", "{second}"{", …" * (len(headings) > 2)}'
        family = f'{host_of(url)}: the h1 "{first}" stands before the page\'s own'
        yield Finding("multiple_h1", url, detail, f"several h1 on {url}", family, line=headings[1].line, text=second)


def _check(name: str, severity: Severity, fix: str) -> Check:
    return Check(name, KIND, severity, fix, find, (FACTS, MAIN_HEADINGS))


MAIN_HEADINGS = Analysis("main_headings", main_headings, result=list[Stated])
KIND = Kind("content", "Long or short titles and descriptions; several h1; thin text", 25)
CHECKS = [
    _check("title_too_long", "notice", "Shorten the title, or search results will cut it."),
    _check("title_too_short", "notice", "Say in the title what the page is about."),
    _check("description_too_long", "notice", "Shorten the description, or search results will cut it."),
    _check("description_too_short", "notice", "Describe the page in a sentence or two."),
    _check("multiple_h1", "notice", "Keep one <h1>, and make the others <h2>."),
    _check("thin_page", "notice", "Add to the page, merge it with another, or mark it noindex."),
]
