"""From what the user names to an analyser of it, in a crawl folder that the caller removes."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gossamer.checking.addresses import UNNAMED, BaseUrl
from gossamer.checking.sieve import Sieve
from gossamer.checking.sifted import SiftedAnalyser, SiftedReader, store
from gossamer.checking.sources import CheckedFolder, CheckedSite
from gossamer.checking.static_site import StaticSite
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.analyser import Analyser, Progress
from gossamer.reports.audit.kinds import chosen_checks
from gossamer.reports.audit.source import Source
from gossamer.store.folder import MANIFEST, CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.web.urls import InvalidUrl, seed_url

if TYPE_CHECKING:
    from gossamer.checking.crawling import RunCrawl

# Anything else that is not on disk is far likelier a mistyped folder than a host.
_A_SITE = re.compile(r"https?://.*|(?:localhost|[\w.-]+:\d+|\[.*|[\w-]+(?:\.[\w-]+)+)(?:/.*)?", re.IGNORECASE)
_A_FILE = re.compile(r"[^/:]*\.(?:md|markdown|x?html?)", re.IGNORECASE)
_ONLY_FOR_SITES = ("scope", "allow", "whitelist", "include", "max_depth")
_WATCHERS = {"on_progress", "on_notice"}


@contextmanager
def examined(
    target: str | os.PathLike[str],
    base_url: str | None,
    checks: Collection[str],
    scratch: str,
    run: "RunCrawl",
    progress: Progress | None,
    options: dict[str, Any],
) -> Iterator[tuple[Analyser, Source]]:
    base, name, folder = BaseUrl(base_url) if base_url else None, os.fspath(target), CrawlFolder(scratch)
    workers = options.pop("workers", None)
    source: Source
    if isinstance(target, str) and not os.path.exists(name) and _A_SITE.fullmatch(name) and not _A_FILE.fullmatch(name):
        _crawl_site(name, base, folder, options, run)
        source = CheckedSite(checks)
    else:
        site = _static_site(name, base, options)
        is_plain = set(checks) <= set(chosen_checks("broken")) and options.keys() <= _WATCHERS
        if is_plain and (sieve := Sieve(site)).run(progress or (lambda *_: None)):
            store(sieve, folder)
            with SiftedReader(folder, site) as reader, SiftedAnalyser(reader, sieve, progress) as analyser:
                yield analyser, CheckedFolder(checks, site, sieve)
            return
        from gossamer.checking.crawling import crawl_folder

        crawl_folder(site, scratch, options, run)
        source = CheckedFolder(checks, site)
    with CrawlReader(scratch) as crawl, Analyser(crawl, workers, progress=progress) as whole:
        yield whole, source


def _static_site(name: str, base: BaseUrl | None, options: dict[str, Any]) -> StaticSite:
    if not os.path.isdir(name):
        if os.path.exists(name):
            raise UsageError(f"{name} is a file. Name its folder, or a URL.")
        raise UsageError(f"{name or repr(name)} does not exist. Name a folder, or a URL with its https://.")
    if Path(name, MANIFEST).is_file() and Path(name, "shards").is_dir():
        raise UsageError(f"{name} is a crawl. To check that: gossamer audit {name} --fail-on broken")
    if given := [f"--{key.replace('_', '-')}" for key in _ONLY_FOR_SITES if options.get(key) is not None]:
        raise UsageError(f"{given[0]} is for a URL, and {name} is a folder. --exclude leaves out some of its URLs.")
    site = StaticSite(Path(name), base or BaseUrl(UNNAMED))
    if not site.pages:
        raise GossamerError(f"{name} has no HTML or Markdown file, so the check cannot pass. Has the site been built?")
    return site


def _crawl_site(name: str, base: BaseUrl | None, folder: CrawlFolder, options: dict[str, Any], run: "RunCrawl") -> None:
    from gossamer.checking.crawling import crawl_site
    from gossamer.crawler.run.seeds import failed_seeds

    try:
        seed = seed_url(name)
    except InvalidUrl as error:
        raise UsageError(f"{name}: {error}. Name a folder, or a URL with its https://.") from error
    crawl_site(seed, base, os.fspath(folder.path), options, run)
    with CrawlReader(folder.path) as crawl:
        if not crawl.tally().pages:
            failure = next(iter(failed_seeds(crawl.folder).values()), None)
            cause = failure.cause if failure else "it is not an HTML page"
            remedy = " On a site of your own, add --ignore-robots." if cause.startswith("robots.txt:") else ""
            raise GossamerError(f"Cannot check {seed}: {cause}.{remedy}")
