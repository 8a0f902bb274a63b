"""The options that build a spec, and those that set up a run."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from gossamer.cli.output import Command, say
from gossamer.errors import UsageError

if TYPE_CHECKING:
    from gossamer.spec.lists import Listing

_PROBLEMS_SHOWN = 20

# By section: the flag, its metavar ("" for a switch, "..." at the end if it repeats) and its help.
# Values stay text here: the spec's reader parses them, so that flags, files and forms share one set of rules.
SPEC_OPTIONS = {
    "What to crawl": [
        ("--spec", "FILE|ID", "Start from a crawl spec."),
        ("-i --input-file", "FILE...", "Seeds: lines, CSV or a JSON array; - is stdin."),
        ("--scope", "host|path|domain|web", "The seeds' hosts (default), folders, registered domains, or anywhere."),
        ("--allow", "DOMAIN...", "A further domain in scope."),
        ("--whitelist", "FILE", "The scope is these domains and their subdomains, and no others."),
        ("--include", "PATTERN...", "Crawl only matching URLs (re:..., glob:...)."),
        ("--exclude", "PATTERN...", "Never request matching URLs."),
        ("--strip-param", "NAME...", "Drop this query parameter from URLs."),
        ("--not-trap", "PATTERN...", "Never cut matching URLs as a trap."),
    ],
    "What to gather": [
        (
            "--preset",
            "audit|archive|corpus...",
            "--sitemaps, and for audit --check-assets and --probe-not-found, for archive --assets, "
            "for corpus --obey-meta-robots.",
        ),
        ("--sitemaps", "", "Also queue what sitemaps and feeds list."),
        ("--only-listed", "sitemaps|feeds", "Crawl only what these list, and follow no links."),
        ("--navigation-first", "", "Visit archives, categories and pagination before other pages."),
        ("--assets", "", "Also store images, CSS, scripts and linked files."),
        ("--check-assets", "", "Check that images, CSS and scripts exist, without storing them."),
        ("--check-external", "", "Check links that leave the scope."),
        ("--probe-not-found", "", "Ask each site for a made-up URL, to recognise its soft 404s."),
        ("--render", "never|auto|always", "Run pages in a browser. Default: never."),
        ("--analysis", "NAME...", "An offline analysis to run when the crawl ends."),
    ],
    "Limits": [
        ("--max-pages", "N", "Pages in the whole folder."),
        ("--max-pages-per-host", "N", "Pages from one host."),
        ("--max-depth", "N", "Links from a seed, which has depth 0."),
        ("--max-time", "TIME", "Length of one run, such as 90s or 2h."),
        ("--max-known-urls", "N", "Stop when so many URLs are known."),
        ("--max-total-bytes", "SIZE", "Stop when so much is downloaded, such as 5GB."),
        ("--max-bytes", "SIZE", "A longer body is cut and marked. Default: 10MB."),
        ("--timeout", "TIME", "For one whole response. Default: 30s."),
        ("--retries", "N", "Further attempts after a fault that may pass. Default: 2."),
    ],
    "Politeness and safety": [
        ("--delay", "TIME", "Least time between requests to one host. Default: 0.5s."),
        ("--per-host", "N", "Requests in flight to one host. Default: 1."),
        ("--per-address", "N", "Each shard's connections to one IP address. Default: 16."),
        ("--user-agent", "TEXT", "Say who you are, and how to reach you."),
        ("--ignore-robots", "", "Do not read robots.txt."),
        ("--obey-meta-robots", "", "Obey nofollow and noindex in meta tags and X-Robots-Tag."),
        ("--allow-private", "", "Fetch private addresses of hosts that you did not name."),
        ("--insecure", "", "Accept any TLS certificate."),
    ],
    "Focus": [
        ("--topic", "VALUE[=WEIGHT]...", "A word, phrase or URI to look for."),
        ("--entity", "VALUE[=WEIGHT]...", "A name or URI to look for."),
        ("--language", "TAG[=WEIGHT]...", "A language to prefer; * is any other, and weight 0 excludes."),
        ("--pattern", "PATTERN[=WEIGHT]...", "URLs to prefer."),
        ("--application", "KIND[=WEIGHT]...", "blog, news, forum, wiki, shop, docs or social."),
        ("--min-score", "0..1", "Skip links that promise less."),
    ],
    "Campaign": [
        ("--campaign", "URI", "The campaign that the spec belongs to."),
        ("--start-date", "DATE", "Wait for this day (UTC)."),
        ("--end-date", "DATE", "Stop at the end of this day (UTC)."),
        ("--keyword", "TEXT...", "What the API crawler searches for."),
        ("--source", "TYPE[=URL]...", "Where it searches: mastodon, hackernews, mediawiki or feed."),
        ("--period", "HOURS", "Between its searches."),
    ],
}
RUN_OPTIONS = {
    "This run": [
        ("--workers", "N", "Processes. Default: one a core, if there are as many domains."),
        ("--shards", "N", "Partitions of a new crawl. Default: one a worker."),
        ("--concurrency", "N", "Requests in flight in all. Default: 256 a worker."),
        ("--warc-size", "BYTES", "Start a new WARC file at this size. Default: 1000000000."),
        ("--retry-failed", "", "Queue failed URLs again."),
        ("--ignore-dates", "", "Run a spec outside its dates."),
        ("--part", "K/N", "Crawl only this part of the domains; `gossamer merge` joins the parts."),
        ("--cluster", "ADDRESS", "Run on a Dask scheduler; -o may then be an fsspec URL."),
        ("-q --quiet", "", "Show no progress and no summary."),
    ],
    "Network and logins": [
        ("--proxy", "URL", "Default: from http_proxy, https_proxy and no_proxy."),
        ("--ca-file", "FILE", "Also trust these certificates."),
        ("--resolve", "HOST:IP...", "Use this address for a host; HOST may be *.suffix."),
        ("--header", "'NAME: VALUE'...", "Sent to the seeds' origins only."),
        ("--auth", "USER:PASSWORD", "HTTP Basic login, for the seeds' origins only."),
        ("--cookies", "FILE", "A browser's cookies.txt."),
    ],
}
_SECTIONS = {
    flags.split()[-1]: title for title, options in (SPEC_OPTIONS | RUN_OPTIONS).items() for flags, _, _ in options
}
_WHOLE_NUMBERS = ("--workers", "--shards", "--concurrency", "--warc-size")


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(_SECTIONS.get(parameter.opts[-1], "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _options(table: dict[str, list[tuple[str, str, str]]], *, negatable: bool) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for flags, metavar, text in reversed([option for section in table.values() for option in section]):
            if metavar:
                kind = int if flags in _WHOLE_NUMBERS else click.Path() if "FILE" in metavar else str
                repeats = metavar.endswith("...")
                words = _completing(metavar.rstrip(".").split("|")) if metavar.islower() else None
                add = click.option(
                    *flags.split(), metavar=metavar, type=kind, multiple=repeats, help=text, shell_complete=words
                )
            else:
                add = click.option(
                    *([f"{flags}/--no-{flags[2:]}"] if negatable else flags.split()), is_flag=True, help=text
                )
            command = add(command)
        return command

    return decorate


def _completing(words: list[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, typed: [word for word in words if word.startswith(typed)]


def spec_options(command: Command) -> Command:
    return _options(SPEC_OPTIONS, negatable=True)(command)


def run_options(command: Command) -> Command:
    return _options(RUN_OPTIONS, negatable=False)(command)


def some_options(names: str) -> Callable[[Command], Command]:
    """Those of the spec's and the run's options that are named, with spaces between."""
    every = [option for section in (SPEC_OPTIONS | RUN_OPTIONS).values() for option in section]
    return _options({"": [option for option in every if option[0].split()[-1] in names.split()]}, negatable=False)


def given(urls: tuple[str, ...], options: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The seeds, and only those options that the user typed, with their files read."""
    from gossamer.spec.lists import read_domains, read_seeds

    context = click.get_current_context()
    typed = {
        name: value for name, value in options.items() if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    seeds = [*urls, *(seed for name in typed.pop("input_file", ()) for seed in read_list(name, read_seeds))]
    if typed.get("whitelist"):
        typed["whitelist"] = read_list(typed["whitelist"], read_domains)
    return seeds, typed


def read_list(name: str, read: Callable[[bytes], "Listing"]) -> list[str]:
    """A file's usable entries. Its other lines are reported, and stop nothing."""
    try:
        listing = read(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}.") from error
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from error
    for problem in listing.problems[:_PROBLEMS_SHOWN]:
        say(f"{name}: {problem}", fg="yellow")
    if len(listing.problems) > _PROBLEMS_SHOWN:
        say(f"{name}: {len(listing.problems) - _PROBLEMS_SHOWN:,} more lines cannot be used.", fg="yellow")
    if not listing.entries:
        raise UsageError(f"{name} has no usable line. Put one URL or domain on each.")
    return listing.entries
