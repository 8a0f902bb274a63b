"""Where a crawl is kept, as seen by a process that is not running it: its state, and the way to give it orders."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from gossamer.crawler.status import Status, read_status
from gossamer.errors import GossamerError
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import storage_errors
from gossamer.store.folder import UNDER_SPEC, CrawlFolder, FolderInUse

_PATIENCE = 30.0


class Mailbox(Protocol):
    @property
    def is_running(self) -> bool: ...
    def leave_command(self, command: Mapping[str, Any]) -> str: ...
    def has_command(self, name: str) -> bool: ...
    def drop_command(self, name: str) -> None: ...


def deliver(mailbox: Mailbox, name: str, order: Mapping[str, Any], patience: float, every: float) -> bool:
    """Have the running crawl obey an order; False if no crawl is running."""
    if not mailbox.is_running:
        return False
    note, deadline = mailbox.leave_command(order), time.monotonic() + patience
    while mailbox.has_command(note):
        if not (running := mailbox.is_running) or time.monotonic() > deadline:
            was_taken = not mailbox.has_command(note)
            mailbox.drop_command(note)
            if running and not was_taken:
                raise GossamerError(f"The crawler of {name} does not answer. See its logs, or restart it.")
            return was_taken
        time.sleep(every)
    return True


class Place:
    """A folder on this machine. A cluster's crawl has a subclass."""

    def __init__(self, location: str | os.PathLike[str] | CrawlFolder) -> None:
        self._folder = location if isinstance(location, CrawlFolder) else CrawlFolder(location)
        self.name = str(self._folder.path)
        _ = self._folder.manifest

    @property
    def folder(self) -> CrawlFolder:
        return self._folder

    def whole_folder(self) -> CrawlFolder:
        """The folder, for those who read its WARC files directly."""
        return self._folder

    def spec_folder(self) -> CrawlFolder:
        """The folder, for those who read only its specs."""
        return self._folder

    def status(self) -> Status:
        with storage_errors(self._folder.path):
            return read_status(self._folder)

    @contextmanager
    def held(self) -> Iterator[CrawlFolder]:
        """Be the crawl's one crawler, though nothing is fetched. The folder has its specs, status and commands."""
        with self._folder.locked():
            yield self._folder

    def command(self, order: Mapping[str, Any]) -> bool:
        with storage_errors(self._folder.path):
            return deliver(self._folder, self.name, order, _PATIENCE, 0.02)

    def revise(self, revised: Callable[[list[CrawlSpec]], CrawlSpec]) -> CrawlSpec:
        """Put in force the spec that `revised` makes of the history. It is asked again if another change came first."""
        seen, deadline = 0, 0.0
        while True:
            history = self.spec_folder().specs
            if (spec := revised(history)) == history[-1]:
                return spec
            if len(history) > seen:
                seen, deadline = len(history), time.monotonic() + _PATIENCE
            elif time.monotonic() > deadline:
                raise GossamerError(f"{self.name} is in use by a command that takes no orders. Try again when it ends.")
            if not self.command({"command": "steer", "spec": spec.to_json(), UNDER_SPEC: seen}):
                self._add_spec(spec, seen)
            if spec in self.spec_folder().specs[seen:]:
                return spec

    def _add_spec(self, spec: CrawlSpec, after: int) -> None:
        with suppress(FolderInUse), self._folder.locked(), storage_errors(self._folder.path):
            if self._folder.spec_count == after:
                self._folder.add_spec(spec)


class EarlierPlace(Place):
    """A place as a round that is over left it."""

    def __init__(self, folder: CrawlFolder, latest: Place) -> None:
        super().__init__(folder)
        self.name, self._latest = latest.name, latest

    def whole_folder(self) -> CrawlFolder:
        self._latest.whole_folder()
        return self._folder
