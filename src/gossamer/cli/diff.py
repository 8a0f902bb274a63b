"""`diff`, which has a look and an exit code of its own."""

import os
from typing import Any

import click

import gossamer
from gossamer.cli.output import FINDINGS_EXIT_CODE
from gossamer.cli.pipes import whether_read_or_not
from gossamer.cli.reports import presenting, report_command
from gossamer.output.file_names import is_terminal

_COLOURS = {"added": "green", "removed": "red", "changed": "yellow", "broken": "magenta", "old": "red", "new": "green"}


def _present(name: str, format_: str | None, output: str | None, **options: Any) -> int:
    report: Any
    with presenting(name, **options) as report, whether_read_or_not():
        if format_ or not is_terminal(output):
            report.write(format_, output)
        else:
            for pieces in report.terminal_lines():
                click.echo("".join(_styled(role, text) for role, text in pieces))
    if report.is_inconclusive:
        raise gossamer.GossamerError("Nothing could be compared, so --fail-on cannot pass. `gossamer status` says why.")
    return FINDINGS_EXIT_CODE if report.failed else 0


def _styled(role: str, text: str) -> str:
    if os.environ.get("NO_COLOR") or role == "context" or not text:
        return text
    return click.style(text, fg=_COLOURS.get(role), bold=True)


diff = report_command("diff", _present)
