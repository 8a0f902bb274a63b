"""`posts` and `campaigns`."""

import click

import gossamer
from gossamer.cli.output import folder_argument, listing_options, say, write_rows
from gossamer.reports.campaigns import CAMPAIGN_FIELDS, campaign_rows
from gossamer.reports.posts import POST_FIELDS, posts_left_out
from gossamer.spec import open_store


@click.command()
@folder_argument
@click.option("--source", metavar="NAME", help="Only this source's posts.")
@click.option("--keyword", metavar="TEXT", help="Only the posts that this keyword found first.")
@listing_options()
def posts(folder: str, source: str | None, keyword: str | None, format_: str | None, output: str | None) -> None:
    """List what the API crawler found, in the order it was found."""
    crawl = gossamer.open(folder)
    rows = (post for post in crawl.posts() if source in (None, post["source"]) and keyword in (None, post["keyword"]))
    write_rows(rows, POST_FIELDS, format_, output, ("source", "keyword", "created_at", "url", "text"))
    with crawl._reading() as reader:
        for note in posts_left_out(reader):
            say(note, fg="yellow")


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
