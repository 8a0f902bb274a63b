"""Leaves what a wall hid for a later run, and takes back the answers that prove to have been the wall."""

from collections.abc import Iterable

from gossamer.frontier.frontier import Frontier
from gossamer.reasons import Reason, Why
from gossamer.store.rows import Found, Outcome, UrlRow
from gossamer.store.writer import ShardWriter

_UNFETCHED = (Outcome.QUEUED, Outcome.OUT_OF_SCOPE, Outcome.BLOCKED)


def leave_behind_wall(store: ShardWriter, frontier: Frontier, url_ids: Iterable[int], reason: Reason) -> int:
    """Returns their number. Where redirects led to one, it may be the wall's own page, so they are taken back too."""
    walled = dict.fromkeys(url_ids)
    for row in [row for row in map(store.url, walled) if row.hops]:
        walled |= dict.fromkeys(source.id for source in store.redirects_to(row.url))
    named = {target for url_id in walled for target in _take_back(store, frontier, store.url(url_id), reason)}
    sources = set(walled)
    while named:
        row = store.url(named.pop())
        if row.parent in sources and row.id not in sources and _is_the_walls_own(store, row):
            sources.add(row.id)
            named.update(_take_back(store, frontier, row, reason) if row.outcome == Outcome.FETCHED else ())
            frontier.url_table.forget_sighting(row, Why.NOT_LINKED)
    return len(walled)


def _is_the_walls_own(store: ShardWriter, row: UrlRow) -> bool:
    """Whether nothing else leads to it. A page that has led to other pages is the site's."""
    if row.found & Found.LISTED or set(store.sources_of(row.id)) - {row.id} or store.redirects_to(row.url):
        return False
    if row.outcome == Outcome.FETCHED and row.hops:
        return not any(each.parent == row.id and each.capture for each in map(store.url, store.links(row.id)))
    return row.outcome in _UNFETCHED


def _take_back(store: ShardWriter, frontier: Frontier, row: UrlRow, reason: Reason) -> list[int]:
    """Returns the ids of what its answer named. The start of a page that was cut short is kept."""
    named, capture = [], store.capture(row.capture) if row.capture else None
    if capture and not capture.truncated:
        named = [*store.links(row.id), *store.assets(row.id)]
        if capture.redirect_to and (target := store.find(capture.redirect_to)):
            named.append(target.id)
    if frontier.revisits.put_back(row, reason):
        return named if store.url(row.id).capture != row.capture else []
    if capture and not capture.truncated:
        frontier.url_table.drop_capture(row)
    frontier.url_table.settle(row, Outcome.BLOCKED, reason)
    return named
