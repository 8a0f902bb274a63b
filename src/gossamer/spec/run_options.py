"""The options of a run that are not part of the spec."""

from collections.abc import Iterable, Mapping
from os import PathLike

from gossamer.spec.fields import Part, option
from gossamer.spec.sections import NETWORK, RUN
from gossamer.spec.types import Positive

Pairs = str | Mapping[str, str] | Iterable[str]
File = str | PathLike[str]

REQUIRE_COMPLETE = "Exit with 3 if something in scope is missing."


class RunOptions(Part, frozen=True, kw_only=True):
    workers: Positive | None = option(None, RUN, help="Processes. Default: one a core, if there are as many domains.")
    shards: Positive | None = option(None, RUN, help="Partitions of a new crawl. Default: one a worker.")
    concurrency: Positive | None = option(None, RUN, help="Requests in flight in all. Default: 256 a worker.")
    warc_size: Positive | None = option(
        None, RUN, help="Start a new WARC file at this size. Default: 1000000000.", metavar="BYTES"
    )
    retry_failed: bool = option(False, RUN, help="Also try definite failures again, and read robots.txt afresh.")
    require_complete: bool = option(False, RUN, help=REQUIRE_COMPLETE)
    ignore_dates: bool = option(False, RUN, help="Run a spec outside its dates.")
    public_only: bool = False  # set by the HTTP service
    scraping: object = None  # set by `scrape`
    part: str | None = option(
        None, RUN, help="Crawl only this part of the domains; `gossamer merge` joins the parts.", metavar="K/N"
    )
    cluster: str | None = option(
        None,
        RUN,
        help="Run on a Dask scheduler, or start one with 'local'; -o may be an fsspec URL.",
        metavar="ADDRESS",
    )
    proxy: str | None = option(
        None,
        NETWORK,
        help="HTTP or SOCKS. Default: from http_proxy, https_proxy, all_proxy, no_proxy.",
        metavar="URL",
    )
    ca_file: File | None = option(None, NETWORK, help="Also trust these certificates.", metavar="FILE")
    resolve: Pairs = option(
        (), NETWORK, help="Use this address for a host; HOST may be *.suffix.", metavar="HOST:IP..."
    )
    header: Pairs = option((), NETWORK, help="Sent to the seeds' origins only.", metavar="'NAME: VALUE'...")
    auth: str | tuple[str, str] | None = option(
        None, NETWORK, help="HTTP Basic login, for the seeds' origins only.", metavar="USER:PASSWORD"
    )
    cookies: File | None = option(None, NETWORK, help="A browser's cookies.txt.", metavar="FILE")
    login: str | Mapping[str, str] | None = option(
        None, NETWORK, help="Log in with the form on this page, and again when the session lapses.", metavar="URL"
    )
    login_field: Pairs = option(
        (), NETWORK, help="A field of that form. A value of env:NAME is read from the environment.",
        metavar="NAME=VALUE...",
    )  # fmt: skip

    __repr__ = object.__repr__  # some values are secrets
