"""`campaigns`."""

import click

from gossamer.cli.output import listing_options, say
from gossamer.output.rows import write_rows
from gossamer.spec import open_store
from gossamer.workspace.campaign_rows import CAMPAIGN_FIELDS, campaign_rows


@click.command()
@click.argument("paths", metavar="[DIR]...", nargs=-1, type=click.Path())
@click.option("--campaign", metavar="URI", help="Only this campaign.")
@click.option("--stored", is_flag=True, help="Also list the spec store's specs that none of these crawls used.")
@listing_options()
def campaigns(
    paths: tuple[str, ...], campaign: str | None, stored: bool, format_: str | None, output: str | None
) -> None:
    """List each campaign's specs, with the crawls, pages and posts that each produced.

    DIR is a crawl or a folder of crawls. Default: the current folder.
    """
    found = campaign_rows(paths or ["."], open_store().specs() if stored else ())
    rows = (row for row in found if campaign in (None, row["campaign"]))
    if not write_rows(rows, CAMPAIGN_FIELDS, format_, output, ("campaign", "spec", "dates", "crawl", "pages", "posts")):
        say(f"No crawls{' of that campaign' if campaign else ''} were found in {', '.join(paths) or 'this folder'}.")
