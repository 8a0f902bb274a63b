"""Joins the parts of a crawl into one folder. Their shards stand side by side in it, so nothing is dealt out again."""

import math
import os
import shutil
from collections.abc import Callable, Sequence
from itertools import accumulate

from gossamer.archive.draft import drafted
from gossamer.archive.join import copy_shard, join_shards
from gossamer.crawler.run.place import Place
from gossamer.crawler.status import LIVE_STATES, Status, read_status
from gossamer.errors import UsageError
from gossamer.store import database
from gossamer.store.folder import NETWORK_FILES, STATUS_FILE, CrawlFolder
from gossamer.store.reader import CrawlReader


def merge_parts(sources: Sequence[Place], target: str | os.PathLike[str], notice: Callable[[str], None]) -> None:
    with drafted(target, "merge") as draft:
        parts = _parts(sources)
        if absent := [f"{number}/{len(parts)}" for number, part in enumerate(parts, 1) if part is None]:
            notice(f"Part {', '.join(absent)} is missing. `gossamer resume` on the merged folder would crawl it.")
        _assemble(parts, draft, complete=not absent)


def _parts(sources: Sequence[Place]) -> list[CrawlFolder | None]:
    """The folders in the order of their parts."""
    parts: list[CrawlFolder | None] = []
    for source in sources:
        if source.status().state in LIVE_STATES:
            raise UsageError(f"{source.name} is still being crawled. Wait for it, or stop it.")
        folder = source.whole_folder()
        number, count = folder.manifest.part or (1, 1)
        if len(sources) > 1 and count == 1:
            raise UsageError(f"{source.name} was not crawled with --part. Only the parts of one crawl can be merged.")
        if other := next(filter(None, parts), None):
            if count != len(parts) or parts[number - 1]:
                raise UsageError(f"{source.name} is part {number}/{count}. Name each of the {len(parts)} parts once.")
            if _spec_ids(folder).isdisjoint(_spec_ids(other)):
                raise UsageError(
                    f"{source.name} shares no spec with {sources[0].name}. Start all parts with the same options."
                )
            if folder.suffixes() != other.suffixes():
                raise UsageError(
                    f"{source.name} and {sources[0].name} used different public suffix lists, so they may overlap."
                )
        parts = parts or [None] * count
        parts[number - 1] = folder
    return parts


def _spec_ids(folder: CrawlFolder) -> set[str]:
    return {spec.id for spec in folder.specs}


def _assemble(parts: list[CrawlFolder | None], merged: CrawlFolder, *, complete: bool) -> None:
    present = [part for part in parts if part]
    # A domain's hash picks both its part and its bucket there, so a table of this length can say both.
    tables = [part.manifest.buckets if part else [0] for part in parts]
    firsts = [0, *accumulate(max(table) + 1 for table in tables)]
    buckets = [
        firsts[number := bucket % len(parts)] + tables[number][bucket % len(tables[number])]
        for bucket in range(math.lcm(len(parts), *map(len, tables)))
    ]
    by_age = sorted(present, key=lambda part: part.spec_count)  # the most revised part's spec is the one in force
    specs = list({spec.id: spec for part in by_age for spec in part.specs}.values())
    specs.append(specs.pop([spec.id for spec in specs].index(by_age[-1].spec().id)))
    numbers = {spec.id: number for number, spec in enumerate(specs, 1)}
    extras = {
        key: fact
        for part in present
        for key in ("callback", "scraper", "follows_all", "warc_size")
        if (fact := getattr(part.manifest, key))
    }
    merged.create(specs[0], buckets, present[0].suffixes(), **extras)
    _add_unreached_shards(merged, firsts[-1])
    for spec in specs[1:]:
        merged.add_spec(spec)
    for part, first in zip(parts, firsts, strict=False):
        if part:
            renumbering = {old: numbers[spec.id] for old, spec in enumerate(part.specs, 1)}
            with CrawlReader(part) as reader:
                for shard in reader.shards:
                    copy_shard(shard, merged, first, renumbering)
            for name in NETWORK_FILES:
                if (part.path / name).exists():
                    shutil.copyfile(part.path / name, merged.path / name)
    is_scraper = merged.manifest.scraper  # which has one part, and whose calls only its next run can take up
    if not is_scraper:
        join_shards(merged)
    with CrawlReader(merged) as reader:
        status = Status(state=read_status(present[0]).state if is_scraper else "finished")
        status.count(reader.tally())
    status.stop_reason = "complete" if complete and not status.queued else None
    merged.write_json(STATUS_FILE, status.to_dict())


def _add_unreached_shards(merged: CrawlFolder, count: int) -> None:
    """A part's last shards may own no bucket of that part, and still hold what it met of the others."""
    for shard in range(merged.shards, count):
        database.create(merged.database_path(shard))
    merged.amend_manifest(shards=count)
