"""Broken links and other faults, with page and line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from gossamer.output.file_names import chosen_format
from gossamer.output.rows import ROW_FORMATS
from gossamer.reports.audit.audit import FIELDS, Audit
from gossamer.reports.audit.formats import cause_lines, extent_of, fix_of, junit_lines, summary, table_lines
from gossamer.reports.audit.github import github_lines
from gossamer.reports.audit.kinds import CHECKS, KINDS, chosen_checks
from gossamer.reports.audit.source import Source
from gossamer.reports.base import Download, Listing, Report, Section, Window, as_rows, option

_CAUSES_SHOWN = 8
_BY_SUFFIX = {"html": "html", "htm": "html", "xml": "junit", "txt": "table", "xlsx": "xlsx"}
_FILES = [
    Download("audit.html", "HTML"),
    Download("audit.xlsx", "Excel"),
    *as_rows("audit"),
    Download("audit.xml", "JUnit"),
]


class AuditReport(Report):
    """List what is wrong with a site: each fault with its page, line and link text.

    The table groups them by cause. Crawl with --preset audit to have everything checked.
    """

    kind: Iterable[str] = option((), "Only these kinds, checks or severities, and every cause of them.", "K")
    fail_on: Iterable[str] = option((), "Exit with 3 if there is a finding of these kinds, checks or severities.", "K")
    baseline: str | None = option(None, "Only findings that this saved audit, or earlier crawl, lacks.", "FILE|DIR")
    config: Path | None = option(None, "Thresholds and ignore rules, if not those of gossamer.toml.", "FILE")
    source: Source | None = None

    columns, formats, suffixes = FIELDS, (*ROW_FORMATS, "html", "junit", "xlsx", "github"), _BY_SUFFIX
    needs, route, kinds, partial_as = ("audit",), None, KINDS, None
    downloads = (Section("Audit", "Broken links and other faults, each with its page and line.", _FILES),)

    def __post_init__(self) -> None:
        self.failing = chosen_checks(self.fail_on)
        kinds = [*self.kind, *self.failing] if self.kind else None
        self.audit = Audit(self.analyser, kinds, self.baseline, self.config, self.source)

    def failures(self) -> dict[str, int]:
        """The number of places that `fail_on` names, for each kind that has any."""
        failed = Counter[str]()
        for check, (places, _) in self.audit.by_check().items():
            failed[CHECKS[check].kind.name] += places * (check in self.failing)
        return +failed

    def rows(self) -> Audit:
        return self.audit

    def write(self, format_: str | None, output: str | None) -> None:
        if (format_ := chosen_format(format_, output, self.suffixes)) != "xlsx":
            return super().write(format_, output)
        from gossamer.reports.audit.spreadsheet import write_spreadsheet

        return write_spreadsheet(self.audit, output)

    def text(self, format_: str) -> Iterator[str]:
        if format_ == "github":
            return github_lines(self.audit, self.failing)
        from gossamer.reports.html_pages import audit_html

        lines = (f"{line}\n" for line in junit_lines(self.audit, self.failing))
        return audit_html(self.audit) if format_ == "html" else lines

    def table_lines(self) -> Iterator[tuple[str, str]]:
        return table_lines(self.audit, None if self.kind else _CAUSES_SHOWN)

    def closing_lines(self) -> list[str]:
        """A CI job's log should say what failed, without a download of its report."""
        groups = self.audit.repairs(_CAUSES_SHOWN, self.failing)
        causes = [line for group in groups for _, line in cause_lines(group)]
        return [*causes, summary(self.audit), *(f"Not checked: {gap}" for gap in self.left_out())]

    def notes(self) -> list[str]:
        return self.audit.not_checked()


class Findings(Listing):
    """A row for each place where something is wrong."""

    kind: str | None = option(None, "Only these kinds, with commas between.")
    cause: str | None = option(None, "Only the places with this cause.", longest=None)

    route, needs, partial_as = "audit", ("audit",), None
    for_a_model = f"""List what is wrong with a site, such as broken links: each fault with its page, line and fix.
    `audit_causes` is shorter. The kinds are {", ".join(KINDS)}."""

    def window(self, offset: int, limit: int) -> Window:
        audit = Audit(self.analyser, self.kind)
        rows = audit.rows(cause=self.cause, offset=offset, limit=limit + 1)
        return Window.starting(rows, offset, limit, audit._places(self.cause))

    def notes(self) -> list[str]:
        return Audit(self.analyser).not_checked()


class Causes(Listing):
    """The audit, grouped by what one repair would mend."""

    kind: str | None = option(None, "Only these kinds, with commas between.")

    route, needs, partial_as = "audit/causes", ("audit",), "audit"

    def window(self, offset: int, limit: int) -> Window:
        audit = Audit(self.analyser, self.kind)
        groups = audit.groups(None, offset, limit)
        rows = [group._asdict() | {"extent": extent_of(group), "fix": fix_of(group)} for group in groups]
        return Window(rows, offset, limit, sum(map(audit.cause_count, audit.kinds)))
