"""`merge`."""

import click

from gossamer.cli.output import say
from gossamer.cli.summary import hints, status_lines


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path())
@click.option("-o", "--output", metavar="DIR", required=True, type=click.Path(), help="A new or empty folder.")
def merge(folders: tuple[str, ...], output: str) -> None:
    """Join the folders that `crawl --part K/N` made into one crawl. They are left as they are.

    Links between the parts become edges. A page that only another part links to is left queued, for `resume`.
    Given one crawl in shared storage, it makes an ordinary crawl folder of it.
    """
    from gossamer.api.importing import merge

    status = merge(folders, output, say).status()
    say(f"Merged into {output}", bold=True, fg="green")
    for line in (*list(status_lines(status))[1:], *hints(status, output)):
        say(line)
