"""`export`."""

import click

import gossamer
from gossamer.cli.output import folder_argument, say
from gossamer.cli.progress import progress_bar


@click.command()
@folder_argument
@click.argument("target")
@click.option("--external", is_flag=True, help="Add the links that leave the scope to the table of links.")
def export(folder: str, target: str, external: bool) -> None:
    """Write a crawl out for other tools. TARGET chooses the format:

    \b
    x.wacz             the archive with its index and page list, for replay
    x.warc.gz          the archive as one file
    tables/            pages, links and findings as Parquet
    x.ttl              specs, pages and posts as RDF
    sitemap.xml        the indexable pages
    x.sqlite           pages(url, title, content) and links(source, target)
    postgresql://USER:PASSWORD@HOST/DB, mysql://..., sqlite:///FILE
                       the same tables; exporting again replaces this crawl's rows
    """
    with progress_bar() as progress:
        exported = gossamer.open(folder).export(target, external=external, progress=progress)
    counts = ", ".join(
        f"{count:,} {what.removesuffix('s') if count == 1 else what}" for what, count in exported.counts.items()
    )
    say(f"Wrote {counts} to {exported.target}")
    for note in exported.notes:
        say(note, fg="yellow")
