"""The list of a workspace's crawls, filtered and sorted."""

import os
from collections.abc import Callable
from typing import Literal
from weakref import WeakKeyDictionary

from gossamer.crawler.status import Status
from gossamer.errors import GossamerError
from gossamer.output.rows import Row
from gossamer.store.folder import CrawlFolder
from gossamer.workspace.campaign import ACTIVE_STATES, Campaign
from gossamer.workspace.root import Workspace

Order = Literal["name", "newest", "oldest", "last_run", "pages", "bytes"]
_KEYS: dict[Order, Callable[[Row], str | float]] = {
    "name": lambda row: row["name"].casefold(),
    "newest": lambda row: -(row["created_at"] or 0),
    "oldest": lambda row: row["created_at"] or 0,
    "last_run": lambda row: -(row["started_at"] or 0),
    "pages": lambda row: -row["pages"],
    "bytes": lambda row: -row["bytes"],
}
# Sorting needs every crawl's state, and that of one at rest changes only with its files.
_at_rest: WeakKeyDictionary[Campaign, tuple[object, Row]] = WeakKeyDictionary()


def matching(workspace: Workspace, q: str = "", state: str = "", sort: Order = "name") -> list[Row]:
    return filtered(sorted((row_of(workspace, name) for name in workspace.names()), key=_KEYS[sort]), q, state)


def filtered(rows: list[Row], q: str, state: str) -> list[Row]:
    """Those in that state whose name or first seeds have every word of `q`."""

    def is_wanted(row: Row) -> bool:
        text = " ".join([row["name"], *row["seeds"]]).casefold()
        return state in ("", row["state"]) and all(word in text for word in q.casefold().split())

    return list(filter(is_wanted, rows))


def row_of(workspace: Workspace, name: str) -> Row:
    """A crawl that cannot be read is listed as failed, with the reason."""
    try:
        campaign = workspace.campaign(name)
        stamp, (seen, row) = _stamp(campaign), _at_rest.get(campaign, (None, {}))
        if stamp is None or stamp != seen:
            row = summary(campaign)
            _at_rest[campaign] = None if row["state"] in ACTIVE_STATES else stamp, row
        return row
    except GossamerError as error:
        unknown: Row = {"seeds": [], "seed_count": 0, "created_at": None, "starts_at": None}
        return {"name": name, **Status(state="failed", error=str(error)).to_dict(), **unknown}


def summary(campaign: Campaign) -> Row:
    seeds = (spec := campaign.crawl.spec).get_seed_urls()
    created = None if campaign.on_cluster else CrawlFolder(campaign.location).manifest.created
    about = {"seeds": seeds[:3], "seed_count": len(seeds), "created_at": created, "starts_at": spec.starts_at}
    return {"name": campaign.name, **campaign.status().to_dict(), **about}


def _stamp(campaign: Campaign) -> object:
    """None for a crawl that may be changing."""
    folder, job = CrawlFolder(campaign.location), campaign.job()
    if campaign.on_cluster or folder.is_running or job.is_active:
        return None
    places = (folder.path, folder.spec_path(1).parent, folder.database_path(0))
    return job.record, [os.path.exists(place) and os.stat(place).st_mtime_ns for place in places]
