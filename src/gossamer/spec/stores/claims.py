"""Write-once on storage that has no exclusive create, and promises only that a finished write is seen by readers.

A writer leaves a claim, lists the claims, then looks for the spec, in that order. Of two writers at once, at least one
sees the other's claim or its spec, so only one publishes. Publishing consumes the claim and does nothing without it,
which makes it safe to clear away the claim of a writer that seems to have died.
"""

import os
import random
import time
from abc import abstractmethod

from gossamer.errors import GossamerError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.stores.base import SpecStore, key_of


class ClaimingStore(SpecStore):
    patience = 20.0  # seconds after which another writer's claim counts as abandoned

    def create(self, spec: CrawlSpec) -> bool:
        key, started = key_of(spec.id), time.monotonic()
        first_seen: dict[str, float] = {}
        failures = 0
        while failures < 3 and time.monotonic() - started < 3 * self.patience + 10:
            mine = os.urandom(8).hex()
            self._claim(key, mine, spec)
            try:
                rivals = self._claims(key) - {mine}
                if self.find(spec.id):
                    return False
                if not rivals:
                    self._publish(key, mine, spec)
                    if stored := self.find(spec.id):
                        return stored == spec
                    failures += 1
            finally:
                self._withdraw(key, mine)
            for rival in rivals:
                if time.monotonic() - first_seen.setdefault(rival, time.monotonic()) > self.patience:
                    self._withdraw(key, rival)
            time.sleep(random.uniform(0, min(2, 0.05 + time.monotonic() - started)))
        raise GossamerError(f"{self.location} did not keep the spec {spec.id}. Check that it accepts writes.")

    @abstractmethod
    def _claim(self, key: str, writer: str, spec: CrawlSpec) -> None: ...

    @abstractmethod
    def _claims(self, key: str) -> set[str]: ...

    @abstractmethod
    def _publish(self, key: str, writer: str, spec: CrawlSpec) -> None:
        """Make the whole spec visible at once, if the claim still stands."""

    @abstractmethod
    def _withdraw(self, key: str, writer: str) -> None:
        """Remove a claim, if it is still there."""
