"""The start of a round. It is recorded first, so whatever a kill leaves undone here the next run does."""

import time
from collections import Counter

from gossamer.archive.rebuild import shard_at_rest
from gossamer.crawler.shard.state import ShardState
from gossamer.frontier.revisits import LIKELY, LISTS, SPARE, can_be_revisited
from gossamer.rounds.choice import choose, is_list
from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rounds import Round, read_round, write_round
from gossamer.store.rows import Found, Outcome, Revisit, UrlRow

Chosen = dict[tuple[int, int], float]


def record_round(folder: CrawlFolder, budget: int | None, earlier_spec: int) -> None:
    """Under the folder's lock, as is all that follows."""
    ended = folder.read_json(STATUS_FILE)
    record = Round(started=time.time(), budget=budget, earlier_spec=earlier_spec, earlier_status=ended)
    write_round(folder, folder.round + 1, record)


def plan_round(folder: CrawlFolder) -> None:
    """Give every shard that has not begun the latest round its share of it."""
    if (number := folder.round) == 1:
        return
    with CrawlReader(folder) as reader:
        if not (behind := [shard.number for shard in reader.shards if shard.round < number]):
            return
        budget, has_room = read_round(folder, number).budget, _has_room(reader)
        chosen, budgets = _share_out(reader, budget, has_room=has_room) if budget else (None, {})
    for shard in behind:
        with shard_at_rest(folder, shard, focused=False) as state:
            state.store.begin_round(number)
            state.store.tally.budget = budgets.get(shard)
            state.store.put(SPARE, budgets.get(shard, 0) // 2 if has_room else 0)
            _schedule(state, chosen)


def _has_room(reader: CrawlReader) -> bool:
    limit = reader.folder.spec().crawl_settings.max_pages
    return not limit or reader.tally().pages < limit


def _share_out(reader: CrawlReader, budget: int, *, has_room: bool) -> tuple[Chosen, dict[int, int]]:
    """What to ask again, and each shard's requests. Up to half go to URLs that earlier rounds left queued."""
    queued = [shard.committed_tally().outcomes.get(Outcome.QUEUED, 0) * has_room for shard in reader.shards]
    for_new = min(sum(queued), (budget + reader.folder.round % 2) // 2)
    chosen = choose(reader, budget - for_new) if budget > for_new else {}
    asked = Counter(shard for shard, _ in chosen)
    weights = queued if for_new else [asked[number] for number in range(len(queued))]
    budgets, left, rest = {}, budget - len(chosen), sum(weights)
    for number, weight in enumerate(weights):
        more = -(-left * weight // rest) if rest else left
        budgets[number], left, rest = asked[number] + more, left - more, rest - weight
    return chosen, budgets


def _schedule(state: ShardState, chosen: Chosen | None) -> None:
    store, frontier, revisits = state.store, state.frontier, state.frontier.revisits
    revisits.log.start_round()
    frontier.origins.expire(failed_only=False)
    for host in store.hosts():
        if host.answered and not host.pages:  # another site may be gone for good, which is no outage to wait for
            host.answered = False
            store.save_host(host)
    for row in store.urls():
        if not can_be_revisited(row):
            if row.found & Found.SEED and row.outcome == Outcome.BLOCKED:  # or nothing would ask for its robots.txt
                frontier.url_table.requeue(row)
        elif priority := _in_turn(row) if chosen is None else chosen.get((store.number, row.id)):
            revisits.schedule(row, priority)
        else:
            revisits.log.count(row.url, None, Revisit.DEFERRED)


def _in_turn(row: UrlRow) -> float:
    """Lists first, and then as a crawl would go."""
    return LISTS if is_list(row) else LIKELY + 1 / (2 + row.clicks)
