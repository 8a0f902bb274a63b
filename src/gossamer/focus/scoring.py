"""A page's score: subject × language × pattern × application. It depends on the page and the spec alone."""

from collections.abc import Mapping
from typing import NamedTuple

from gossamer.focus.languages import LanguageWeights
from gossamer.focus.outline import Outline
from gossamer.focus.subjects import Match, Subject, Subjects
from gossamer.focus.weights import ApplicationWeights, PatternWeights
from gossamer.page.applications import Application, detect_application
from gossamer.page.text.language import language_of, primary_tag
from gossamer.spec.model import CrawlSpec
from gossamer.web.html import PageReading
from gossamer.web.urls import host_of

_LOOKS_PER_HOST = 3
_TELLING_BYTES = 80
_MOST_HOSTS = 10_000


class PageScore(NamedTuple):
    score: float
    parts: dict[str, float]
    matches: dict[Subject, Match]
    language: str | None
    application: Application | None


class Scorer:
    def __init__(self, spec: CrawlSpec) -> None:
        self.subjects = Subjects(spec)
        self.languages = LanguageWeights(spec)
        self.patterns = PatternWeights(spec)
        self.applications = ApplicationWeights(spec)
        self._hosts: dict[str, tuple[int, Application | None]] = {}

    @property
    def top(self) -> float:
        """The score of a page that fully meets the weightiest preference of each kind."""
        return (self.subjects.top_weight or 1.0) * self.languages.top * self.patterns.top * self.applications.top

    def score(self, url: str, page: PageReading, outline: Outline, headers: Mapping[str, str]) -> PageScore:
        parts: dict[str, float] = {}
        matches = self.subjects.of_page(outline, page.links, parts) if self.subjects else {}
        score = parts.get("subject", 1.0)
        language, application = None, self._application(url, page)
        if self.languages:
            language = _language(page, outline, headers)
            parts[f"language {language or 'unknown'}"] = weight = self.languages.weight(language)
            score *= weight
        if self.patterns:
            pattern, weight = self.patterns.match(url)
            parts[f"pattern {pattern or '(none matches)'}"] = weight
            score *= weight
        if self.applications:
            tag, weight = self.applications.match(application)
            parts[f"application {tag or (application.kind if application else 'unknown')}"] = weight
            score *= weight
        parts = {label: round(value, 4) for label, value in parts.items()}
        return PageScore(round(score, 6), parts, matches, language, application)

    def _application(self, url: str, page: PageReading) -> Application | None:
        """When it only orders the links, a host's first few pages speak for the rest."""
        if self.applications:
            return detect_application(page.document, url)
        if len(self._hosts) > _MOST_HOSTS:
            self._hosts.clear()
        looks, known = self._hosts.get(host := host_of(url), (0, None))
        if looks < _LOOKS_PER_HOST:
            known = detect_application(page.document, url) or known
            self._hosts[host] = looks + 1, known
        return known


def _language(page: PageReading, outline: Outline, headers: Mapping[str, str]) -> str | None:
    """The text decides. The markup adds the region, and stands in when there is too little text."""
    root = page.document.root
    declared = root is not None and (root.attr("lang") or root.attr("xml:lang"))
    if not declared:
        meta = page.document.select_one('meta[http-equiv="content-language" i], meta[property="og:locale"]')
        declared = (meta is not None and meta.attr("content")) or headers.get("content-language", "")
    tag = declared.partition(",")[0].strip().replace("_", "-")[:35]
    primary = primary_tag(tag) if tag else None
    too_little = primary and len(outline.text.encode(errors="replace")) < _TELLING_BYTES
    detected = None if too_little else language_of(outline.text)
    if detected and detected != primary:
        return detected
    return f"{primary}{''.join(tag.partition('-')[1:])}" if primary else None
