"""From what the user asked to a folder that is ready to run. Everything is checked before anything is written."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from gossamer.crawler.fetch_settings import fetch_settings
from gossamer.crawler.run.bottleneck import usable_cores
from gossamer.crawler.run.coordinator import Coordinator, Watcher
from gossamer.crawler.run.settings import RunSettings
from gossamer.errors import UsageError
from gossamer.fetch.settings import check_settings
from gossamer.spec.model import CrawlSpec
from gossamer.spec.moments import in_words
from gossamer.spec.options import build_spec
from gossamer.spec.versions import next_version, reidentified
from gossamer.store.database import storage_errors
from gossamer.store.folder import STATUS_FILE, CrawlFolder, is_shared
from gossamer.store.layout import deal_buckets
from gossamer.web.domains import SuffixList, bundled_suffixes
from gossamer.web.urls import host_of, hostname_of

Seeds = str | Iterable[str]
Location = str | os.PathLike[str]
SpecSource = CrawlSpec | str | os.PathLike[str]
TakeUp = Callable[[CrawlFolder, int, Callable[[str], None]], None]


def given_spec(source: SpecSource | None) -> CrawlSpec | None:
    if source is None or isinstance(source, CrawlSpec):
        return source
    from gossamer.spec.loading import read_spec

    return read_spec(os.fspath(source))


def next_spec(
    history: Sequence[CrawlSpec], seeds: Seeds, given: SpecSource | None, options: Mapping[str, Any]
) -> CrawlSpec:
    """The spec that a command asks for: the last of `history` if it changes nothing."""
    given = given_spec(given)
    base = reidentified(given) if given else history[-1] if history else None
    return next_version(history, build_spec(base, [seeds] if isinstance(seeds, str) else list(seeds), options))


def preflight(spec: CrawlSpec) -> list[str]:
    """Check and fetch what the spec depends on; return what the user should know."""
    notices = []
    if spec.crawl_settings.rendering != "never":
        from gossamer.crawler.render.browser import find_chromium

        find_chromium()
    if spec.api_crawl_spec.keywords or spec.crawl_settings.api_sources:
        from gossamer.sources.catalogue import check_sources

        notices += check_sources(spec)
    if spec.online_analysis_config.topic_preferences or spec.online_analysis_config.examples:
        from gossamer.focus.model_files import prepare_model

        notices += filter(None, [prepare_model(spec)])
    return notices


def default_folder(spec: CrawlSpec) -> str:
    seeds = spec.get_seed_urls()
    return "crawl-" + re.sub(r"[^\w.]+", "-", host_of(seeds[0]) if seeds else spec.id[-12:]).strip("-")


@contextmanager
def prepared(
    seeds: Seeds,
    location: Location | CrawlFolder | None,
    given: SpecSource | None,
    options: dict[str, Any],
    watcher: Watcher,
    *,
    has_callback: bool,
    take_up: TakeUp | None = None,
) -> Iterator[Coordinator]:
    """The coordinator for a run, holding the folder's lock.

    `take_up` is given a folder that is to be continued, and the number of the spec that it was under.
    """
    run, seeds = RunSettings.take_from(options), [seeds] if isinstance(seeds, str) else list(seeds)
    if isinstance(location, CrawlFolder):
        folder = location
    elif location is not None and is_shared(location):
        raise UsageError(f"{location} is for shared storage. Add --cluster ADDRESS, or name a local crawl folder.")
    else:
        folder = CrawlFolder(default_folder(next_spec((), seeds, given, options)) if location is None else location)
    folder.check_usable()
    specs_seen = folder.spec_count if folder.exists else 0
    current = folder.spec() if folder.exists else None
    if current is None and not seeds and given is None and not options.get("keyword"):
        raise UsageError(f"{folder.path} holds no crawl to continue. Give a URL, --input-file or --spec.")
    if run.secret_names:
        options["secrets"] = sorted(run.secret_names | set(current.crawl_settings.secrets if current else ()))
    spec = next_spec(folder.specs[:specs_seen], seeds, given, options)
    notices = preflight(spec)
    if any(re.match(r"\s*\w+://[^/?#]*@", seed) for seed in seeds):
        notices.append("A login inside a seed URL is not used. Give it with --auth USER:PASSWORD.")
    _check(folder, spec, run, has_callback=has_callback)
    buckets = folder.manifest.buckets if folder.exists else _new_buckets(spec, run, has_callback=has_callback)
    shards = max(buckets) + 1
    workers = 1 if has_callback else min(run.workers or usable_cores(), shards)
    job = run.job(folder, shards, workers)
    if run.scraper:
        job = replace(job, scrape=run.scraper.job(folder, seeds, travels=workers > 1 or bool(run.cluster)))
    check_settings(fetch_settings(spec, job))
    if job.cookies_file:
        from gossamer.fetch.cookie_file import cookie_warnings

        notices += cookie_warnings(job.cookies_file, map(hostname_of, spec.get_seed_urls()))
    with folder.locked():
        with storage_errors(folder.path):
            if specs_seen != (folder.spec_count if folder.exists else 0):
                raise UsageError(f"Another command has just changed {folder.path}. Run this one again.")
            if current is None:
                folder.create(spec, buckets, bundled_suffixes(), part=run.part_numbers, scraper=bool(run.scraper))
            elif spec != current:
                folder.add_spec(spec)
            if has_callback and not folder.manifest.callback:
                folder.amend_manifest(callback=True)
            run.remember(folder, job)
            if current and take_up:
                take_up(folder, specs_seen, notices.append)
            if folder.read_json(STATUS_FILE).get("stop_reason") == "seeds_failed":
                job = replace(job, retry_failed=True)
            coordinator = Coordinator(folder, job, workers, watcher)
        if run.workers and run.workers > shards and current:
            coordinator.notice(f"This folder has {shards} shard(s), so {run.workers} workers cannot all be used.")
        for text in notices:
            coordinator.notice(text)
        yield coordinator


def lay_out(folder: CrawlFolder, spec: CrawlSpec) -> None:
    """Make the folder of a crawl that is to run later."""
    with folder.locked(), storage_errors(folder.path):
        folder.create(spec, _new_buckets(spec, RunSettings(), has_callback=False), bundled_suffixes(), part=None)


def _check(folder: CrawlFolder, spec: CrawlSpec, run: RunSettings, *, has_callback: bool) -> None:
    if not run.ignore_dates and spec.ends_at is not None and spec.ends_at <= time.time():
        raise UsageError(
            f"This campaign ended on {in_words(spec.crawl_end_date)}. Pass --ignore-dates to run it anyway."
        )
    if run.scraper:
        run.scraper.check(folder, spec, run.part)
    elif folder.exists and folder.manifest.scraper:
        raise UsageError(f"{folder.path} is a scraper's. Continue it with `gossamer scrape FILE.py -o {folder.path}`.")
    absent = sorted(set(spec.crawl_settings.secrets) - run.secret_names)
    if absent and not (run.scraper and run.scraper.offline):
        options = ", ".join("--" + name.replace(":", " ") for name in absent)
        raise UsageError(f"This crawl is logged in, and secrets are never stored. Give {options} again.")
    if not folder.exists:
        return
    if folder.manifest.callback and not has_callback:
        raise UsageError(f"An on_page callback steers {folder.path}. Resume it from Python, with the callback.")
    if run.shards and run.shards != folder.shards:
        raise UsageError(f"{folder.path} has {folder.shards} shard(s), which cannot change. Leave out --shards.")
    if run.part and run.part_numbers != folder.manifest.part:
        raise UsageError(f"{folder.path} is not part {run.part}. Give each part a folder of its own.")


def _new_buckets(spec: CrawlSpec, run: RunSettings, *, has_callback: bool) -> list[int]:
    """A shard for each worker, but no more than the domains that the crawl can reach."""
    settings, suffixes = spec.crawl_settings, SuffixList(bundled_suffixes)
    names = [*map(hostname_of, spec.get_seed_urls()), *(hostname_of(f"http://{name}/") for name in settings.allow)]
    names += [hostname_of(f"http://{name}/") for name in settings.whitelist]
    domains = dict.fromkeys(map(suffixes.registered_domain, names))
    workers = 1 if has_callback else min(run.workers or usable_cores(), run.concurrency or usable_cores() * 256)
    open_ended = settings.scope == "web" and not settings.whitelist
    return deal_buckets(run.shards or (workers if open_ended else max(1, min(workers, len(domains)))), domains)
