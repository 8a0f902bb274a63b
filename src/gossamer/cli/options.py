"""The options that build a spec, and those that set up a run."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gossamer.cli.output import Command, say
from gossamer.errors import UsageError
from gossamer.output.wording import first_few
from gossamer.spec.fields import Field, Part, fields_of, option
from gossamer.spec.lists import Listing, read_domains, read_seeds
from gossamer.spec.options import FIELDS, PRESETS
from gossamer.spec.run_options import RunOptions
from gossamer.spec.sections import GATHER, HEADINGS, RUN, SCOPE

POLITENESS = (
    "--delay --per-host --user-agent --contact --ignore-robots --allow-private --insecure --http2 --timeout --retries "
    "--max-bytes --proxy --ca-file --resolve --header --auth --cookies --login --login-field --quiet"
)
FETCHING = " ".join(flag for flag in POLITENESS.split() if flag not in ("--per-host", "--quiet", "--max-bytes"))
_PROBLEMS_SHOWN = 20


class _Inputs(Part, frozen=True):
    """What goes into a spec without being a field of it."""

    spec: str = option("", SCOPE, help="Start from a crawl spec.", metavar="FILE|ID")
    input_file: str = option(
        "", SCOPE, help="Seeds: lines, CSV or a JSON array; - is stdin.", flag="-i --input-file", metavar="FILE..."
    )
    preset: str = option(
        "",
        GATHER,
        help="--sitemaps, and for audit --check-assets and --probe-not-found, for archive --assets, "
        "for corpus --obey-meta-robots and --documents.",
        metavar="|".join(PRESETS) + "...",
    )


class _Display(Part, frozen=True):
    quiet: bool = option(False, RUN, help="Show no progress and no summary.", flag="-q --quiet")


def _in_help(*fields: Field) -> list[Field]:
    flags = [field for field in fields if field.option.help]
    return sorted(flags, key=lambda field: (HEADINGS.index(field.option.section.heading), field.option.order))


SPEC_OPTIONS = _in_help(*fields_of(_Inputs), *FIELDS.values())
RUN_OPTIONS = _in_help(*fields_of(RunOptions), *fields_of(_Display))
_HEADING_OF = {field.flags[-1]: field.option.section.heading for field in SPEC_OPTIONS + RUN_OPTIONS}


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(_HEADING_OF.get(parameter.opts[-1], "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _option(field: Field, negatable: bool) -> Callable[[Command], Command]:
    flags, metavar, text = field.flags, field.metavar, field.option.help
    if not metavar:
        return click.option(*[f"{flags[0]}/--no-{flags[0][2:]}"] if negatable else flags, is_flag=True, help=text)
    # A spec's values stay text: its reader parses them, so that flags, files and forms share its rules.
    kind = click.Path() if "FILE" in metavar else field.type if field in RUN_OPTIONS else str
    repeats = metavar.endswith("...")
    words = click.Choice(metavar.rstrip(".").split("|")).shell_complete if metavar.islower() else None
    return click.option(*flags, metavar=metavar, type=kind, multiple=repeats, help=text, shell_complete=words)


def _options(fields: list[Field], *, negatable: bool) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for field in reversed(fields):
            command = _option(field, negatable)(command)
        return command

    return decorate


spec_options = _options(SPEC_OPTIONS, negatable=True)
run_options = _options(RUN_OPTIONS, negatable=False)


def some_options(names: str) -> Callable[[Command], Command]:
    """Those of the spec's and the run's options that are named, with spaces between."""
    return _options([each for each in SPEC_OPTIONS + RUN_OPTIONS if each.flags[-1] in names.split()], negatable=False)


def given(urls: tuple[str, ...], options: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The seeds, and only those options that the user typed, with their files read."""
    context = click.get_current_context()
    typed = {
        name: value for name, value in options.items() if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    seeds = [*urls, *(seed for name in typed.pop("input_file", ()) for seed in read_list(name, read_seeds))]
    if typed.get("whitelist"):
        typed["whitelist"] = read_list(typed["whitelist"], read_domains)
    return seeds, typed


def read_list(name: str, read: Callable[[bytes], Listing]) -> list[str]:
    """A file's usable entries. Its other lines are reported, and stop nothing."""
    try:
        listing = read(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}.") from error
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from error
    for problem in first_few(listing.problems, _PROBLEMS_SHOWN, "{} more lines cannot be used.".format):
        say(f"{name}: {problem}", fg="yellow")
    if not listing.entries:
        raise UsageError(f"{name} has no usable line. Put one URL or domain on each.")
    return listing.entries
