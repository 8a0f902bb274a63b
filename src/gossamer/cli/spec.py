"""`gossamer spec`: make, check, convert, store and compare crawl specs."""

import json
from pathlib import Path
from typing import Any

import click

from gossamer.api.spec_checks import check_spec
from gossamer.api.specs import SPEC_FIELDS, find_spec, new_spec, spec_facts, spec_row, store_spec
from gossamer.cli.options import SectionedCommand, given, spec_options
from gossamer.cli.output import Command, listing_options, output_option, say
from gossamer.output.escaping import terminal_text
from gossamer.output.files import write_text
from gossamer.output.rows import write_rows
from gossamer.spec import CrawlSpec, dump_spec, open_store
from gossamer.spec.differences import Difference, differences
from gossamer.spec.formats import MEDIA_TYPES, SUFFIXES
from gossamer.spec.schema import json_schema


def _written(command: Command) -> Command:
    choices = click.Choice(list(MEDIA_TYPES))
    syntax = click.option("--to", "--format", "syntax", type=choices, help="Default: by the file's name, else json.")
    return syntax(output_option(command))


def _write(spec: CrawlSpec, syntax: str | None, output: str | None) -> None:
    write_text([dump_spec(spec, syntax or SUFFIXES.get(Path(output or "").suffix.lower(), "json"))], output)


@click.group("spec")
def spec_group() -> None:
    """Make, check, convert and store crawl specs.

    SPEC is a file in JSON, Turtle, JSON-LD or RDF/XML (- is stdin), a stored spec's identifier, or a crawl folder.
    The store is chosen by crawlspec.class in gossamer.toml.
    """


@spec_group.command(cls=SectionedCommand)
@click.argument("urls", nargs=-1, metavar="[URL]...")
@_written
@spec_options
def new(urls: tuple[str, ...], syntax: str | None, output: str | None, **options: Any) -> None:
    """Print the spec that these options make.

    With --spec, it is the next version of that one.
    """
    spec = new_spec(*given(urls, options), say)
    say(*check_spec(spec), fg="yellow")
    _write(spec, syntax, output)


@spec_group.command()
@click.argument("place", metavar="SPEC")
def check(place: str) -> None:
    """Check a spec, and say how it was read."""
    spec = find_spec(place)
    warnings = check_spec(spec)
    for label, text in spec_facts(spec):
        click.echo(f"{label:<12} {terminal_text(text)}")
    say(*warnings, fg="yellow")
    say("The spec is valid.", fg="green")


@spec_group.command()
@click.argument("place", metavar="SPEC")
@_written
def convert(place: str, syntax: str | None, output: str | None) -> None:
    """Print a spec as JSON or RDF."""
    _write(find_spec(place), syntax, output)


@spec_group.command()
@click.argument("places", metavar="SPEC...", nargs=-1, required=True)
def put(places: tuple[str, ...]) -> None:
    """Store specs, and print their identifiers."""
    store = open_store()
    for found in [find_spec(place) for place in places]:
        spec, is_new = store_spec(store, found)
        say(f"{'Stored' if is_new else 'Already'} in {store.location}.")
        click.echo(terminal_text(spec.id))


@spec_group.command()
@click.argument("id")
@_written
def get(id: str, syntax: str | None, output: str | None) -> None:
    """Print a stored spec."""
    _write(open_store().get(id), syntax, output)


@spec_group.command("list")
@click.option("--campaign", metavar="URI", help="Only this campaign's specs.")
@listing_options()
def list_specs(campaign: str | None, format_: str | None, output: str | None) -> None:
    """List the stored specs, by campaign and version."""
    store = open_store()
    rows = map(spec_row, store.specs(campaign))
    if not write_rows(rows, SPEC_FIELDS, format_, output, ("spec", "campaign", "start_date", "end_date", "dates")):
        say(f"No specs{' of that campaign' if campaign else ''} in {store.location}. `gossamer spec put` stores one.")


@spec_group.command()
@click.argument("old")
@click.argument("new")
@listing_options()
def diff(old: str, new: str, format_: str | None, output: str | None) -> None:
    """List what changed from the spec OLD to the spec NEW."""
    rows = (difference._asdict() for difference in differences(find_spec(old), find_spec(new)))
    if not write_rows(rows, Difference._fields, format_, output):
        say("The two specs ask for the same crawl.")


@spec_group.command()
def schema() -> None:
    """Print the JSON Schema of a spec."""
    click.echo(json.dumps(json_schema(), indent=2))
