"""The crawl that a check audits."""

import ipaddress
import time
from collections.abc import Callable
from typing import Any, Protocol

from gossamer.archive.rebuild import shard_at_rest
from gossamer.checking.addresses import BaseUrl
from gossamer.checking.static_site import MAX_FILE_BYTES, StaticSite
from gossamer.checking.transports import FolderTransport, Staging, StagingTransport
from gossamer.crawler.run.planning import lay_out, next_spec
from gossamer.crawler.run.settings import RunSettings
from gossamer.fetch.client import Fetcher
from gossamer.fetch.transport import OpenTransport
from gossamer.reasons import Why
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import UNLINKED, Found, Outcome, RobotsRow
from gossamer.web.urls import host_of, hostname_of

Options = dict[str, Any]

_ONE_PROCESS = {"workers": 1, "shards": 1}
_AT_FULL_SPEED = {"delay": 0, "per_host": 8}
# A folder is finite and no request changes it, so nothing in it is passed over.
_EVERY_FILE = {"ignore_robots": True, "follow_actions": True, "all_views": True, "check_external": False}


class RunCrawl(Protocol):
    def __call__(self, seeds: list[str], folder: str, options: Options, transport: OpenTransport | None) -> object: ...


def crawl_folder(site: StaticSite, folder: str, options: Options, run: RunCrawl) -> None:
    """The folder first. Outside links then get a second run, with the manners that other people's sites are owed."""
    base, own = site.base, [f"glob:{site.base.url}*"]
    rules = {"preset": "audit", "scope": "path", "not_trap": own, "not_wall": own, "hosts": _unhurried(base.url)}
    inside = rules | options | _EVERY_FILE | _ONE_PROCESS | {"max_bytes": MAX_FILE_BYTES}
    _queue_files(site, CrawlFolder(folder), inside)
    run([base.url], folder, inside, lambda *_: FolderTransport(site, None))
    if options.get("check_external"):
        outside = dict.fromkeys([*_EVERY_FILE, "max_bytes"]) | options | _ONE_PROCESS
        run([base.url], folder, outside, lambda *given: FolderTransport(site, Fetcher(*given)))
    _settle(CrawlFolder(folder), site.same_as)
    _note_forbidden(site, CrawlFolder(folder))


def _queue_files(site: StaticSite, folder: CrawlFolder, options: Options) -> None:
    """Not as seeds, so that a page's depth is still that from the home page."""
    RunSettings.take_from(settings := {name: value for name, value in options.items() if not name.startswith("on_")})
    lay_out(folder, next_spec((), [site.base.url], None, settings))
    with shard_at_rest(folder, 0) as state:
        frontier, origin = state.frontier, site.base.origin
        if (robots := site.answer(f"{origin}/robots.txt")) and robots.file:  # not obeyed, but some checks read it
            host = frontier.hosts.get(host_of(site.base.url)).row.id
            frontier.origins.save(RobotsRow(origin, host, time.time(), 200, site.body(robots)))
        for page in site.pages:
            frontier.url_table.discover(page.url, Found.DECLARED, UNLINKED + 1)
        for sheet in site.stylesheets:
            frontier.url_table.discover(sheet.url, Found.ASSET, UNLINKED + 1)
        for url in site.listings:
            frontier.url_table.discover(url, Found.SITEMAP, 0)


def _note_forbidden(site: StaticSite, folder: CrawlFolder) -> None:
    """They were read all the same, but a sitemap should not list them."""
    with shard_at_rest(folder, 0) as state:
        robots = state.frontier.origins.known(site.base.origin)
        for url in (url for urls in site.listings.values() for url in urls if site.answer(url)):
            row = state.store.find(site.same_as(url) or url)
            if robots and row and row.outcome == Outcome.FETCHED and (verdict := robots.verdict(url)):
                state.frontier.url_table.settle(row, row.outcome, verdict.reason)


def crawl_site(seed: str, base: BaseUrl | None, folder: str, options: Options, run: RunCrawl) -> None:
    is_hurried = _is_this_machine(hostname_of(seed)) and not options.keys() & _AT_FULL_SPEED
    rules: Options = {"preset": "audit", "hosts": _unhurried(seed) if is_hurried else []}
    if base is None or base.rest_of(BaseUrl(seed).url) == "":
        run([seed], folder, rules | options | _ONE_PROCESS, None)
        return
    staging, check_external = Staging(seed, base), bool(options.get("check_external"))
    rules["scope"] = "host" if base.path == "/" else "path"
    if base.path == "/" and staging.is_production(base.url):  # no request for it leaves this process
        rules["hosts"] += _unhurried(base.url)
    options = rules | options | _ONE_PROCESS
    run([seed, base.url], folder, options, lambda *given: StagingTransport(staging, check_external, Fetcher(*given)))
    _settle(CrawlFolder(folder), staging.same_as)


def _unhurried(url: str) -> list[Options]:
    return [{"host": host_of(url), **_AT_FULL_SPEED}]


def _is_this_machine(name: str) -> bool:
    try:
        return ipaddress.ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def _settle(folder: CrawlFolder, same_as: Callable[[str], str | None]) -> None:
    """A transport can only redirect or refuse. But another spelling is no redirect, nor is a list elsewhere private."""
    with shard_at_rest(folder, 0) as state:
        urls = state.frontier.url_table
        for row in state.store.urls((Outcome.REDIRECT, Outcome.REFUSED)):
            if row.outcome == Outcome.REDIRECT and (original := same_as(row.url)):
                row.capture = None
                urls.settle(row, Outcome.SKIPPED, Why.COPY(original))
            elif row.reason == Why.NOT_WHITELISTED():
                urls.settle(row, Outcome.OUT_OF_SCOPE, row.reason)
