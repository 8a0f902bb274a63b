"""Proving a crawl folder sound, and making it so."""

import shutil
from collections.abc import Callable

from msgspec import Struct

from gossamer.archive.inspection import Finding, Inspection
from gossamer.crawler.status import LIVE_STATES, read_status
from gossamer.errors import GossamerError
from gossamer.store.database import storage_errors
from gossamer.store.folder import STATUS_FILE, SUFFIXES, CrawlFolder
from gossamer.store.reader import ShardReader

_REBUILT = (
    "Shard {} was rebuilt from its archive. What leaves no record there (failed requests, links that were only "
    "checked, posts) is tried again on resuming."
)


class Verification(Struct, kw_only=True):
    """After a repair, `findings` are what was wrong before it, and the rest is how things stand now."""

    ok: bool
    findings: list[Finding]
    notes: list[str] = []
    records: int = 0
    captures: int = 0
    state: str = "unknown"
    stop_reason: str | None = None
    finished: bool = False  # it ran until nothing was left, or to one of its limits
    queued: int = 0
    repaired: bool = False
    requeued: int = 0


def verify(folder: CrawlFolder) -> Verification:
    with storage_errors(folder.path):
        return _summary(folder, [_inspect(folder, shard, folder.is_running) for shard in range(folder.shards)])


def repair(folder: CrawlFolder, *, delivers_mail: bool = True) -> Verification:
    from gossamer.archive.repair import mend, rebuild

    with folder.locked(), storage_errors(folder.path):
        shards = [_inspect(folder, shard) for shard in range(folder.shards)]
        before = _summary(folder, shards)
        if before.ok and not any(shard.uncommitted for shard in shards):
            return before
        if faults := _side_file_faults(folder):
            raise GossamerError(
                f"{folder.path / faults[0].file} is damaged or gone, and the archive cannot replace it. "
                "Restore it, or make a new folder from the WARC files with `gossamer import`."
            )
        sound, notes, requeued = [shard.shard for shard in shards if not shard.needs_rebuilding], [], 0
        for number, shard in enumerate(shards):
            if shard.needs_rebuilding:
                shutil.rmtree(folder.path / "derived", ignore_errors=True)  # it knows captures by their ids
                rebuild(folder, number, sound)
                sound.append(number)
                notes.append(_REBUILT.format(number))
                shard = shards[number] = _inspect(folder, number)
            if shard.findings or shard.uncommitted:
                requeued += mend(shard)
                shards[number] = _inspect(folder, number)
        if notes and delivers_mail:
            _deliver_mail(folder)
        has_work = read_status(folder).queued or (notes and not delivers_mail)
        if before.findings and has_work and not folder.manifest.imported:
            unfinished = {"state": "interrupted", "stop_reason": "repaired", "error": None}
            folder.write_json(STATUS_FILE, folder.read_json(STATUS_FILE) | unfinished)
    after = _summary(folder, shards)
    after.findings = before.findings + after.findings
    after.notes, after.repaired, after.requeued = notes + after.notes, True, requeued
    return after


def mend_torn_ends(folder: CrawlFolder, notice: Callable[[str], None]) -> None:
    """Under the folder's lock, repair each shard whose last file is shorter than was committed."""
    for shard in range(folder.shards):
        with ShardReader(folder, shard) as reader:
            sizes = reader.warc_sizes()
        path = folder.warc_path(shard, max(sizes, default=0))
        if path.exists() and path.stat().st_size < sizes.get(max(sizes, default=0), 0):
            from gossamer.archive.repair import mend

            inspection = _inspect(folder, shard)
            if not inspection.needs_rebuilding:
                notice(f"{path} had lost its end. It was cut back, and {mend(inspection):,} URL(s) are queued again.")


def _deliver_mail(folder: CrawlFolder) -> None:
    from gossamer.archive.join import join_shards

    if folder.shards > 1:
        join_shards(folder)


def _inspect(folder: CrawlFolder, shard: int, running: bool = False) -> Inspection:
    return Inspection(folder, shard, at_rest=not running and folder.read_json(STATUS_FILE).get("state") == "finished")


def _side_file_faults(folder: CrawlFolder) -> list[Finding]:
    faults = []
    last = max((int(path.stem) for path in folder.path.glob(f"specs/{'[0-9]' * 4}.json")), default=1)
    for number in range(1, last + 1):
        try:
            folder.spec(number)
        except GossamerError as error:
            faults.append(Finding("spec", f"specs/{number:04}.json", None, None, str(error)))
    try:
        folder.suffixes()
    except GossamerError:
        faults.append(Finding("missing", SUFFIXES, None, None, "the file is gone or damaged"))
    return faults


def _summary(folder: CrawlFolder, shards: list[Inspection]) -> Verification:
    faults = _side_file_faults(folder)
    findings = [*faults, *(finding for shard in shards for finding in shard.findings)]
    result = Verification(ok=not findings, findings=findings)
    result.records, result.captures = sum(s.records for s in shards), sum(s.captures for s in shards)
    if not faults and not any(shard.needs_rebuilding for shard in shards):
        status = read_status(folder)
        result.state, result.stop_reason, result.queued = status.state, status.stop_reason, status.queued
        result.finished = status.state == "finished"
    if uncommitted := sum(shard.uncommitted for shard in shards):
        fate = (
            "are not committed yet" if result.state in LIVE_STATES else "were never committed; resuming cuts them off"
        )
        result.notes.append(f"The last {uncommitted:,} bytes of the archive {fate}. They were not checked.")
    return result
