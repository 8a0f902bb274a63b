"""What scales a link's promise: the spec's languages, patterns and applications, and the URL's role on its site."""

from collections.abc import Iterator

from gossamer.focus.evidence import Evidence
from gossamer.focus.scoring import Scorer
from gossamer.frontier.roles import FILE, role_of
from gossamer.page.applications import Application, kinds_in_url
from gossamer.page.documents.kinds import named_type


class Factors:
    def __init__(self, scorer: Scorer, *, reads_documents: bool) -> None:
        self._scorer, self._reads_documents = scorer, reads_documents

    def of(self, url: str, depth: int, evidence: Evidence) -> Iterator[tuple[str, float]]:
        """Each factor, with its reason."""
        scorer, application = self._scorer, evidence.application and Application(*evidence.application)
        if scorer.languages:
            yield self._language_factor(url, depth, evidence)
        if scorer.patterns:
            pattern, weight = scorer.patterns.match(url)
            yield f"matches {pattern}" if pattern else "matches no pattern", weight and weight / scorer.patterns.top
        if scorer.applications:
            yield self._application_factor(url, application)
        role = role_of(url, application.kind if application else None)
        if role and not (role is FILE and self._reads_documents and named_type(url, "")):
            yield role.name, role.worth

    def _language_factor(self, url: str, depth: int, evidence: Evidence) -> tuple[str, float]:
        languages = self._scorer.languages
        top, source = languages.top or 1.0, languages.weight(evidence.language)
        if evidence.hreflang and evidence.hreflang != "x-default":
            return f"hreflang {evidence.hreflang}", languages.weight(evidence.hreflang) / top
        if named := languages.in_url(url):
            # A folder such as /it/ may mean something else, so alone it excludes nothing.
            return f"the URL names the language {named}", (0.99 * languages.weight(named) + 0.01 * source) / top
        # A seed may be a portal in another language than the pages behind it.
        weight = source or (0.01 * top if depth == 1 else 0.0)
        return f"linked from a page in the language {evidence.language or 'unknown'}", 0.9 * weight / top

    def _application_factor(self, url: str, application: Application | None) -> tuple[str, float]:
        weights = self._scorer.applications
        top, (_, weight) = weights.top or 1.0, weights.match(application)
        for kind in kinds_in_url(url):
            return f"the URL suggests a {kind} site", (0.9 * weights.match(Application(kind))[1] + 0.1 * weight) / top
        if application:
            return f"part of a {application.kind} site", weight / top
        return "a site of unknown kind", (top + weight) / 2 / top
