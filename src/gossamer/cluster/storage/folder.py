"""What a crawl keeps in shared storage besides its shards: its description, specs, logs and commands."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from gossamer.cluster.storage.files import SharedStorage
from gossamer.cluster.storage.runs import Runs, is_alive
from gossamer.cluster.storage.shard_log import AT_ONCE, ShardLog
from gossamer.errors import GossamerError, UsageError
from gossamer.moving import remove
from gossamer.store.folder import (
    MANIFEST,
    NETWORK_FILES,
    SHARED_MANIFEST,
    STATUS_FILE,
    SUFFIXES,
    CrawlFolder,
    command_name,
    write_atomically,
)
from gossamer.store.manifest import Manifest, read_manifest
from gossamer.store.rounds import has_open_round

T = TypeVar("T")

LOGS = ("info.log", "critical.log")
_CLOSED = "-closed.json"


class SharedFolder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.storage = SharedStorage(location)
        self.url, self.runs = self.storage.url, Runs(self.storage)

    @cached_property
    def manifest(self) -> Manifest:
        data = self.storage.read(SHARED_MANIFEST)
        if data is None:
            raise UsageError(f"{self.url} holds no crawl. Name a place that `gossamer crawl --cluster -o` filled.")
        manifest = read_manifest(data, self.url, SHARED_MANIFEST)
        if not re.fullmatch("[0-9a-f]+", manifest.id):  # it becomes part of a path on every worker
            raise UsageError(f"{self.url} is not a crawl, or its {SHARED_MANIFEST} is damaged.")
        return manifest

    @cached_property
    def logs(self) -> list[ShardLog]:
        return [ShardLog(self.storage, shard) for shard in range(self.manifest.shards)]

    def for_each_shard(self, work: Callable[[ShardLog], T]) -> list[T]:
        with ThreadPoolExecutor(AT_ONCE) as threads:
            return list(threads.map(work, self.logs))

    def holds_a_crawl(self) -> bool:
        """False for an empty place, or one with only the start of a crawl. Any other is refused."""
        names = set(self.storage.names())
        if SHARED_MANIFEST in names:
            return True
        if MANIFEST in names:
            raise UsageError(f"{self.url} holds a crawl made on one machine. Continue it without --cluster.")
        if names and ("runs" not in names or "shards" in names):
            raise UsageError(f"{self.url} holds files and is not a crawl. Name a new or empty place.")
        return False

    def copy_to(self, folder: CrawlFolder) -> None:
        """Make a local folder a replica of this crawl, so far without shards, or update its specs and rounds."""
        if not (folder.path / SUFFIXES).exists():
            write_atomically(folder.path / SUFFIXES, self.storage.need(SUFFIXES), durable=False)
        while data := self.storage.read(_spec_name(number := folder.spec_count + 1)):
            write_atomically(folder.spec_path(number), data, durable=False)
        self._copy_rounds(folder)
        if not folder.exists:
            folder.write_manifest(replace(self.manifest, replica_of=self.url))

    def _copy_rounds(self, folder: CrawlFolder) -> None:
        names, held = set(self.storage.names("rounds")), folder.round
        last = 1 + sum(not name.endswith(_CLOSED) for name in names)
        for number in range(held, last, -1):  # an older copy has taken the crawl's place
            remove(folder.round_path(number))
        for number in range(min(held, last) + (not has_open_round(folder)), last + 1):
            name = _round_name(number, closed=f"{number:04}{_CLOSED}" in names)
            write_atomically(folder.round_path(number), self.storage.need(name), durable=False)

    def add_round(self, number: int, record: bytes) -> None:
        """A round has one file for its start and another for its end, so that none is ever overwritten."""
        if not self.storage.create(_round_name(number, closed=json.loads(record)["closed"]), record):
            raise GossamerError(f"Another command has begun round {number} of {self.url}. Run this one again.")

    @contextmanager
    def naming(self, folder: CrawlFolder) -> Iterator[None]:
        """Have errors name the user's place, rather than the temporary folder that stands in for it."""
        try:
            yield
        except GossamerError as error:
            error.args = (str(error).replace(str(folder.path), self.url),)
            raise

    def download(self, folder: CrawlFolder, status: Mapping[str, Any]) -> None:
        """The logs and the way to the network, with one of the crawl's statuses."""
        folder.show_json(STATUS_FILE, {"heartbeat": None, **status})
        for name in (*LOGS, *NETWORK_FILES):
            if (data := self.storage.read(name)) is not None:
                write_atomically(folder.path / name, data, durable=False)

    def upload(self, folder: CrawlFolder, *names: str) -> None:
        for name in names:
            if (folder.path / name).exists():
                self.storage.write(name, (folder.path / name).read_bytes())

    def create_from(self, folder: CrawlFolder) -> None:
        """The manifest goes last, so with it the crawl is whole."""
        self.upload(folder, SUFFIXES, _spec_name(1))
        if not self.storage.create(SHARED_MANIFEST, replace(folder.manifest, id=os.urandom(8).hex()).encode()):
            raise UsageError(f"Another command has just started a crawl in {self.url}. Run this one again.")
        folder.write_manifest(replace(self.manifest, replica_of=self.url))

    def amend_manifest(self, **changes: Any) -> None:
        self.manifest = replace(self.manifest, **changes)
        self.storage.write(SHARED_MANIFEST, self.manifest.encode())

    def add_spec(self, number: int, data: bytes) -> bool:
        """False if another spec has taken the number."""
        return self.storage.create(_spec_name(number), data)

    @property
    def is_running(self) -> bool:
        return is_alive(self.runs.status())

    def leave_command(self, command: Mapping[str, Any]) -> str:
        """The coordinator deletes the file once it has acted."""
        self.storage.create(name := command_name(), json.dumps(command).encode())
        return name

    def has_command(self, name: str) -> bool:
        return self.storage.read(name) is not None

    def drop_command(self, name: str) -> None:
        self.storage.delete(name)

    def commands(self) -> dict[str, dict[str, Any]]:
        names = [f"commands/{name}" for name in self.storage.names("commands")]
        return {name: json.loads(data) for name in names if (data := self.storage.read(name))}


def _spec_name(number: int) -> str:
    return f"specs/{number:04}.json"


def _round_name(number: int, *, closed: bool) -> str:
    return f"rounds/{number:04}{_CLOSED if closed else '.json'}"
