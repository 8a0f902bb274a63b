"""`verify`."""

import shlex

import click
import msgspec

import gossamer
from gossamer.cli.output import folder_argument, listing_options, say
from gossamer.cli.summary import resume_command
from gossamer.output.rows import write_rows
from gossamer.output.wording import counted

_FIELDS = ("kind", "file", "offset", "url", "detail")
_FINDINGS = 3


@click.command()
@folder_argument
@click.option("--repair", is_flag=True, help="Drop what is damaged and queue it again; rebuild a damaged database.")
@listing_options()
def verify(folder: str, repair: bool, format_: str | None, output: str | None) -> int:
    """Check every record's digests and offset against the crawl's state, and list what is wrong.

    The exit code is 3 if anything is. A running crawl is checked up to its last commit.
    """
    result = (crawl := gossamer.open(folder)).verify(repair=repair)
    if result.findings or format_ or output:
        write_rows(map(msgspec.structs.asdict, result.findings), _FIELDS, format_, output)
    sound = f"{result.records:,} records and {result.captures:,} captures agree"
    if not result.ok:
        say(f"Damaged: {counted(len(result.findings), 'finding')}; {sound}.", bold=True, fg="red")
    else:
        say(f"{'Repaired' if result.repaired else 'Sound'}: {sound}.", bold=True, fg="green")
    if result.state != "unknown":
        verdict = "finished" if result.finished else f"has not finished: it is {result.state}"
        why = f" ({result.stop_reason})" if result.stop_reason else ""
        say(f"The crawl {verdict}{why}, with {counted(result.queued, 'URL')} queued.")
    say(*result.notes)
    if not result.ok and not result.repaired:
        say(f"To keep what is sound and queue the rest again: gossamer verify {shlex.quote(folder)} --repair")
    elif result.repaired and result.queued:
        say(f"To fetch them: {resume_command(crawl.status(), folder)}")
    return 0 if result.ok else _FINDINGS
