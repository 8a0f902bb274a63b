"""Fetches example pages by crawling just them, so robots.txt, the delay and the address guard hold as for seeds."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from gossamer.api.page_sources import ONLY_SEEDS
from gossamer.api.places import temporary_folder
from gossamer.errors import UsageError
from gossamer.spec.fields import fields_of
from gossamer.spec.model import CrawlSpec
from gossamer.spec.sections import POLITENESS
from gossamer.spec.settings import CrawlSettings
from gossamer.store.folder import CERTIFICATES, CrawlFolder
from gossamer.web.urls import origin_of

Notify = Callable[[str], None]
RunCrawl = Callable[[list[str], str, dict[str, Any]], object]
_WAY_OUT = ("public_only", "proxy", "ca_file", "resolve")
_LOGINS = ("header", "auth", "cookies", "login", "login_field")
_MANNERS = {field.name for field in fields_of(CrawlSettings) if field.option.section == POLITENESS} - {"secrets"}
_MANNERS |= {"timeout", "retries", "max_bytes", "render"}


class Fetcher(NamedTuple):
    crawl: RunCrawl
    run: Mapping[str, Any]  # the run's options
    notify: Notify

    def fetch(self, urls: Sequence[str], spec: CrawlSpec, scratch: ExitStack) -> dict[str, CrawlFolder]:
        """The folder that holds each URL."""
        settings, folders = spec.crawl_settings, dict[str, CrawlFolder]()
        manners = {name: getattr(settings, name) for name in _MANNERS} | ONLY_SEEDS | {"on_notice": lambda text: None}
        ours = set(map(origin_of, spec.get_seed_urls()))
        # The crawl's logins are for its seeds' origins alone.
        for is_ours, passed in ((False, _WAY_OUT), (True, _WAY_OUT + _LOGINS)):
            if group := [url for url in urls if (origin_of(url) in ours) == is_ours]:
                if is_ours and set(settings.secrets) - {"proxy"} and not any(map(self.run.get, _LOGINS)):
                    raise UsageError(
                        f"This crawl is logged in, so {group[0]} may not be what it seems without that login. "
                        "Save the page as a file, or give the example and the login to `gossamer resume`."
                    )
                folder = scratch.enter_context(temporary_folder())
                self.crawl(group, folder, manners | {name: self.run[name] for name in passed if name in self.run})
                folders |= dict.fromkeys(group, CrawlFolder(folder))
                time.sleep(settings.delay * is_ours)  # before the crawl itself asks that host
        return folders


def way_out(folder: CrawlFolder | None) -> dict[str, Any]:
    """The proxy, addresses and certificates of the crawl's earlier runs."""
    if folder is None:
        return {}
    certificates = folder.path / CERTIFICATES
    return folder.network() | ({"ca_file": certificates} if certificates.exists() else {})
