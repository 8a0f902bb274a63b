"""Which findings the user's ignore rules leave out."""

from gossamer.errors import UsageError
from gossamer.reports.audit.kinds import CHECKS, chosen_checks
from gossamer.reports.audit.settings import AuditSettings, Ignore
from gossamer.spec.values import as_list
from gossamer.web.patterns import UrlPattern


class IgnoreRules:
    def __init__(self, settings: AuditSettings) -> None:
        self._rules: dict[str, list[tuple[list[UrlPattern], list[UrlPattern]]]] = {}
        for number, given in enumerate(settings.ignore, 1):
            try:
                self._add(Ignore(given) if isinstance(given, str) else given)
            except UsageError as error:
                raise UsageError(f"The audit's ignore rule {number}: {error}") from error

    def _add(self, rule: Ignore) -> None:
        if not (rule.check or rule.url or rule.page):
            raise UsageError("it would hide everything. Give it a check, a url or a page.")
        urls, pages = ([UrlPattern(text) for text in as_list(part)] for part in (rule.url, rule.page))
        for check in chosen_checks(rule.check) or CHECKS:
            self._rules.setdefault(check, []).append((urls, pages))

    def hide(self, check: str, url: str | None, page: str | None) -> bool:
        return any(_fits(urls, url) and _fits(pages, page) for urls, pages in self._rules.get(check, ()))


def _fits(patterns: list[UrlPattern], url: str | None) -> bool:
    return not patterns or (url is not None and any(pattern.matches(url) for pattern in patterns))
