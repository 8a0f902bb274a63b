"""`audit`, which has a table and exit codes of its own."""

import os
from collections.abc import Iterable
from typing import Any

import click

import gossamer
from gossamer.api.reports import opened, report_named
from gossamer.cli.output import say
from gossamer.cli.pipes import whether_read_or_not
from gossamer.cli.progress import progress_bar
from gossamer.cli.reports import report_command
from gossamer.output.file_names import chosen_format
from gossamer.output.files import text_output
from gossamer.output.wording import counted

FINDINGS_EXIT_CODE = 3
_AUDIT: Any = report_named("audit")


def _present(name: str, folder: str, format_: str | None, output: str | None, **options: Any) -> int:
    format_ = chosen_format(format_, output, _AUDIT.suffixes)
    report: Any
    with progress_bar() as progress, opened(name, folder, progress=progress, **options) as report:
        counts, failing = report.audit.counts(), report.failing
        failed = [f"{counted(count, 'place')} of {kind}" for kind, count in report.failures().items()]
        with whether_read_or_not():
            if format_ == "table":
                _write_table(report.table_lines(), output)
            else:
                report.write(format_, output)
        with whether_read_or_not():
            if format_ != "table" or output:
                say(*report.closing_lines())
            if failed:
                say(f"Failed: {', '.join(failed)}.", fg="red")
        if failing and (unread := report.analyser.unreadable()):
            raise gossamer.GossamerError(f"The check is not complete, since {unread}")
        report.analyser.check_readable(answered=bool(counts))
    if failed:
        return FINDINGS_EXIT_CODE
    if failing and not gossamer.open(folder).status().pages:
        raise gossamer.GossamerError(f"{folder} has no pages, so the check cannot pass. `gossamer status` says why.")
    return 0


def _write_table(lines: Iterable[tuple[str, str]], output: str | None) -> None:
    with text_output(output) as file:
        styled = file.isatty() and not os.environ.get("NO_COLOR")
        for role, line in lines:
            shown = click.style(line, bold=role == "heading" or None, dim=role == "aside" or None) if styled else line
            file.write(f"{shown}\n")


audit = report_command("audit", _present)
_KINDS = "\n".join(f"  {kind.name:<15} {kind.meaning}" for kind in _AUDIT.kinds.values())
audit.epilog = f"\b\nKinds:\n{_KINDS}\n\n`broken` stands for the first six, and `any` for all."
