"""Holding a shard: the claim that starts an epoch, the lease on fetching, and the right to publish.

A lease runs on its holder's own clock, from a moment at which no later manifest existed. Whoever claims a shard
that was not released waits one lease before fetching, so two copies never fetch together, whatever their clocks say.
"""

import os
import time

from msgspec.structs import replace

from gossamer.cluster.storage.files import MissingFile
from gossamer.cluster.storage.publishing import Sealed
from gossamer.cluster.storage.shard_log import ShardLog, ShardManifest

_SWEEP_EVERY = 8  # publications; a file that was merged away stays for as many more, for those who are reading it


class Superseded(Exception):
    """A later task or run has claimed the shard."""


def claim(log: ShardLog, turn: tuple[int, int], lease: float) -> tuple[ShardManifest, float]:
    """Start an epoch. Returns its first manifest, and for how long an earlier holder may still be fetching."""
    last = log.last()
    while last.turn <= turn:
        mine = replace(
            last,
            number=last.number + 1,
            epoch=last.epoch + 1,
            holder=os.urandom(8).hex(),
            turn=turn,
            lease=max(lease, last.lease),
            contents=log.contents(last),
            segment=None,
        )
        if log.append(mine):
            return mine, last.lease
        last = log.last()
    raise Superseded


class ShardLease:
    """Its calls block, and are made one at a time."""

    def __init__(self, log: ShardLog, turn: tuple[int, int], lease: float) -> None:
        self._log, self._lease = log, lease
        started = time.monotonic()
        self.manifest, self.overlap = claim(log, turn, lease)
        self.starts = time.monotonic() + self.overlap
        self.expires = started + lease
        self._to_sweep = self.manifest

    def renew(self) -> None:
        started = time.monotonic()
        if self._log.last_number() != self.manifest.number:
            raise Superseded
        self.expires = started + self._lease

    def publish(self, sealed: Sealed, *, release: bool = False) -> None:
        try:
            uploaded = sealed.upload(self._log)
        except MissingFile:  # one that was to be merged
            self.renew()
            raise
        started = time.monotonic()
        if release:  # all that is left is what remains of an earlier holder's lease
            lease = round(max(0.0, self.starts - started), 3)
        else:
            lease = self._lease if started > self.starts else self.manifest.lease
        manifest = replace(uploaded, lease=lease)
        if not self._log.append(manifest):
            self._log.sweep(self._log.last())
            raise Superseded
        self.manifest, self.expires = manifest, started + self._lease
        if release or manifest.number >= self._to_sweep.number + _SWEEP_EVERY:
            self._log.sweep(manifest if release else self._to_sweep)
            self._to_sweep = manifest
