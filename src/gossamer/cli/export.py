"""`export`."""

import textwrap

import click

import gossamer
from gossamer.api.reports import export_targets
from gossamer.cli.output import folder_argument, round_option, say
from gossamer.cli.progress import progress_bar

_TARGETS = "\n".join(
    textwrap.fill(f"{example:<13}{about}", 78, subsequent_indent=" " * 13)
    for example, about in export_targets().items()
)


@click.command(help=f"Write a crawl out for other tools. TARGET chooses the format:\n\n\b\n{_TARGETS}")
@folder_argument
@click.argument("target")
@click.option("--external", is_flag=True, help="Add the links that leave the scope to the table of links.")
@click.option("--mirror", is_flag=True, help="Write an offline copy into the folder TARGET; open its index.html.")
@click.option("--screenshots", is_flag=True, help="Write the pages' screenshots into the folder TARGET.")
@round_option
def export(folder: str, target: str, round: int | None, **flags: bool) -> None:
    with progress_bar() as progress:
        exported = gossamer.open(folder, round=round).export(target, progress=progress, **flags)
    counts = ", ".join(
        f"{count:,} {what.removesuffix('s') if count == 1 else what}" for what, count in exported.counts.items()
    )
    say(f"Wrote {counts} to {exported.target}")
    say(*exported.notes, fg="yellow")
