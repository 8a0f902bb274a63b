"""`mcp`."""

import json
import os
import sys
from typing import Any

import click

from gossamer.cli.options import SectionedCommand, given, some_options
from gossamer.cli.output import say
from gossamer.errors import UsageError, require_extra


@click.command(cls=SectionedCommand)
@click.argument("root", type=click.Path())
@click.option("--allow-private", is_flag=True, help="Let callers name private addresses, such as localhost.")
@click.option(
    "--max-pages", metavar="N", type=click.IntRange(1), default=5000, help="The most for one crawl. Default: 5000."
)
@some_options("--delay --per-host --ignore-robots --user-agent --contact")
def mcp(root: str, allow_private: bool, max_pages: int, **politeness: Any) -> None:
    """Serve crawls to a language model: an MCP server on stdio.

    ROOT is a folder of crawls, or one crawl's folder. The options hold for all that callers fetch, and no caller can
    lift them. On a terminal, it prints the entry for a client's configuration instead.
    """
    if sys.stdin.isatty():
        return _show_configuration(root)
    _require_sdk()
    from gossamer.mcp.server import serve
    from gossamer.workspace.allowance import Allowance
    from gossamer.workspace.root import Workspace

    return serve(Allowance(Workspace(root, public_only=not allow_private), max_pages, given((), politeness)[1]))


def _require_sdk() -> None:
    require_extra("mcp", "The MCP server", "mcp", "mcp_types")


def _show_configuration(root: str) -> None:
    """A client has neither this working folder nor this PATH."""
    typed = sys.argv[1:]
    if "://" not in root:
        typed[len(typed) - 1 - typed[::-1].index(root)] = os.path.abspath(root)
    say("An MCP client starts this server itself. Add this to its configuration:")
    entry = {"command": sys.executable, "args": ["-m", "gossamer", *typed]}
    click.echo(json.dumps({"mcpServers": {"gossamer": entry}}, indent=2))
    try:
        _require_sdk()
    except UsageError as error:
        say(str(error), fg="yellow")
