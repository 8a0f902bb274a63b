"""`extract`."""

from typing import Any

import click

import gossamer
from gossamer.cli.output import folder_argument, listing_options, say, workers_option, write_rows
from gossamer.cli.progress import progress_bar
from gossamer.cli.summary import warn_if_partial


@click.command()
@folder_argument
@click.option("--css", metavar="NAME=SELECTOR", multiple=True, help="May end in ::text, ::html, ::attr(X) or ::url(X).")
@click.option("--xpath", metavar="NAME=XPATH", multiple=True, help="XPath 1.0.")
@click.option("--json-ld", metavar="NAME=PATH", multiple=True, help="A type and its properties: Product.offers.price.")
@click.option("--all", "all_matches", is_flag=True, help="A list of every match. NAME[] does so for one field.")
@click.option("--include", metavar="PATTERN", multiple=True, help="Only pages whose URL matches (re:..., glob:...).")
@click.option("--skip-empty", is_flag=True, help="Leave out pages on which no field matched.")
@workers_option
@listing_options()
def extract(folder: str, format_: str | None, output: str | None, **options: Any) -> None:
    """Fields from the stored pages, a row for each page. The site is not visited again.

    \b
    gossamer extract out --css title=h1 --css 'links[]=main a::url(href)'
    gossamer extract out --xpath 'images=count(//img)' --json-ld price=Product.offers.price
    """
    from gossamer.page.fields import split_definition

    for syntax in ("css", "xpath", "json_ld"):
        options[syntax] = [split_definition(text) for text in options[syntax]]
    crawl = gossamer.open(folder)
    with progress_bar() as progress:
        rows = crawl.extract(progress=progress, **options)
        write_rows(rows, ["url", *rows.summary.matched], format_, output)
    say(str(rows.summary))
    warn_if_partial("listing", crawl.status())
