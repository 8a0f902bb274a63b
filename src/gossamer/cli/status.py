"""`status`."""

import sys

import click

import gossamer
from gossamer.cli.output import folder_argument, say
from gossamer.cli.summary import hints, status_lines
from gossamer.output.escaping import terminal_text
from gossamer.output.rows import json_line


@click.command()
@folder_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(folder: str, as_json: bool) -> None:
    """Show the state, counts and speed of a crawl, finished or running."""
    now = gossamer.open(folder).status()
    if as_json:
        sys.stdout.write(json_line(now.to_dict()))
        return
    for line in (*status_lines(now), f"  Spec        {terminal_text(now.spec)}"):
        click.echo(line)
    for hint in hints(now, folder):
        say(hint)
