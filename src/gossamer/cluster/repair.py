"""`verify` for a crawl in shared storage. A copy is checked and mended, and then takes each damaged shard's place."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import cast

from msgspec.structs import replace

from gossamer.archive import verify as local
from gossamer.archive.verify import Verification
from gossamer.cluster.lease import ShardLease
from gossamer.cluster.storage.contents import Bundle, Contents, Piece
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.publishing import seal, upload_bundle
from gossamer.cluster.storage.runs import is_alive
from gossamer.cluster.storage.salvage import Salvage
from gossamer.cluster.storage.salvaged_log import SalvagedLog
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.drafts import scratch_folder
from gossamer.errors import require_extra
from gossamer.store.database import storage_errors
from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.reader import ShardReader


class _DamagedFolder(SharedFolder):
    @cached_property
    def logs(self) -> list[ShardLog]:
        return [SalvagedLog(self.storage, shard) for shard in range(self.manifest.shards)]


class _Copy(CrawlFolder):
    @property
    def is_running(self) -> bool:
        return is_alive(self.read_json(STATUS_FILE))


def verify(url: str) -> Verification:
    shared = _DamagedFolder(url)
    with scratch_folder() as path, shared.naming(copy := _Copy(path)):
        copy.write_json(STATUS_FILE, shared.runs.status())
        shards = _salvage(shared, copy)
        return _in_storage(local.verify(copy), shards)


def repair(url: str) -> Verification:
    """One manifest replaces a whole shard, so a kill leaves each either mended or as it was."""
    require_extra("cluster", "Repairing a cluster's crawl", "distributed")
    from gossamer.cluster.coordinating import holding

    with holding(shared := _DamagedFolder(url)) as (held, heartbeat), held.in_charge(), shared.naming(held):
        leases = shared.for_each_shard(lambda log: ShardLease(log, held.turn, 0.0))
        shards = _salvage(shared, copy := _Copy(held.path))
        before = [shard.stamps() for shard in shards]
        # The next run delivers the mail. Here it would tie shards together that are published one by one.
        result = local.repair(copy, delivers_mail=False)
        heartbeat.post()  # it may no longer be finished, which must be known before the shards show that
        for shard, lease, stamps in zip(shards, leases, before, strict=True):
            if shard.faults or any(shard.log.owns(finding.file) for finding in result.findings):
                rewritten = {warc for warc, stamp in shard.stamps().items() if stamp != stamps.get(warc)}
                _replace(copy, shard, lease, rewritten)
                result.repaired = True
        return _in_storage(result, shards, is_mended=True)


def _salvage(shared: _DamagedFolder, copy: CrawlFolder) -> list[Salvage]:
    with storage_errors(copy.path):
        shards = shared.for_each_shard(lambda log: Salvage(copy, cast(SalvagedLog, log)))
        while any(shard.give_up_if_mail_is_owed(shards) for shard in shards):
            pass
        shared.copy_to(copy)  # last, so that no row names a spec that is not here
    return shards


def _in_storage(result: Verification, shards: list[Salvage], *, is_mended: bool = False) -> Verification:
    faults = [fault for shard in shards for fault in shard.faults.values()]
    result.ok = result.ok and (is_mended or not faults)
    result.findings = faults + [
        next((shard.in_storage(finding) for shard in shards if shard.log.owns(finding.file)), finding)
        for finding in result.findings
    ]
    return result


def _replace(copy: CrawlFolder, shard: Salvage, lease: ShardLease, rewritten: Collection[int]) -> None:
    log, last = shard.log, lease.manifest
    with ShardReader(copy, log.shard) as reader:
        sizes = reader.warc_sizes()
    bundles = []
    for old, pieces in _pieces_now(last.contents.archive, {warc: sizes[warc] for warc in rewritten}):
        if old.file not in shard.faults and not any(piece.warc in rewritten for piece in old.pieces):
            bundles.append(old)
        elif pieces:
            name = f"{last.number + 1:08}-{log.shard:03}-{len(bundles)}.warc.gz"
            bundles.append(upload_bundle(copy, log, Bundle(name, pieces)))
    end = (bundles[-1].pieces[-1].warc, bundles[-1].pieces[-1].end) if bundles else (0, 0)
    blank = replace(last, commit=0, archive=end, contents=Contents(archive=bundles), replaced=last.number + 1)
    lease.publish(seal(copy, log.shard, blank), release=True)


def _pieces_now(bundles: list[Bundle], sizes: dict[int, int]) -> Iterator[tuple[Bundle, list[Piece]]]:
    """A file that has a new size goes whole where its first piece was."""
    for bundle in bundles:
        kept = (piece for piece in bundle.pieces if piece.warc not in sizes or not piece.start)
        yield bundle, [replace(piece, end=sizes.get(piece.warc, piece.end)) for piece in kept]
