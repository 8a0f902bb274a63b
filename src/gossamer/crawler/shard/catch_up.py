"""Bringing a shard's stored state in line with a new spec or a wider scope.

Every step is harmless to repeat, and the work is marked done only at its end, so a kill just restarts it.
"""

import time
from collections.abc import Iterator

from gossamer.crawler.shard.rescoring import has_same_rules, rescore
from gossamer.crawler.shard.workshop import Workshop
from gossamer.crawler.visit.contents import queue_contents, read_contents
from gossamer.spec.model import CrawlSpec
from gossamer.store.rows import Found, Outcome

_HEAD_START = 1.0
_JUDGED_BY_SPEC = (
    Outcome.QUEUED,
    Outcome.OUT_OF_SCOPE,
    Outcome.SKIPPED,
    Outcome.TRAP,
    Outcome.BLOCKED,
    Outcome.REFUSED,
    Outcome.FETCHED,
)


def catch_up(shop: Workshop, adoptions: int) -> Iterator[None]:
    store, url_table = shop.store, shop.url_table
    applied = store.get("spec", int, 0)
    if applied != shop.spec_number:
        shop.frontier.origins.forget_failures()
        # A catch-up that was cut short may have left some URLs under the rules of a spec in between.
        before = map(store.folder.spec, range(applied, shop.spec_number))
        same_scope = applied and store.get("adoptions", int, 0) == adoptions
        if same_scope and all(has_same_rules(spec, shop.spec) for spec in before):
            yield from rescore(shop)
        else:
            yield from url_table.rejudge(_JUDGED_BY_SPEC)
        for seed in shop.spec.get_seed_urls():
            if store.folder.layout.shard_of(seed) == store.number:
                url_table.discover(seed, Found.SEED, 0)
                yield
        if applied and _gathers(shop.spec) - _gathers(store.folder.spec(applied)):
            yield from _reread(shop)
        if applied and shop.settings.render not in ("never", store.folder.spec(applied).crawl_settings.render):
            from gossamer.crawler.render.renderer import requeue_unrendered

            yield from requeue_unrendered(shop)
        if shop.steering and shop.steering.replaying:
            yield from _head_start(shop)
        store.put("spec", shop.spec_number)
    elif store.get("adoptions", int, 0) != adoptions:
        yield from url_table.rejudge((Outcome.OUT_OF_SCOPE, Outcome.FETCHED))
    store.put("adoptions", adoptions)
    if shop.job.retry_failed and store.get("retried", str, "") != shop.job.run:
        shop.frontier.origins.forget_failures()
        shop.suspects.pardon()
        yield from url_table.retry_failed()
        store.put("retried", shop.job.run)


def _head_start(shop: Workshop) -> Iterator[None]:
    """Rebuild link evidence from the archive before any request goes out; the shard does the rest as it crawls."""
    deadline = time.monotonic() + _HEAD_START
    while shop.steering and time.monotonic() < deadline and shop.steering.replay(shop.url_table.add_evidence, 0.02):
        yield


def _gathers(spec: CrawlSpec) -> set[str]:
    """What a spec takes from pages besides their links."""
    settings = spec.crawl_settings
    wanted = {
        "assets": settings.assets or settings.check_assets,
        "guesses": settings.assets,
        f"listings {settings.only_listed}": settings.reads_listings,
        "probe": settings.probe_not_found,
    }
    return {name for name, on in wanted.items() if on}


def _reread(shop: Workshop) -> Iterator[None]:
    """Take from the archive what the earlier spec passed over, with no second visit to the site."""
    store = shop.store
    for capture in store.captures():
        row = store.url(capture.url_id) if capture.url_id else None
        if row and row.capture == capture.id and row.outcome == Outcome.FETCHED and capture.warc:
            contents = read_contents(shop, row, capture, *store.response(capture))
            queue_contents(shop, row, contents, links_known=True)
        yield
