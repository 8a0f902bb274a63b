"""A CDX client that reaches the network as a crawl with the same options would."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from gossamer.api.places import temporary_folder
from gossamer.crawler.fetch_settings import fetch_settings
from gossamer.crawler.run.settings import RunSettings
from gossamer.fetch.client import Fetcher
from gossamer.fetch.settings import check_settings
from gossamer.fetch.transport import Request
from gossamer.sources.cdx import SERVERS, CdxClient, usual_delay
from gossamer.spec.options import build_spec
from gossamer.store.folder import CrawlFolder

# An index is slower than a site, is often overloaded, and may not page its answer.
_DEFAULTS = {"timeout": 120, "retries": 5, "max_bytes": 200_000_000}


@contextmanager
def cdx_client(server: str, given: Mapping[str, Any], tell: Callable[[str], None]) -> Iterator[CdxClient]:
    options = {**_DEFAULTS, **given}
    run = RunSettings.take_from(options)
    spec = build_spec(None, [SERVERS.get(server, server)], options)
    server, settings = spec.get_seed_urls()[0], spec.crawl_settings
    with temporary_folder() as folder:
        fetching = fetch_settings(spec, run.job(CrawlFolder(folder), shards=1, workers=1))
    check_settings(fetching)
    delay = settings.delay if "delay" in options else usual_delay(server)
    with asyncio.Runner() as runner, closing(Fetcher(fetching, site_of=str)) as fetcher:
        yield CdxClient(server, lambda url: runner.run(fetcher.send(Request(url))), delay, settings.retries, tell)
