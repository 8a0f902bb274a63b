"""The per-page analyses behind the audit, the page facts and the report. Workers import this module."""

from functools import lru_cache, partial

from gossamer.offline.segments import Analysis
from gossamer.page.facts import Facts, facts
from gossamer.page.page import Page
from gossamer.page.places import Place, places
from gossamer.page.text.plain import text_outside
from gossamer.reports.audit.nesting import Problem
from gossamer.reports.audit.spam import Sign, spam_signs
from gossamer.reports.audit.validity import markup_problems
from gossamer.reports.duplicates import fingerprint
from gossamer.web.domains import SuffixList, bundled_suffixes
from gossamer.web.references import anchors
from gossamer.web.urls import InvalidUrl, hostname_of, normalise

_site_of = lru_cache(maxsize=4096)(SuffixList(bundled_suffixes).registered_domain)


def _places(page: Page) -> list[Place]:
    return places(page.document, page.url, page.navigation)


def _anchors(page: Page) -> set[str]:
    return anchors(page.document)


def _facts(page: Page) -> Facts:
    return facts(page.document, page.url, len(page.words), page.headers.get("link", ""))


def _validity(page: Page) -> list[Problem]:
    return markup_problems(page.document, page.html, page.body, page.content_type)


def _fingerprint(page: Page) -> bytes:
    return fingerprint.to_bytes(fingerprint.sketch(page.words))


def _spam(page: Page) -> list[Sign]:
    return spam_signs(page.document, partial(_other_site, page.url))


def _language(page: Page) -> str | None:
    from gossamer.page.text.language import language_of

    root = page.document.root
    return language_of(text_outside(page.document, page.navigation), root.attr("lang") if root else None)


def _other_site(page: str, href: str) -> str | None:
    try:
        name = hostname_of(normalise(href, page))
    except InvalidUrl:
        return None
    return None if name == hostname_of(page) or _site_of(name) == _site_of(hostname_of(page)) else name


REFERENCES = Analysis("references", _places, "2", result=list[Place])
ANCHORS = Analysis("anchors", _anchors, result=set[str])
FACTS = Analysis("facts", _facts, "2", result=Facts)
VALIDITY = Analysis("validity", _validity, result=list[Problem])
FINGERPRINT = Analysis("fingerprint", _fingerprint, "2", result=bytes)
SPAM = Analysis("spam", _spam, result=list[Sign])
LANGUAGE = Analysis("language", _language, "2", result=str | None)
