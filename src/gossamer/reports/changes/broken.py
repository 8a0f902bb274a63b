"""The links that worked in one crawl, or were not there, and are broken in another."""

from collections import defaultdict
from functools import lru_cache

from gossamer.reports.audit.targets import BROKEN, Targets
from gossamer.reports.changes.noise import steady_address
from gossamer.reports.changes.proof import failed_for_now
from gossamer.store.documents import has_text
from gossamer.store.reader import CrawlReader


def newly_broken(old: CrawlReader, new: CrawlReader) -> dict[str, tuple[str, list[str]]]:
    """For each broken URL, why, and the pages whose link to it worked before or is new."""
    then, now = Targets(old), Targets(new)
    found: defaultdict[str, list[str]] = defaultdict(list)

    @lru_cache(maxsize=100_000)
    def broken_now(shard: int, target: int) -> str | None:
        if not _fault(now, url := new.shards[shard].url(target).url):
            return None
        end = new.find(now.judge(url).final)
        is_outage = end and failed_for_now(end) and has_text(old.find(end.row.url))  # which is "not compared"
        return None if is_outage else url

    for page in new.pages():
        shard = new.shards[page.shard]
        targets = dict.fromkeys((*shard.links(page.row.id), *shard.assets(page.row.id)))
        if urls := [url for target in targets if (url := broken_now(page.shard, target))]:
            linked_before = {}
            if before := old.find(page.row.url):
                earlier, source = old.shards[before.shard], before.row.id
                linked = (earlier.url(n).url for n in (*earlier.links(source), *earlier.assets(source)))
                linked_before = {steady_address(url, is_image=True): url for url in linked}
            for url in urls:
                was = linked_before.get(steady_address(url, is_image=True))
                if not (was and (_fault(then, was) or then.judge(was).unchecked)):
                    found[url].append(page.row.url)
    return {url: (_fault(now, url) or "", pages) for url, pages in found.items()}


def _fault(targets: Targets, url: str) -> str | None:
    return next((fault.detail for fault in targets.judge(url).faults if fault.kind in (BROKEN, "redirect_loop")), None)
