"""A crawl in shared storage, or a plain copy of one, as programs see it."""

import os
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from gossamer.api.results import Crawl
from gossamer.cluster.storage.folder import SILENCE, SharedFolder
from gossamer.cluster.storage.mirror import Mirror
from gossamer.crawler.status import LIVE_STATES, Status
from gossamer.errors import GossamerError
from gossamer.spec.model import CrawlSpec
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import add_up

if TYPE_CHECKING:
    from gossamer.reports.export.export import Exported


class SharedCrawl(Crawl):
    """Reports read a mirror in the user's cache. The status, the spec and commands need no more than a few files."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._shared = SharedFolder(location)
        self._mirror = Mirror(self._shared)
        self._manifests = [0] * len(self._shared.logs)

    def __repr__(self) -> str:
        return f"gossamer.open({self._shared.url!r})"

    @property
    def _folder(self) -> CrawlFolder:  # type: ignore[override]
        self._mirror.update()
        return self._mirror.folder

    def _whole_folder(self) -> CrawlFolder:
        folder = self._folder
        self._mirror.complete()
        return folder

    @property
    def specs(self) -> list[CrawlSpec]:
        self._mirror.update_specs()
        folder = self._mirror.folder
        folder.check_usable()
        return [folder.spec(number + 1) for number in range(folder.spec_count)]

    @property
    def spec(self) -> CrawlSpec:
        return self.specs[-1]

    def status(self) -> Status:
        """Its counts are of what has been published."""
        spec, running = self.spec, self._shared.is_running
        status = msgspec.convert(self._shared.status(), Status)
        manifests = self._shared.for_each_shard(lambda log: log.last(self._manifests[log.shard]))
        self._manifests = [manifest.number for manifest in manifests]
        status.count(add_up([manifest.tally for manifest in manifests]))
        status.spec = spec.id
        if status.state in LIVE_STATES and not running:
            status.state, status.stop_reason = "interrupted", "killed"
        return status

    def export(self, target: str | os.PathLike[str], **options: Any) -> "Exported":
        if ".warc" in os.fspath(target).lower() or os.fspath(target).lower().endswith(".wacz"):
            return Crawl(self._whole_folder().path).export(target, **options)
        return super().export(target, **options)

    def _command(self, order: Mapping[str, Any]) -> bool:
        shared = self._shared
        if not shared.is_running:
            return False
        note, deadline = shared.leave_command(order), time.monotonic() + 2 * SILENCE
        while shared.storage.read(note) is not None:
            if not (running := shared.is_running) or time.monotonic() > deadline:
                was_taken = shared.storage.read(note) is None
                shared.storage.delete(note)
                if running and not was_taken:
                    raise GossamerError(f"The crawler of {shared.url} does not answer. See its logs, or restart it.")
                return was_taken
            time.sleep(0.1)
        return True

    def _put_in_force(self, spec: CrawlSpec) -> None:
        if not self._command({"command": "steer", "spec": spec.to_json()}):
            self._shared.add_spec(len(self.specs) + 1, spec.to_json().encode())
