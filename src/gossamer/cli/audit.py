"""`audit`."""

import os
from collections.abc import Collection, Iterable

import click

import gossamer
from gossamer.cli.output import (
    chosen_format,
    folder_argument,
    listing_options,
    say,
    text_output,
    workers_option,
    write_rows,
)
from gossamer.cli.progress import progress_bar
from gossamer.output.wording import counted
from gossamer.reports.audit.audit import FIELDS, Audit
from gossamer.reports.audit.formats import cause_lines, junit_lines, summary, table_lines
from gossamer.reports.audit.kinds import KINDS, chosen_kinds

FINDINGS_EXIT_CODE = 3
_CAUSES_SHOWN = 8
_BY_SUFFIX = {"html": "html", "htm": "html", "xml": "junit", "txt": "table"}
_KINDS_HELP = "\b\nKinds:\n" + "\n".join(f"  {kind.name:<15} {kind.meaning}" for kind in KINDS.values())


@click.command(epilog=f"{_KINDS_HELP}\n\n`broken` stands for the first six, and `any` for all.")
@folder_argument
@click.option("--kind", metavar="K", multiple=True, help="Only these kinds, and every cause of them.")
@click.option("--fail-on", metavar="K", multiple=True, help="Exit with 3 if there is a finding of these kinds.")
@click.option("--baseline", metavar="FILE|DIR", help="Only findings that this saved audit, or earlier crawl, lacks.")
@workers_option
@listing_options("html", "junit")
def audit(
    folder: str,
    kind: tuple[str, ...],
    fail_on: tuple[str, ...],
    baseline: str | None,
    workers: int | None,
    format_: str | None,
    output: str | None,
) -> int:
    """List what is wrong with a site: each fault with its page, line and link text.

    The table groups them by cause. Crawl with --preset audit to have everything checked.
    """
    failing, format_ = chosen_kinds(fail_on), chosen_format(format_, output, _BY_SUFFIX)
    with progress_bar() as progress:
        kinds = [*kind, *failing] if kind else None
        findings = gossamer.open(folder).audit(kinds, baseline=baseline, workers=workers, progress=progress)
        counts = findings.counts()
    _write(findings, format_, output, failing, top=None if kind else _CAUSES_SHOWN)
    if format_ != "table" or output:
        _say_causes(findings, failing)
        say(summary(findings))
        for gap in findings.not_checked():
            say(f"Not checked: {gap}")
    if failed := [f"{counted(count, 'place')} of {name}" for name, count in counts.items() if name in failing]:
        say(f"Failed: {', '.join(failed)}.", fg="red")
        return FINDINGS_EXIT_CODE
    if failing and not findings.analyser.reader.tally().pages:
        raise gossamer.GossamerError(f"{folder} has no pages, so the check cannot pass. `gossamer status` says why.")
    return 0


def _say_causes(findings: Audit, failing: Collection[str]) -> None:
    """A CI job's log should say what failed, without a download of its report."""
    for group in findings.groups(",".join(failing), limit=_CAUSES_SHOWN) if failing else ():
        for _, line in cause_lines(group):
            say(line)


def _write(findings: Audit, format_: str, output: str | None, failing: Collection[str], top: int | None) -> None:
    if format_ not in ("table", "html", "junit"):
        write_rows(findings, FIELDS, format_, output)
        return
    with text_output(output) as file:
        if format_ == "html":
            from gossamer.reports.html_pages import audit_html

            file.writelines(audit_html(findings))
        else:
            styled = file.isatty() and not os.environ.get("NO_COLOR")
            lines = junit_lines(findings, failing) if format_ == "junit" else _table(findings, top, styled)
            file.writelines(f"{line}\n" for line in lines)


def _table(findings: Audit, top: int | None, styled: bool) -> Iterable[str]:
    for role, line in table_lines(findings, top):
        yield click.style(line, bold=role == "heading" or None, dim=role == "aside" or None) if styled else line
