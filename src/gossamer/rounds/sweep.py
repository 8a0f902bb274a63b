"""After a round that read every list: depths are worked out afresh, and what nothing leads to any more is let go.

While a crawl runs, depths only fall and nothing is ever unfound, since a link may always come from elsewhere.
"""

import heapq
from array import array
from collections.abc import Iterator
from contextlib import ExitStack

from msgspec.structs import replace

from gossamer.archive.rebuild import shard_at_rest
from gossamer.bounded import BoundedDict
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.visit.list_dates import stored_listing
from gossamer.errors import GossamerError
from gossamer.frontier.revisits import UNSWEPT
from gossamer.reasons import Why
from gossamer.rounds.choice import is_list
from gossamer.rounds.doubts import has_read_every_list
from gossamer.store.database import first
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import ELSEWHERE, UNLINKED, UNREACHED, Found, Outcome, Revisit, UrlRow
from gossamer.store.visits import visits_in_round
from gossamer.web.feeds import is_feed

_BY_LINK = (
    Found.LINK
    | Found.PAGED
    | Found.HONEYPOT
    | Found.NOFOLLOW
    | Found.DECLINED
    | Found.CHOSEN
    | Found.ACTS
    | Found.DISCOURAGED
)
_BY_LIST = Found.LISTED | Found.WRAPPED
_STARTS = Found.SITEMAP | Found.POSTED | Found.PROBE
# The ways of finding a URL that can be read from what is stored. A file that was found in any other way stays.
_TRACED = _BY_LINK | _BY_LIST | Found.ASSET | Found.DECLARED


def sweep(folder: CrawlFolder) -> None:
    with CrawlReader(folder) as reader:
        if not any(shard.get(UNSWEPT, bool, False) for shard in reader.shards) or not has_read_every_list(reader):
            return
    with ExitStack() as opened:
        states = [opened.enter_context(shard_at_rest(folder, n, focused=False)) for n in range(folder.shards)]
        try:
            (search := _Search(states)).run()
        except GossamerError:  # a list's record is damaged, which is for `verify` to find
            return
        for state in states:
            search.settle(state)
            state.commit()
        for state in states:  # only now, or a kill could leave a shard unswept for good
            state.store.put(UNSWEPT, False)


class _Reach:
    """What the search has found out about one shard's URLs, by id."""

    def __init__(self, state: ShardState) -> None:
        size = (first(state.store.db, "SELECT max(id) FROM urls") or 0) + 1
        self.depth, self.hops = array("i", [UNREACHED]) * size, array("i", [UNREACHED]) * size
        self.found, self.parent, self.parents_shard = (array("i", [0]) * size for _ in range(3))


class _Search:
    """Shallowest first, over all shards. A URL is looked at again only if it gains, as in the crawl itself."""

    def __init__(self, states: list[ShardState]) -> None:
        self._states, self._reach = states, [_Reach(state) for state in states]
        self._heap: list[tuple[int, int, int]] = []
        self._feeds: BoundedDict[tuple[int, int], bool] = BoundedDict(10_000)
        self._by_list = 1 + UNLINKED * (states[0].frontier.settings.max_depth is None)

    def run(self) -> None:
        for number, row in self._rows():
            # A seed's redirect passes its bit on, but must itself be traced.
            if not row.parent or row.found & _STARTS:
                self._note(number, row.id, row.depth, row.found, row.hops, None)
            if row.found & Found.LISTED and row.parent and self._is_feed(number, row.parent):
                self._note(number, row.id, self._by_list, _BY_LIST, 0, None)  # a feed forgets, which proves nothing
        self._spread()
        for number, row in self._rows():
            is_untraced = row.found & ~(_TRACED | Found.SEED) or (row.outcome == Outcome.INVALID and not row.capture)
            if is_untraced and self._reach[number].depth[row.id] == UNREACHED and not self._is_page(number, row):
                self._note(number, row.id, row.depth, row.found & ~_TRACED, row.hops, None)
        for number, state in enumerate(self._states):  # a page that has moved is told as that, and let go next time
            for row in (state.store.url(visit.url) for visit in visits_in_round(state.store, Revisit.NEW)):
                if row.outcome == Outcome.REDIRECT and self._reach[number].depth[row.id] == UNREACHED:
                    self._reach[number].depth[row.id], self._reach[number].hops[row.id] = row.depth, row.hops
        self._spread()

    def _rows(self) -> Iterator[tuple[int, UrlRow]]:
        return ((state.store.number, row) for state in self._states for row in state.store.urls() if row.found)

    def _is_page(self, number: int, row: UrlRow) -> bool:
        return bool(row.capture and self._states[number].store.capture(row.capture).page)

    def _spread(self) -> None:
        while self._heap:
            depth, number, url_id = heapq.heappop(self._heap)
            while self._heap and self._heap[0] == (depth, number, url_id):
                heapq.heappop(self._heap)
            if depth == self._reach[number].depth[url_id]:
                self._follow(number, self._states[number].store.url(url_id), depth)

    def _note(self, number: int, url_id: int, depth: int, found: int, hops: int, by: tuple[int, int] | None) -> None:
        reach = self._reach[number]
        if depth < reach.depth[url_id] or hops < reach.hops[url_id] or found & ~reach.found[url_id]:
            if depth < reach.depth[url_id]:
                reach.depth[url_id], (reach.parents_shard[url_id], reach.parent[url_id]) = depth, by or (0, 0)
            reach.hops[url_id], reach.found[url_id] = min(hops, reach.hops[url_id]), found | reach.found[url_id]
            heapq.heappush(self._heap, (reach.depth[url_id], number, url_id))

    def _follow(self, number: int, row: UrlRow, depth: int) -> None:
        store, reach, here = self._states[number].store, self._reach[number], (number, row.id)
        found, hops = reach.found[row.id], reach.hops[row.id]
        parent = (reach.parents_shard[row.id], reach.parent[row.id])
        if row.outcome == ELSEWHERE:
            self._note_url(store.folder.layout.shard_of(row.url), row.url, depth, found, hops, parent)
        elif row.reason and row.reason.kind in (Why.COPY, Why.STRIPPED):
            self._note_url(number, str(row.reason.details[0]), depth, found, 0, parent)
        elif row.capture and (target := store.capture(row.capture).redirect_to):
            self._note_url(number, target, depth, found, hops + 1, here)
        elif row.capture:
            ways = {_BY_LINK: store.links, Found.ASSET: store.assets, Found.DECLARED | Found.NOFOLLOW: store.declared}
            for bits, targets in ways.items():
                for url_id in targets(row.id):
                    self._note(number, url_id, depth + 1, bits, 0, here)
            for url in self._listed(number, row):
                self._note_url(number, url, self._by_list, _BY_LIST, 0, here)

    def _note_url(self, number: int, url: str, depth: int, found: int, hops: int, by: tuple[int, int]) -> None:
        state = self._states[number]
        if row := state.store.find(url) or state.store.find(state.frontier.url_table.rules.clean(url)):
            self._note(number, row.id, depth, found, hops, by)

    def _listed(self, number: int, row: UrlRow) -> Iterator[str]:
        if is_list(row) and not self._is_page(number, row):
            listing = stored_listing(self._states[number].store, row)
            for entries in (listing.pages, listing.alternates):
                yield from (entry.url for entry in entries)

    def _is_feed(self, number: int, url_id: int) -> bool:
        if (key := (number, url_id)) not in self._feeds:
            store = self._states[number].store
            row = store.url(url_id)
            self._feeds[key] = bool(is_list(row) and row.capture and is_feed(stored_listing(store, row)))
        return self._feeds[key]

    def settle(self, state: ShardState) -> None:
        store, urls, reach = state.store, state.frontier.url_table, self._reach[state.store.number]
        for row in store.urls():
            if not row.found or row.id >= len(reach.depth):
                continue
            if reach.depth[row.id] == UNREACHED:
                urls.drop_capture(row)
                urls.forget_sighting(row, Why.UNLINKED)
                continue
            now = replace(row, depth=reach.depth[row.id], hops=reach.hops[row.id])
            now.found = row.found & (reach.found[row.id] | ~_TRACED) or row.found
            if reach.parent[row.id] and not self._keeps_parent(state, now):
                now.parent = self._local_id(state, reach.parents_shard[row.id], reach.parent[row.id])
            if now != row:
                store.update_url(now)

    def _keeps_parent(self, state: ShardState, row: UrlRow) -> bool:
        """Of equally short paths, the known one stays."""
        store, reach = state.store, self._reach[state.store.number]
        is_next = row.parent and row.parent < len(reach.depth) and reach.depth[row.parent] + 1 == row.depth
        return bool(row.parent and is_next and row.id in store.links(row.parent) + store.assets(row.parent))

    def _local_id(self, state: ShardState, number: int, url_id: int) -> int:
        if number == state.store.number:
            return url_id
        return state.frontier.url_table.stand_in(self._states[number].store.url(url_id).url).id
