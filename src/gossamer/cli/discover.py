"""`discover`."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, TypeVar

import click

from gossamer.api.discovery import Discovery
from gossamer.api.process import take_over_process
from gossamer.api.reports import report_named
from gossamer.api.selection import Selection
from gossamer.cli.options import POLITENESS, SectionedCommand, given, some_options
from gossamer.cli.output import output_option, say
from gossamer.cli.progress import Progress
from gossamer.errors import GossamerError, UsageError
from gossamer.output.documents import as_txt
from gossamer.output.escaping import terminal_block
from gossamer.output.file_names import chosen_format
from gossamer.output.files import write_text
from gossamer.output.rows import ROW_FORMATS, write_rows
from gossamer.output.wording import counted

_WAYS = ("crawl", "explore", "sitemap", "feed", "cdx")

T = TypeVar("T")


class DiscoverCommand(SectionedCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--url-filter A B` takes every word up to the next option, as trafilatura's does."""
        spelled_out, rest = [], list(args)
        while rest:
            word = rest.pop(0)
            values = list(takewhile(lambda value: not value.startswith("-"), rest)) if word == "--url-filter" else []
            spelled_out += [f"{word}={value}" for value in values] or [word]
            del rest[: len(values)]
        return super().parse_args(ctx, spelled_out)


@click.command(cls=DiscoverCommand)
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--crawl", is_flag=True, help="Visit a few pages of each site, lists first, and print every URL met.")
@click.option("--explore", is_flag=True, help="Print the URLs in a site's sitemaps; if it has none, crawl.")
@click.option("--sitemap", is_flag=True, help="Print the text of the pages in its sitemaps.")
@click.option("--feed", is_flag=True, help="Print the text of the pages in its feeds.")
@click.option("--cdx", is_flag=True, help="Print the URLs that a web archive has under it. The site is not visited.")
@click.option("--list", "only_list", is_flag=True, help="With --sitemap or --feed: print the URLs, and fetch no page.")
@click.option(
    "-i",
    "--inputfile",
    "--input-file",
    "input_file",
    multiple=True,
    metavar="FILE",
    type=click.Path(),
    help="Sites; - is stdin.",
)
@click.option("-u", "--URL", "--url", "named", multiple=True, metavar="URL", help="A site, as an option.")
@click.option("--parallel", type=click.IntRange(min=1), metavar="N", help="Requests in flight, over all sites.")
@click.option(
    "--visits", type=click.IntRange(min=1), default=30, metavar="N", help="Pages crawled on a site. Default: 30."
)
@click.option("--url-filter", multiple=True, metavar="TEXT...", help="Keep URLs that contain one of these.")
@click.option("--target-language", metavar="TAG", help="Keep one language.")
@click.option("--cdx-server", metavar="URL", help="commoncrawl (default), wayback, a collinfo.json or a query URL.")
@click.option("--cdx-index", multiple=True, metavar="ID", help="Such as CC-MAIN-2024-10. Default: the newest.")
@click.option(
    "--format", "format_", type=click.Choice(["txt", *ROW_FORMATS]), help="Default: by the file's suffix, else txt."
)
@output_option
@some_options(f"{POLITENESS} --scope --allow --include --exclude --strip-param --max-time --workers")
def discover(
    urls: tuple[str, ...], format_: str | None, output: str | None, visits: int, only_list: bool, **options: Any
) -> int:
    """Find the URLs of one site or many, and print one on each line.

    The output can be piped into `gossamer crawl -i -`.
    """
    ways = [way for way in _WAYS if options.pop(way)]
    if len(ways) != 1:
        raise UsageError("Choose one of --crawl, --explore, --sitemap, --feed and --cdx.")
    format_ = chosen_format(format_, output, {"txt": "txt"}, default="txt")
    sites, typed = given((*urls, *options.pop("named")), options)
    if not sites:
        raise UsageError("No site was given. Give a URL (before any --url-filter), or -i FILE.")
    server, indexes = typed.pop("cdx_server", None), typed.pop("cdx_index", ())
    if (server or indexes) and ways != ["cdx"]:
        raise UsageError("--cdx-server and --cdx-index belong with --cdx.")
    if "parallel" in typed:
        typed["concurrency"] = typed.pop("parallel")
    selection = Selection(
        typed.pop("url_filter", ()),
        typed.pop("target_language", None),
        typed.pop("include", ()),
        typed.get("exclude", ()),
    )
    quiet = typed.pop("quiet", False)
    take_over_process()
    discovery = Discovery(sites, selection, say, Progress(quiet=quiet).update, **typed)
    way = ways[0]
    as_texts = way in ("sitemap", "feed") and not only_list
    if as_texts:
        _write_texts(_unless_failed(discovery.texts(way + "s"), discovery, output), format_, output)
    else:
        if way == "cdx":
            found_urls = discovery.in_cdx(server or "commoncrawl", indexes)
        elif way in ("sitemap", "feed"):
            found_urls = discovery.listed(way + "s")
        else:
            found_urls = discovery.by_crawling(visits) if way == "crawl" else discovery.exploring(visits)
        _write_urls(_unless_failed(found_urls, discovery, output), format_, output)
    if not quiet:
        left_out = ", ".join(f"{count:,} {reason}" for reason, count in (+discovery.left_out).most_common())
        found = counted(discovery.found, "page" if as_texts else "URL")
        say(f"Found {found}." + (f" Left out: {left_out}." if left_out else ""))
    return int(discovery.failed)


def _unless_failed(results: Iterable[T], discovery: Discovery, output: str | None) -> Iterator[T]:
    """An empty failure must not take the place of an earlier list."""
    yield from results
    if discovery.failed and not discovery.found and output not in (None, "-"):
        raise GossamerError(f"Nothing was found, so {output} was not written.")


def _write_urls(urls: Iterable[str], format_: str, output: str | None) -> None:
    if format_ != "txt":
        write_rows(({"url": url} for url in urls), ["url"], format_, output)
    else:
        write_text((f"{url}\n" for url in urls), output)


def _write_texts(rows: Iterable[dict[str, Any]], format_: str, output: str | None) -> None:
    if format_ != "txt":
        write_rows(rows, report_named("corpus").columns, format_, output, ("url", "title", "language", "words"))
    else:
        write_text((terminal_block(as_txt(row)) for row in rows), output)
