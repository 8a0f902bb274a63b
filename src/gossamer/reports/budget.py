"""A crawl's requests by shape of URL, and the shape that wasted the most."""

import re
import shlex
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import NamedTuple

from gossamer.frontier.ranking import WAITING
from gossamer.frontier.scope import site_of
from gossamer.frontier.views.shapes import shape_of
from gossamer.output.rows import Row
from gossamer.reasons import Why, load
from gossamer.store.database import first
from gossamer.store.fates import Fate
from gossamer.store.reader import CrawlReader, ShardReader
from gossamer.store.rows import Found, Outcome
from gossamer.web.urls import target_of

_LEAST_WASTE, _LEAST_SHARE = 10, 0.02  # of a shape that is worth a word: requests, and their share of all
_NOT_WASTE = 0.2  # a shape with so much new content is not worth excluding

_IS_ALIAS = "c.page AND EXISTS (SELECT 1 FROM captures WHERE sha1 = c.sha1 AND id < c.id AND page)"
_ALIASES = f"SELECT url FROM captures c WHERE {_IS_ALIAS}"
_URLS = f"""
    SELECT u.url, u.outcome, u.reason, u.priority, c.id NOT NULL, c.wire_size, c.page, {_IS_ALIAS}
    FROM urls u LEFT JOIN captures c ON c.id = u.capture
    WHERE u.outcome NOT IN ('elsewhere', 'out_of_scope', 'invalid') AND u.found & {~Found.ON_THE_OFF_CHANCE}"""
# Where many folders of one place hold a few URLs each, their names are those of items rather than of sections.
_MERGE = """
    UPDATE urls SET shape = broader(shape) WHERE shape IN (
      SELECT shape FROM (
        SELECT shape, count(*) OVER (PARTITION BY broader(shape)) AS peers FROM urls GROUP BY shape HAVING count(*) <= 3
      ) WHERE peers >= 15)"""
_LAST_FOLDER = re.compile(r"^([^/]*/(?:[^/?]+/)??)[a-z][a-z_-]*(?=$|\?|/(?![a-z_-]+/.))")
_SUMS = """
    SELECT shape, sum(requests), sum(bytes), sum(pages), sum(repeats), sum(fate IN ('queued', 'waits')),
      sum(fate NOT IN ('', 'queued', 'waits')), group_concat(DISTINCT fate), min(url)
    FROM urls GROUP BY shape ORDER BY 2 DESC, 7 DESC, 1"""
_DECISIONS = {
    "action": "skip actions",
    "view": "skip views",
    "copy": "skip copies",
    "trap": "cut trap",
    "blocked": "blocked",
    "other": "filtered",
    "waits": "wait",
}


class Waste(NamedTuple):
    shape: str
    requests: int  # that gave nothing new
    remedy: str


def shape_rows(reader: CrawlReader) -> Iterator[Row]:
    """A shape starts with its site if the crawl has several. The sums are made on disk."""
    has_sites = sum(first(shard.db, "SELECT count(*) FROM hosts") for shard in reader.shards) > 1
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE urls (shape, url, requests, bytes, pages, repeats, fate)")
        for shard in reader.shards:
            db.executemany("INSERT INTO urls VALUES (?, ?, ?, ?, ?, ?, ?)", _urls(shard, has_sites))
        db.create_function("broader", 1, partial(_LAST_FOLDER.sub, r"\1*"))
        db.execute(_MERGE)
        for shape, requests, size, pages, repeats, queued, skipped, fates, example in db.execute(_SUMS):
            decisions = [text for fate, text in _DECISIONS.items() if fate in fates.split(",")]
            yield {
                "shape": shape,
                "requests": requests,
                "bytes": size,
                "new_content": round(1 - repeats / pages, 3) if pages else None,
                "queued": queued,
                "skipped": skipped,
                "decision": ", ".join(decisions) or "fetch",
                "example": example,
            }


def _urls(shard: ShardReader, has_sites: bool) -> Iterator[tuple[str, str, bool, int, bool, bool, str]]:
    for url, outcome, reason, priority, was_answered, size, is_page, is_alias in shard.db.execute(_URLS):
        why = load(reason, outcome).kind if reason else None
        shape = (site_of(url) if has_sites else "") + shape_of(target_of(url))
        was_asked, repeats = was_answered or outcome == Outcome.NETWORK_ERROR, is_alias or why is Why.REPEATS
        yield shape, url, was_asked, size or 0, bool(is_page), bool(repeats), _fate(outcome, why, priority)


def _fate(outcome: str, why: Why | None, priority: float) -> str:
    if outcome == Outcome.QUEUED:
        return "waits" if priority < WAITING else "queued"
    if outcome == Outcome.SKIPPED:
        return why.name.lower() if why in (Why.ACTION, Why.VIEW, Why.COPY) else "other"
    return {Outcome.TRAP: "trap", Outcome.BLOCKED: "blocked", Outcome.REFUSED: "blocked"}.get(Outcome(outcome), "")


def worst_waste(reader: CrawlReader) -> Waste | None:
    """The shape whose pages most often only repeated others, if that cost enough to mention."""
    least = max(_LEAST_WASTE, _LEAST_SHARE * reader.tally().requests)
    if _most_repeats(reader) < least:
        return None
    wasted = (
        Waste(row["shape"], round(row["requests"] * (1 - row["new_content"])), _remedy(row["shape"]))
        for row in shape_rows(reader)
        if row["new_content"] is not None and row["new_content"] < _NOT_WASTE
    )
    worst = max(wasted, key=lambda waste: waste.requests, default=None)
    return worst if worst and worst.requests >= least else None


def _most_repeats(reader: CrawlReader) -> int:
    """In any one top folder. Only the repeats are read, so that a crawl without waste pays little for the question."""
    has_views = any(Fate.named(name).why is Why.REPEATS for name in reader.tally().fates)
    folders = Counter[str]()
    for shard in reader.shards:
        views = shard.db.execute("SELECT url FROM urls WHERE reason = ?", (Why.REPEATS(),)) if has_views else ()
        urls = (url for (url,) in chain(views, shard.db.execute(_ALIASES)))
        folders.update(site_of(url) + shape_of(target_of(url)).split("/")[1] for url in urls)
    return max(folders.values(), default=0)


def _remedy(shape: str) -> str:
    """The option that leaves out the shape's URLs, on any site."""
    return f"--exclude {shlex.quote(pattern_of(shape[shape.index('/') :]))}"


def pattern_of(shape: str) -> str:
    site, _, target = shape.partition("/")
    path, _, query = f"/{target}".partition("?")
    pattern = "^https?://" + (rf"(www\.)?{re.escape(site)}" if site else "[^/]+") + _as_regex(path, "[^?]*")
    names = [_as_regex(each, "[^&;]*") for each in query.split("&")]
    # A shape sorts its parameters, and a URL may have them in any order.
    either = names[0] if len(names) == 1 else f"({'|'.join(names)})"
    pattern += r"\?" + "[&;]".join([either] * len(names)) + "$" if query else "$"
    return f"re:{pattern}"


def _as_regex(text: str, anything: str) -> str:
    parts = {"*": anything, "{n}": "[0-9]+", "{id}": "[^/?]+"}
    return "".join(parts.get(part) or re.escape(part) for part in re.split(r"(\*|\{n\}|\{id\})", text))
