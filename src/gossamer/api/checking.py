"""Checks a folder or a site, and keeps no crawl."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gossamer.api.places import temporary_folder
from gossamer.api.results import open
from gossamer.checking.opening import examined
from gossamer.crawler.status import status_of
from gossamer.errors import GossamerError, IncompleteCrawl
from gossamer.output.file_names import chosen_format
from gossamer.output.files import write_text
from gossamer.reports.audit.baseline import read_baseline
from gossamer.reports.audit.ignoring import IgnoreRules
from gossamer.reports.audit.kinds import chosen_checks
from gossamer.reports.audit.settings import read_settings
from gossamer.reports.catalogue.audit import AuditReport

if TYPE_CHECKING:
    from gossamer.fetch.transport import OpenTransport
    from gossamer.offline.analyser import Progress
    from gossamer.reports.audit.audit import Baseline
    from gossamer.reports.audit.settings import Config

__all__ = ["Checked", "check", "checking"]

Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Checked:
    """What `check` found. Iterate it for the rows, which are those of the audit."""

    rows: list[dict[str, Any]]
    pages: int
    failures: dict[str, int]  # the number of places that `fail_on` names, by kind
    _gaps: list[str]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return f"Checked(passed={self.passed}, pages={self.pages}, counts={self.counts()})"

    @property
    def passed(self) -> bool:
        """Whether the command would exit with 0, and not 3."""
        return not self.failures

    def counts(self) -> dict[str, int]:
        """The number of places for each kind that has any."""
        return dict(Counter(row["kind"] for row in self.rows))

    def not_checked(self) -> list[str]:
        """What the check cannot vouch for."""
        return list(self._gaps)


def check(
    target: str | os.PathLike[str],
    *,
    base_url: str | None = None,
    check_external: bool = False,
    kind: Names = None,
    fail_on: Names = None,
    baseline: "Baseline | None" = None,
    config: "Config | None" = None,
    output: str | os.PathLike[str] | None = None,
    format: str | None = None,
    **options: Any,
) -> Checked:
    """Check a folder of HTML or Markdown, or a site. Nothing is left behind but `output`.

    `options` are the others of `gossamer check`, with underscores.
    """
    file = None if output is None else os.fspath(output)
    format = chosen_format(format, file, AuditReport.suffixes) if file or format else None
    options |= {"check_external": True} if check_external else {}
    with checking(target, base_url, kind, fail_on, baseline, config, **options) as report:
        audit = report.audit
        if format == "table":
            write_text((f"{line}\n" for _, line in report.table_lines()), file)
        elif format:
            report.write(format, file)
        return Checked(list(audit), audit.analyser.reader.tally().pages, dict(report.failures()), audit.not_checked())


@contextmanager
def checking(
    target: str | os.PathLike[str],
    base_url: str | None = None,
    kind: Names = None,
    fail_on: Names = None,
    baseline: Any = None,
    config: Any = None,
    *,
    require_complete: bool = False,
    progress: "Progress | None" = None,
    **options: Any,
) -> Iterator[AuditReport]:
    """The audit, ready to be written. Mistakes in its options are told before the long work."""
    broken = chosen_checks("broken")
    listed = chosen_checks(kind) or broken + chosen_checks("outside_anchor" if options.get("check_external") else ())
    failing = chosen_checks(fail_on) or [name for name in broken if name in listed]
    IgnoreRules(settings := read_settings(config))
    if isinstance(baseline, str | os.PathLike):
        baseline = open(baseline)._folder.path if os.path.isdir(baseline) else list(read_baseline(baseline))
    with (
        temporary_folder() as scratch,
        examined(target, base_url, {*listed, *failing}, scratch, _run_crawl, progress, options) as (analyser, source),
    ):
        report = AuditReport(analyser, listed, failing, baseline, settings, source)  # type: ignore[arg-type]
        yield report
        if unread := analyser.unreadable():
            raise GossamerError(f"The check is not complete, since {unread}")
        if require_complete and (gaps := [gap for gap in status_of(analyser.reader).gaps if gap.missing]):
            raise IncompleteCrawl(f"The check is not complete, with {'; '.join(gap.description for gap in gaps)}.")


def _run_crawl(seeds: list[str], folder: str, options: dict[str, Any], transport: "OpenTransport | None") -> None:
    from gossamer.api.running import run_crawl

    run_crawl(seeds, folder, {"on_notice": lambda text: None} | options, transport)
