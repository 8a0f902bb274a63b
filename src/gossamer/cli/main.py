"""The `gossamer` command. Each subcommand's module is imported only when it is used."""

import gc
import io
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from gossamer import __version__
from gossamer.api import is_compiled, summaries
from gossamer.cli.pipes import whether_read_or_not
from gossamer.errors import OUT_OF_MEMORY, GossamerError, is_out_of_memory, without_passwords
from gossamer.output.escaping import terminal_block

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Section, then command: its module, and its line in the help. A report brings its own line, and is named here
# only to give it a place.
_REPORT = ("reports", "")
_SECTIONS = {
    "Crawl": {
        "crawl": ("crawl", "Crawl sites into a folder, or continue the crawl there."),
        "resume": ("crawl", "Continue a crawl."),
        "steer": ("crawl", "Give a running or stopped crawl a new spec."),
        "refresh": ("crawl", "Bring a crawl up to date in place, as a new round."),
        "recrawl": ("crawl", "Crawl again into a new folder, fetching what has changed."),
        "scrape": ("scrape", "Run a scraper's handlers, or run them again over its archive."),
        "shell": ("scrape", "Try selectors on a page, at a Python prompt."),
        "read": ("read", "Print one page or document as Markdown."),
        "check": ("check", "Check the links of a folder or a site, as in CI."),
        "discover": ("discover", "Find a site's URLs in its sitemaps, feeds, pages or a CDX index."),
        "pcrawl": ("pcrawl", "Crawl a domain and print the pages in PCrawler's format."),
        "demo": ("demo", "Crawl a built-in site and show the results."),
        "serve": ("serve", "Start the cockpit and the HTTP service."),
        "mcp": ("mcp", "Serve crawls to a language model, over MCP."),
    },
    "Look inside a crawl": {
        "status": ("inspect", "Its state, counts and speed."),
        "pages": _REPORT,
        "hosts": _REPORT,
        "shapes": _REPORT,
        "why": ("inspect", "What became of a URL, and why."),
        "show": ("inspect", "A URL's stored body."),
        "history": _REPORT,
        "posts": _REPORT,
        "campaigns": ("campaigns", "The crawls under a folder, by campaign and spec."),
    },
    "Get answers": {
        "graph": _REPORT,
        "rank": _REPORT,
        "audit": ("audit", ""),
        "report": _REPORT,
        "corpus": _REPORT,
        "extract": _REPORT,
        "items": _REPORT,
        "words": _REPORT,
        "search": _REPORT,
        "entities": _REPORT,
        "diff": ("diff", ""),
        "analyse": ("analyse", "Run offline analyses now."),
    },
    "Keep and exchange": {
        "export": ("export", "Write a WACZ, WARC, mirror, Parquet, RDF, sitemap or SQL."),
        "replay": ("replay", "Show the archived pages in a browser."),
        "import": ("importing", "Make a crawl from other tools' WACZ or WARC files."),
        "merge": ("importing", "Join the parts of a crawl."),
        "verify": ("verify", "Check the state and the archive against each other."),
        "spec": ("spec", "Make, check, convert and store crawl specs."),
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, (module, _) in section.items()}


def commands() -> dict[str, dict[str, str]]:
    """Each command's line in the help, by section."""
    reports = summaries()
    sections = {
        title: {name: line or reports[name] for name, (_, line) in section.items()}
        for title, section in _SECTIONS.items()
    }
    sections["Get answers"] |= {name: line for name, line in reports.items() if name not in _MODULES}
    return sections


def _lines() -> dict[str, str]:
    return {name: line for section in commands().values() for name, line in section.items()}


def _exists(name: str) -> bool:
    return name in _MODULES or name in summaries()


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_lines())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not _exists(cmd_name):
            return None
        gc.disable()  # importing makes many objects and no garbage
        try:
            module = import_module(f"gossamer.cli.{_MODULES.get(cmd_name, 'reports')}")
        finally:
            gc.enable()
        written = [each for each in vars(module).values() if isinstance(each, click.Command) and each.name == cmd_name]
        command = written[0] if written else module.report_command(cmd_name)
        for each in (command, *getattr(command, "commands", {}).values()):
            if not any(parameter.name == "debug" for parameter in each.params):
                _debug_option(each)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not _exists(args[0]) and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guesses = [f"crawl {args[0]}"] if "." in args[0] else get_close_matches(args[0], _lines(), 1)
            guess = f" Did you mean `gossamer {guesses[0]}`?" if guesses else ""
            raise click.UsageError(f"There is no command {args[0]!r}.{guess}", ctx)
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """From the table, since click would import every command."""
        from click.shell_completion import CompletionItem

        items = [CompletionItem(name, help=line) for name, line in _lines().items() if name.startswith(incomplete)]
        return items + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> object:
        with whether_read_or_not():  # click would turn a broken pipe into exit code 1
            return super().invoke(ctx)
        return 0

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in commands().items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), line) for name, line in section.items()])


def _show_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked and not context.resilient_parsing:
        build = "compiled" if is_compiled() else "pure Python: a C compiler at installation makes it faster"
        click.echo(f"gossamer, version {__version__} ({build})")
        context.exit()


_debug_option = click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback with an error.")


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
@_debug_option
def gossamer() -> None:
    """One polite crawl, every answer: link graph, audit, corpus and archive.

    Start with `gossamer demo`, or `gossamer crawl example.org -o out`.
    """


def main() -> None:
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit code."""
    for stream, encoding in ((sys.stdout, "utf-8"), (sys.stderr, None)):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    code = 0
    try:
        with whether_read_or_not():
            code = gossamer.main(arguments, "gossamer", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f" See `{context.command_path} --help`." if context else ""
        message = error.format_message()
        return _fail(message + ("" if message.endswith((".", "?", "?)")) else ".") + hint, error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        return 130
    except Exception as error:
        if "--debug" in arguments:
            raise
        if isinstance(error, GossamerError):
            return _fail(str(error), error.exit_code)
        if is_out_of_memory(error):
            return _fail(f"gossamer ran {OUT_OF_MEMORY}.", 1)
        return _fail(f"{type(error).__name__}: {error}. Run again with --debug for the traceback.", 1)
    return code if isinstance(code, int) else 0


def _fail(message: str, code: int) -> int:
    with whether_read_or_not():
        click.echo(f"Error: {terminal_block(without_passwords(message))}", err=True)
    return code
