"""How crawls stand: their states, hosts, queues, logs and versions."""

import os
from typing import Any

from gossamer.focus.explain import explain_link
from gossamer.output.window import Window
from gossamer.output.wording import counted
from gossamer.spec.differences import differences
from gossamer.store.browsing import busiest_hosts, head_of_queue
from gossamer.store.fates import Fate
from gossamer.store.rows import UNLINKED, Found, Outcome
from gossamer.store.spec_counts import pages_by_spec, posts_by_spec
from gossamer.workspace.campaign import Campaign

_LOG_TAIL = 8192
_ERRORS = (Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR)


def host_names(campaign: Campaign, most: int) -> list[str]:
    """The hosts with the most pages, in the order of the alphabet."""
    with campaign.crawl._reading() as reader:
        return sorted(host.name for _, host in busiest_hosts(reader, "", 0, most)[0] if host.pages)


def wrong_guesses(campaign: Campaign) -> int:
    """Addresses that nothing links to, such as the usual places of a sitemap, and that gave an error."""
    with campaign.crawl._reading() as reader:
        fates = ((Fate.named(name), share.count) for name, share in reader.tally().fates.items())
        return sum(count for fate, count in fates if fate.role == "guess" and fate.outcome in _ERRORS)


def queue(campaign: Campaign, offset: int, limit: int) -> Window:
    """The best of the queued URLs, each with the reason for its priority."""
    with campaign.crawl._reading() as reader:
        spec, rows = reader.folder.spec(), []
        for _, row, _ in head_of_queue(reader, offset + limit)[offset:]:
            if row.reason or row.found & Found.SEED:
                reason = str(row.reason or "a seed")
            elif row.found & Found.SITEMAP:
                reason = "a sitemap or feed" if row.found & Found.NAMED else "a usual place for a sitemap or feed"
            elif row.found & Found.PROBE:
                reason = "made up, to learn the site's not-found page"
            elif row.depth >= UNLINKED or not row.clicks:
                reason = "no link from a seed leads to it yet"
            elif spec.has_preferences:
                reason = explain_link(spec, row.url, row.evidence)
            else:
                reason = f"{counted(row.clicks, 'link')} from a seed"
            rows.append({"url": row.url, "priority": row.priority, "depth": row.clicks, "reason": reason})
        return Window(rows, offset, limit, reader.tally().outcomes.get("queued", 0))


def log_tail(campaign: Campaign, lines: int) -> list[str]:
    try:
        with (campaign.crawl.path / "info.log").open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_TAIL))
            return file.read().decode(errors="replace").splitlines()[bool(start) :][-lines:]
    except OSError:
        return []


def versions(campaign: Campaign) -> list[dict[str, Any]]:
    """Each version of the spec, with what it changed and how many results were gathered under it."""
    specs = campaign.crawl.specs
    with campaign.crawl._reading() as reader:
        pages, posts = pages_by_spec(reader), posts_by_spec(reader)
    return [
        {
            "version": number,
            "spec": spec.id,
            "pages": pages[number],
            "posts": posts[number],
            "changes": [change._asdict() for change in differences(specs[number - 2], spec)] if number > 1 else [],
        }
        for number, spec in enumerate(specs, 1)
    ]
