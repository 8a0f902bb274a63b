"""The links that worked in one crawl, or were not there, and are broken in another."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from gossamer.reasons import Why
from gossamer.reports.audit.targets import BROKEN, Targets
from gossamer.reports.changes.noise import steady_address
from gossamer.reports.changes.proof import failed_for_now
from gossamer.store.documents import has_text
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Outcome

_UNASKED = (Why.ACTION, Why.VIEW)  # on an application they are most of the links


def newly_broken(
    old: CrawlReader, new: CrawlReader, is_added: Callable[[Entry], bool]
) -> dict[str, tuple[str, list[str]]]:
    """For each broken URL, why, and the pages whose link to it worked before or is new."""
    then, now = Targets(old), Targets(new)
    found: defaultdict[str, list[str]] = defaultdict(list)

    @lru_cache(maxsize=100_000)
    def broken_now(shard: int, target: int) -> str | None:
        row = new.shards[shard].url(target)
        if row.outcome in (Outcome.FETCHED, Outcome.OUT_OF_SCOPE) or (row.reason and row.reason.kind in _UNASKED):
            return None
        if not _fault(now, url := row.url):
            return None
        end = new.find(now.judge(url).final)
        is_outage = end and failed_for_now(end) and has_text(old.find(end.row.url))  # which is "not compared"
        return None if is_outage else url

    for page in new.pages():
        shard = new.shards[page.shard]
        targets = dict.fromkeys((*shard.links(page.row.id), *shard.assets(page.row.id)))
        if urls := [url for target in targets if (url := broken_now(page.shard, target))]:
            linked_before = {}
            if not has_text(before := old.find(page.row.url)) and not is_added(Entry(*page)):
                continue  # nothing is known of its links before
            if before:
                earlier, source = old.shards[before.shard], before.row.id
                linked = (earlier.url(n).url for n in (*earlier.links(source), *earlier.assets(source)))
                linked_before = {steady_address(url): url for url in linked}
            for url in urls:
                was = linked_before.get(steady_address(url))
                if not (was and (_fault(then, was) or then.judge(was).unchecked)):
                    found[url].append(page.row.url)
    return {url: (_fault(now, url) or "", pages) for url, pages in found.items()}


def _fault(targets: Targets, url: str) -> str | None:
    return next((fault.detail for fault in targets.judge(url).faults if fault.kind in (BROKEN, "redirect_loop")), None)
