"""Answers that take long to work out. They are made in the background and stored, so that reading never waits."""

import time
import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

import gossamer
from gossamer.errors import GossamerError
from gossamer.focus.model_files import chosen_model
from gossamer.offline.analyser import Analyser, Progress
from gossamer.output.rows import Row
from gossamer.reports.analyses import analyse
from gossamer.reports.audit.settings import read_settings
from gossamer.reports.base import Listing
from gossamer.reports.budget import shape_rows
from gossamer.reports.catalogue import listings
from gossamer.reports.changes.diff import Changes
from gossamer.reports.entities.index import MentionIndex
from gossamer.reports.entities.mentions import Mentions
from gossamer.reports.entities.names import named_in
from gossamer.reports.passages.index import open_passages
from gossamer.reports.passages.ranking import Ranking
from gossamer.reports.text.index import open_index
from gossamer.spec.stores.base import key_of
from gossamer.store.folder import write_atomically
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.errors import Conflict
from gossamer.workspace.graphs import GRAPH_OPTIONS, drawn_graph
from gossamer.workspace.jobs import launched
from gossamer.workspace.row_blocks import KEPT, block_of, keep_latest

_REST = 20  # beside a running crawl, the work rests this many times the processor time that it took
_LEAST_REST = 5.0
_REST_AFTER_FAILURE = 30.0
_AT_ONCE = 6
_LAYOUT = 2  # of the stored values; one with another is made again
_PAGES_FOR_AN_ENTITY = 5
_SHAPES_KEPT = 5000
_CHANGES_KEPT = 5000  # of each kind


class _Saved(Struct):
    stamp: str = ""
    pages: int = 0
    value: Any = None
    files: dict[str, str | None] = {}  # the derived files that it stands for, and their identities
    unreadable: str | None = None  # then it is shown as a failure, and made again


class CachedReport(Struct):
    """The latest answer, and how far it can be trusted."""

    value: Any
    ready: bool  # there is one
    current: bool  # and the crawl has not changed since
    pages: int  # that the crawl had then
    progress: tuple[str, int, int] | None  # of the work on a newer one
    error: str | None


def cached_report(
    campaign: Campaign,
    kind: str,
    *,
    wait: float = 0,
    other: Campaign | None = None,
    asked: Row | None = None,
    rounds: tuple[int, int] | None = None,
) -> CachedReport:
    """What is stored, after having a newer one begun if it is due. Waits for that at most `wait` seconds.

    `asked` holds the arguments of `block_of`, for a report's own rows. A diff takes `other`, or two `rounds`.
    """
    name = f"{kind}-{key_of(other.location)}" if other else kind
    if rounds:
        name = f"rounds-{rounds[0]}-{rounds[1]}"
    if asked:  # what was refused in one round, such as its diff, may be had in the next
        name = f"{kind}-{key_of(f'{asked} {campaign.status().round}')}"
    job, deadline = campaign.job(name), time.monotonic() + wait
    while True:
        active, record = job.is_active, job.record
        with campaign.reading() as analyser:
            stored, stamp = _read(analyser, name), _stamp(analyser, kind)
            if analyser.identities(stored.files) != stored.files:
                stored = _Saved()
        if other:
            with other.reading() as earlier:
                stamp += earlier.stamp()
        current = stored.stamp == stamp and not stored.unreadable
        crawling = not current and any(each.status().state == "running" for each in (campaign, other) if each)
        if active and not (current or crawling) and record.arguments.get("beside_a_crawl"):
            job.abandon(record.launched_at)  # its priority cannot be raised again; its successor keeps what it stored
        error = None
        if not (current or active):
            ended = record.ended_at or record.launched_at
            rest = max(_LEAST_REST, _REST * record.cpu_seconds) if crawling else 0
            if record.task and (record.error or record.ended_at is None):
                error, rest = record.error or "Its process was killed.", _REST_AFTER_FAILURE
            elif stored.unreadable:
                error, rest = stored.unreadable, max(rest, _REST_AFTER_FAILURE)
            if time.time() >= ended + rest:
                if (asked or rounds) and launched("report") >= _AT_ONCE:
                    raise Conflict("Several reports are being worked out already. Try again when one is done.")
                places: Row = {"location": campaign.location, "other": other and other.location}
                which: Row = {"asked": asked, "rounds": rounds, "round": campaign.round}
                job.launch("report", kind=kind, name=name, beside_a_crawl=crawling, **which, **places)
                active, error, record.progress = True, None, None
        if current or not active or (crawling and stored.stamp) or time.monotonic() >= deadline:
            progress = (record.progress or ("Starting", 0, 0)) if active and not current else None
            return CachedReport(stored.value, bool(stored.stamp), current, stored.pages, progress, error)
        time.sleep(0.2)


def work_for(
    campaign: Campaign, listing: type[Listing], options: Mapping[str, Any], wait: float
) -> tuple[CachedReport | None, list[str]]:
    """Waits for what a listing needs. What only improves its answer is then begun, and any failure of that is told."""
    if not listing.needs:
        return None, []
    needed, *further = listing.steps_for(options) or [kind_for(listing)]
    cached = cached_report(campaign, needed, wait=wait)
    return cached, [error for kind in further if cached.ready and (error := cached_report(campaign, kind).error)]


def _stamp(analyser: Analyser, kind: str) -> str:
    """The audit also follows gossamer.toml, and meaning the choice of a model."""
    if kind == "meaning":
        return f"{analyser.stamp()} {chosen_model(is_english=True)}"
    return analyser.stamp() + (repr(read_settings()) if kind == "audit" else "")


def _path(analyser: Analyser, name: str) -> Path:
    return analyser.folder / f"cached-{name}-{_LAYOUT}.msgpack"


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _read(analyser: Analyser, name: str) -> _Saved:
    try:
        data = _path(analyser, name).read_bytes()
        return msgspec.msgpack.decode(data[4:], type=_Saved) if data[:4] == _checksum(data[4:]) else _Saved()
    except (FileNotFoundError, msgspec.DecodeError):
        return _Saved()


def make(
    location: str,
    other: str | None,
    kind: str,
    name: str,
    beside_a_crawl: bool,
    progress: Progress,
    asked: Row | None = None,
    rounds: tuple[int, int] | None = None,
    round: int | None = None,
) -> None:
    crawl = gossamer.open(location, round=round)
    with crawl._analysing(workers=1 if beside_a_crawl else None, progress=progress) as analyser:
        if beside_a_crawl:
            for shard in analyser.reader.shards:
                shard.detach()
        stamp, value, unread = _stamp(analyser, kind), None, None
        if other:
            earlier = gossamer.open(other)
            with earlier._analysing() as before:
                stamp += before.stamp()
        if asked:
            value = block_of(analyser, **asked)
        elif other or rounds:
            changes = gossamer.open(location, round=rounds[1]).diff(since=rounds[0]) if rounds else earlier.diff(crawl)
            value, unread = _changes(changes), changes.unreadable
            keep_latest(analyser.folder.glob("cached-rounds-*"), KEPT - 1)
        elif kind in _MAKERS:
            value = _MAKERS[kind](analyser)
        else:
            analyse(analyser, next(each.needs for each in listings().values() if kind_for(each) == kind))
        analyser.check_readable()
        unread = unread or analyser.unreadable()
        stored = _Saved(stamp, analyser.reader.tally().pages, value)
        if not asked:  # rows stand for no file, and have their own notes
            stored.files, stored.unreadable = analyser.identities(), str(unread) if unread else None
        data = msgspec.msgpack.encode(stored)
        write_atomically(_path(analyser, name), _checksum(data) + data, durable=False)


def kind_for(listing: type[Listing]) -> str:
    """Listings with the same needs share the work."""
    return "-".join(need if isinstance(need, str) else need.name for need in listing.needs)


def _index(analyser: Analyser) -> list[dict[str, Any]]:
    """Brings the index up to date, and counts the spec's entities."""
    open_index(analyser)
    by_page = {named: Counter[str]() for named in named_in(analyser.reader.folder.spec())}
    for page in Mentions(analyser, list(by_page)) if by_page else ():
        for named, mentioned in page.names.items():
            by_page[named][page.url] = mentioned.times
    return [
        {
            "entity": named.name,
            "pages": len(pages),
            "top_pages": [url for url, _ in pages.most_common(_PAGES_FOR_AN_ENTITY)],
        }
        for named, pages in by_page.items()
    ]


def _passages(analyser: Analyser) -> None:
    open_passages(analyser)


def _meaning(analyser: Analyser) -> None:
    """A model that cannot be had is a failure, so that it is tried again."""
    if lack := Ranking(analyser, open_passages(analyser), "auto").lack:
        raise GossamerError(f"The search by meaning could not be prepared: {lack}.")


def _mentions(analyser: Analyser) -> None:
    MentionIndex(analyser).rebuild()


def _shapes(analyser: Analyser) -> dict[str, Any]:
    rows = list(shape_rows(analyser.reader))
    return {"rows": rows[:_SHAPES_KEPT], "total": len(rows), "requests": sum(row["requests"] for row in rows)}


def _changes(changes: Changes) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    rows = []
    for row in changes:
        counts[row["change"]] += 1
        if counts[row["change"]] <= _CHANGES_KEPT:
            rows.append(row)
    cut = [f"Only the first {_CHANGES_KEPT:,} of each kind are listed: `gossamer diff` lists all."]
    left_out = [*changes.left_out, *(cut if len(rows) < counts.total() else ())]
    return {"counts": dict(changes.counts), "left_out": left_out, "rows": rows}


_MAKERS: dict[str, Callable[[Analyser], Any]] = {
    "index": _index,
    "passages": _passages,
    "shapes": _shapes,
    "meaning": _meaning,
    "mentions": _mentions,
    **{f"graph-{view}": partial(drawn_graph, view=view) for view in GRAPH_OPTIONS},
}
