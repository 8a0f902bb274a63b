"""`why`, `show` and `status`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

import gossamer
from gossamer.cli.output import folder_argument, require_complete_option, round_option, say
from gossamer.cli.pipes import whether_read_or_not
from gossamer.cli.summary import hints, status_lines
from gossamer.output.escaping import terminal_block, terminal_text
from gossamer.output.rows import json_line

_LINKS_SHOWN = 10


@click.command()
@folder_argument
@click.argument("url")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@round_option
def why(folder: str, url: str, as_json: bool, round: int | None) -> None:
    """Explain what became of a URL: the rule behind it, its path from a seed, the links to it and its score."""
    answer = gossamer.open(folder, round=round).why(url)
    if as_json:
        sys.stdout.write(json_line(answer))
        return
    click.echo(terminal_text(answer["url"]))
    for label, values in _explanation(answer):
        for value in values:
            click.echo(f"  {label:<12}{terminal_text(value)}")
            label = ""


def _explanation(answer: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    yield "Outcome", [answer["outcome"] + (f" (HTTP {answer['status']})" if answer["status"] else "")]
    yield "Rule", [answer["rule"]]
    yield "Found as", [f"{', '.join(answer['found_as'])}, at depth {answer['depth']}"]
    yield "Alias of", [answer["alias_of"]] if answer["alias_of"] else []
    yield "Path", answer["path"] if len(answer["path"]) > 1 else []
    more = answer["in_links"] - _LINKS_SHOWN
    yield "Linked from", answer["linked_from"][:_LINKS_SHOWN] + ([f"and {more:,} more"] if more > 0 else [])
    if answer["score"] is not None:
        parts = [f"{value:.2f} {name}" for name, value in answer["score_parts"].items()]
        yield "Score", [f"{answer['score']:.2f} in all", *parts]
    yield "Priority", [] if answer["priority"] is None else [f"{answer['priority']:.3f}"]
    yield "Spec", [answer["spec"]]


@click.command()
@folder_argument
@click.argument("url")
@round_option
def show(folder: str, url: str, round: int | None) -> None:
    """Print a URL's stored body: exactly to a pipe or file, and without control characters to a terminal."""
    body = gossamer.open(folder, round=round).body(url)
    if sys.stdout.isatty():
        click.echo(terminal_block(body.decode("utf-8", "replace")))
    else:
        sys.stdout.buffer.write(body)


@click.command()
@folder_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@require_complete_option
@round_option
def status(folder: str, as_json: bool, require_complete: bool, round: int | None) -> None:
    """Show the state, counts, gaps and speed of a crawl, finished or running."""
    crawl = gossamer.open(folder, round=round)
    now = crawl.status()
    with whether_read_or_not():
        if as_json:
            sys.stdout.write(json_line(now.to_dict()))
        else:
            for line in (*status_lines(now), f"  Spec        {terminal_text(now.spec)}"):
                click.echo(line)
            say(*() if round else hints(now, folder))
    if require_complete:
        now.require_complete()
