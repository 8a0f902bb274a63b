"""`demo`."""

import shlex
import shutil
import sys
from pathlib import Path

import click

from gossamer.cli.main import run
from gossamer.cli.output import say
from gossamer.testing import demo_site

_TOUR = (
    ("rank", "--top", "3", "--format", "table"),
    ("audit", "--format", "table"),
    ("words", "--top", "3", "--format", "table"),
)


@click.command()
@click.option("-o", "--output", metavar="DIR", type=click.Path(), help="Default: gossamer-demo, numbered if taken.")
def demo(output: str | None) -> int:
    """Crawl a small built-in site on this machine and show the results. Needs no network."""
    folder = output or _unused_name()
    with demo_site() as site:
        code = _show("crawl", site.url(), "-o", folder, "--delay", "0", "--preset", "audit")
    for name, *options in _TOUR:
        code = code or _show(name, folder, *options)
    if not code:
        program = "gossamer" if shutil.which("gossamer") else f"{shlex.quote(sys.executable)} -m gossamer"
        root = shlex.quote(str(Path(folder).parent))
        say(f"\nTo explore this crawl in the browser: {program} serve {root}", bold=True)
    return code


def _unused_name() -> str:
    name, number = "gossamer-demo", 1
    while Path(name).exists():
        number += 1
        name = f"gossamer-demo-{number}"
    return name


def _show(*arguments: str) -> int:
    say(f"\n$ gossamer {shlex.join(arguments).removesuffix(' --format table')}", bold=True, fg="cyan")
    return run(list(arguments))
