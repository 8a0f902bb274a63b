"""Proving a crawl folder sound, and making it so."""

from msgspec import Struct

from gossamer.engine.status import LIVE_STATES, STATUS_FILE, read_status
from gossamer.errors import GossamerError
from gossamer.store.database import storage_errors
from gossamer.store.folder import SUFFIXES, CrawlFolder
from gossamer.store.inspection import Finding, Inspection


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


def verify(folder: CrawlFolder) -> Verification:
    with storage_errors(folder.path):
        return _summary(folder, _inspect(folder))


def _inspect(folder: CrawlFolder) -> list[Inspection]:
    def at_rest() -> bool:
        return folder.read_json(STATUS_FILE).get("state") not in (None, "failed", *LIVE_STATES)

    return [Inspection(folder, shard, at_rest=at_rest()) for shard in range(folder.shards)]


def _side_file_faults(folder: CrawlFolder) -> list[Finding]:
    faults = []
    last = max((int(path.stem) for path in folder.path.glob(f"specs/{'[0-9]' * 4}.json")), default=1)
    for number in range(1, last + 1):
        try:
            folder.spec(number)
        except (GossamerError, OSError) as error:
            faults.append(Finding("spec", f"specs/{number:04}.json", None, None, f"it cannot be read: {error}"))
    if not (folder.path / SUFFIXES).is_file():
        faults.append(Finding("missing", SUFFIXES, None, None, "the file is gone"))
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
