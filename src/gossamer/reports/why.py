"""Everything that explains what became of one URL."""

import json
from itertools import islice
from typing import Any

from gossamer.errors import UsageError
from gossamer.reports.catalogue.pages import page_row
from gossamer.reports.look_up import look_up
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Found, Outcome
from gossamer.web.urls import host_of

LINKS_SHOWN = 1000
_FOUND_AS = {
    Found.SEED: "seed",
    Found.LINK | Found.NOFOLLOW | Found.DECLINED: "link",
    Found.CHOSEN: "choice of on_page",
    Found.REQUESTED: "request of a scraper",
    Found.HONEYPOT: "hidden link",
    Found.DECLARED: "page named by a header or the markup",
    Found.CITED: "page that the audit looks into",
    Found.ASSET: "asset",
    Found.GUESSED: "file that a script may load",
    Found.FRAME: "frame",
    Found.LISTED: "sitemap or feed entry",
    Found.SITEMAP: "sitemap or feed",
    Found.PROBE: "not-found probe",
    Found.POSTED: "link in a post",
}


def why(reader: CrawlReader, text: str) -> dict[str, Any]:
    entry = look_up(reader, text)
    row, capture = entry.row, entry.capture
    sources = reader.links_to(row.url)
    linked_from = list(islice(sources, LINKS_SHOWN))
    return page_row(reader, entry) | {
        "rule": _rule(reader, entry),
        "found_as": [name for bits, name in _FOUND_AS.items() if row.found & bits],
        "path": reader.path_to(entry),
        "in_links": len(linked_from) + sum(1 for _ in sources),
        "linked_from": linked_from,
        "priority": row.priority if row.outcome == Outcome.QUEUED else None,
        "score_parts": json.loads(capture.score_parts) if capture and capture.score_parts else {},
    }


def _rule(reader: CrawlReader, entry: Entry) -> str:
    row, spec = entry.row, reader.folder.spec()
    if row.outcome == Outcome.REDIRECT:
        end = reader.redirect_chain(entry)[-1].row
        return f"{row.reason}, " + ("in a loop" if end.outcome == Outcome.REDIRECT else f"ending at {end.url}")
    if row.outcome == Outcome.QUEUED and not row.reason:
        host = reader.shards[entry.shard].host(host_of(row.url))
        if host and host.note:
            return f"its host was set aside: {host.note}"
        if spec.has_preferences:
            from gossamer.focus.explain import explain_link

            return explain_link(spec, row.url, row.evidence)
    return str(row.reason or ("a seed" if row.found & Found.SEED else "in scope, and no filter or limit excludes it"))


def stored_screenshot(reader: CrawlReader, text: str) -> bytes:
    """The picture of the page at the end of a URL's redirects."""
    number, row, capture = reader.redirect_chain(look_up(reader, text))[-1]
    if not (picture := capture and reader.shards[number].screenshot_of(capture)):
        raise UsageError(f"There is no screenshot of {row.url}. Only pages get one, in a crawl with --screenshots.")
    return reader.shards[number].body(picture)


def stored_body(reader: CrawlReader, text: str) -> tuple[bytes, str]:
    """The body at the end of a URL's redirects, and its content type."""
    _, row, capture = entry = reader.redirect_chain(look_up(reader, text))[-1]
    if capture is None or capture.warc is None:
        raise UsageError(f"No body is stored for {row.url}: {row.outcome}, {row.reason or 'not fetched yet'}.")
    return reader.body(entry), capture.content_type
