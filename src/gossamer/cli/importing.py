"""`import` and `merge`."""

import shlex
from functools import partial

import click

import gossamer
from gossamer.cli.output import say
from gossamer.cli.summary import hints, status_lines
from gossamer.output.wording import counted


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("-o", "--output", metavar="DIR", required=True, type=click.Path(), help="A new or empty folder.")
@click.option("--seed", metavar="URL", multiple=True, help="Where depths count from. Default: each site's first page.")
@click.option("--documents", is_flag=True, help="Also read PDF, DOCX, Markdown and plain text.")
def import_(files: tuple[str, ...], output: str, seed: tuple[str, ...], documents: bool) -> None:
    """Make a crawl folder from WACZ or WARC files, such as Browsertrix's, wget's, Heritrix's or Common Crawl's.

    Every report works on it. Nothing is fetched. Damaged records are reported and stepped over.
    """
    notice = partial(say, fg="yellow")
    status = gossamer.import_warc(files, output, seeds=seed, documents=documents, on_notice=notice).status()
    say(f"Imported into {output}", bold=True, fg="green")
    say(*list(status_lines(status))[1:])
    for gap in status.gaps:
        if gap.kind == "documents":
            say(f"{gap.description}: import with --documents reads them.")
        elif gap.kind in ("unreadable_document", "scanned_pages"):
            say(f"{gap.description}: {gap.remedy.replace('DIR', shlex.quote(output))}.")
    if status.queued:
        lacking = counted(status.queued, "linked URL")
        say(f"The archive lacks {lacking}. To fetch them: gossamer resume {shlex.quote(output)}")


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
    say(*list(status_lines(status))[1:], *hints(status, output))
