"""`audit`, which has a table and exit codes of its own."""

import os
from collections.abc import Iterable
from typing import Any

import click

import gossamer
from gossamer.api.process import take_over_process
from gossamer.api.reports import opened, report_named
from gossamer.cli.output import FINDINGS_EXIT_CODE, say
from gossamer.cli.pipes import whether_read_or_not
from gossamer.cli.progress import progress_bar
from gossamer.cli.reports import report_command
from gossamer.output.file_names import chosen_format
from gossamer.output.files import text_output
from gossamer.output.wording import counted

_AUDIT: Any = report_named("audit")


def _present(name: str, folder: str, format_: str | None, output: str | None, **options: Any) -> int:
    format_ = chosen_format(format_, output, _AUDIT.suffixes)
    report: Any
    take_over_process()
    with progress_bar() as progress, opened(name, folder, progress=progress, **options) as report:
        code = present_audit(report, format_, output)
        if report.failing and (unread := report.analyser.unreadable()):
            raise gossamer.GossamerError(f"The check is not complete, since {unread}")
        report.analyser.check_readable(answered=bool(report.audit.counts()))
    if not code and report.failing and not gossamer.open(folder).status().pages:
        raise gossamer.GossamerError(f"{folder} has no pages, so the check cannot pass. `gossamer status` says why.")
    return code


def present_audit(report: Any, format_: str, output: str | None, *, quiet: bool = False) -> int:
    """Write the findings and say how it went. Returns the exit code."""
    failed = [f"{counted(count, 'place')} of {kind}" for kind, count in report.failures().items()]
    with whether_read_or_not():
        if format_ == "table":
            _write_table(report.table_lines(), output)
        else:
            report.write(format_, output)
    with whether_read_or_not():
        if (format_ != "table" or output) and not quiet:
            # GitHub takes "##[" for a command wherever in the log it stands, as in a link's text.
            say(*(line.replace("##[", "## [") if format_ == "github" else line for line in report.closing_lines()))
        if failed:
            say(f"Failed: {', '.join(failed)}.", fg="red")
    return FINDINGS_EXIT_CODE if failed else 0


def _write_table(lines: Iterable[tuple[str, str]], output: str | None) -> None:
    with text_output(output) as file:
        styled = file.isatty() and not os.environ.get("NO_COLOR")
        for role, line in lines:
            shown = click.style(line, bold=role == "heading" or None, dim=role == "aside" or None) if styled else line
            file.write(f"{shown}\n")


audit = report_command("audit", _present)
_KINDS = "\n".join(f"  {kind.name:<15} {kind.meaning}" for kind in _AUDIT.kinds.values())
audit.epilog = KINDS_HELP = f"\b\nKinds:\n{_KINDS}\n\n`broken` stands for the first six, and `any` for all."
