"""Faults that one page's markup shows by itself, whatever the rest of the crawl holds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from turbohtml import Element

from gossamer.output.escaping import clip
from gossamer.page.analysis import Analysis
from gossamer.reports.audit.check import CheckRun, Finding
from gossamer.reports.audit.standing import Standing, standing_of
from gossamer.web.scan.tags import AnyElement
from gossamer.web.urls import host_of

MAX_FLAWS = 100  # of one check on one page

# What no reader gets, with or without a screen reader. Style sheets are not consulted.
_UNSEEN = "template, noscript, [hidden], [aria-hidden=true i], [style*='display:none' i], [style*='display: none' i]"


class Flaw(NamedTuple):
    check: str
    detail: str
    cause: str  # the same wherever on a host one edit would mend it
    line: int | None = None
    column: int | None = None
    url: str | None = None
    text: str | None = None


def flaw_at(element: AnyElement, check: str, detail: str, cause: str, url: str | None = None, text: str = "") -> Flaw:
    line, column = element.source_line, element.source_col
    return Flaw(check, detail, cause, line, None if column is None else column + 1, url, clip(text, 200) or None)


def is_unseen(element: Element) -> bool:
    return element.closest(_UNSEEN) is not None


def text_of(element: Element) -> str:
    return " ".join(element.text[:1000].split())


def finder(analysis: Analysis) -> Callable[[CheckRun], Iterator[Finding]]:
    """The function of the checks whose analysis gives a list of flaws."""

    def find(run: CheckRun) -> Iterator[Finding]:
        for _, page, flaws in run.analyser.results(analysis):
            if flaws and standing_of(run.analyser, page) is not Standing.REPEATS:
                for check, detail, cause, line, column, url, text in flaws:
                    cause = cause if url and url in cause else f"{host_of(page)}: {cause}"
                    yield Finding(check, page, detail, cause, None, url, line, column, text)

    return find
