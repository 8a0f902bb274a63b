"""What a crawl keeps in shared storage besides its shards: its description, specs, runs, status and commands."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from gossamer.cluster.storage.files import SharedStorage
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.errors import GossamerError, UsageError
from gossamer.store.folder import (
    MANIFEST,
    SHARED_MANIFEST,
    STATUS_FILE,
    SUFFIXES,
    CrawlFolder,
    command_name,
    write_atomically,
)
from gossamer.store.manifest import Manifest, read_manifest

T = TypeVar("T")

LOGS = ("info.log", "critical.log")
SILENCE = 30.0  # after which readers take a run for dead


class SharedFolder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.storage = SharedStorage(location)
        self.url = self.storage.url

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
        with ThreadPoolExecutor(8) as threads:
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
        """Make a local folder a replica of this crawl, so far without shards, or bring its specs up to date."""
        if not (folder.path / SUFFIXES).exists():
            write_atomically(folder.path / SUFFIXES, self.storage.need(SUFFIXES), durable=False)
        while data := self.storage.read(_spec_name(number := folder.spec_count + 1)):
            write_atomically(folder.spec_path(number), data, durable=False)
        if not folder.exists:
            folder.write_manifest(replace(self.manifest, replica_of=self.url))

    def download(self, folder: CrawlFolder, *names: str) -> None:
        for name in names:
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

    def amend_manifest(self, **changes: Any) -> None:
        self.manifest = replace(self.manifest, **changes)
        self.storage.write(SHARED_MANIFEST, self.manifest.encode())

    def add_spec(self, number: int, data: bytes) -> bool:
        """False if another spec has taken the number."""
        return self.storage.create(_spec_name(number), data)

    def start_run(self, silence: float) -> int:
        """Become the crawl's one coordinator, unless another shows a sign of life within `silence` seconds."""
        before, deadline = self.status(), time.monotonic() + silence
        in_use = GossamerError(f"{self.url} is in use by another crawler. Stop it, or use `gossamer steer`.")
        number = len(self.storage.names("runs")) + 1
        while before.get("heartbeat") and time.monotonic() < deadline:
            time.sleep(0.2)
            if (now := self.status()) != before and now.get("heartbeat"):
                raise in_use
        if not self.storage.create(_run_name(number), _json({"started": time.time(), "token": os.urandom(8).hex()})):
            raise in_use
        return number

    def is_superseded(self, run: int) -> bool:
        return self.storage.read(_run_name(run + 1)) is not None

    def status(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.storage.read(STATUS_FILE) or b"{}"))
        except ValueError:  # not every storage replaces a file in one step
            return {}

    def write_status(self, status: Mapping[str, Any], *, running: bool) -> None:
        self.storage.write(STATUS_FILE, _json({**status, "heartbeat": time.time() if running else None}))

    @property
    def is_running(self) -> bool:
        return time.time() - float(self.status().get("heartbeat") or 0) < SILENCE

    def leave_command(self, command: Mapping[str, Any]) -> str:
        """The coordinator deletes the file once it has acted."""
        self.storage.create(name := command_name(), _json(command))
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


def _run_name(number: int) -> str:
    return f"runs/{number:06}.json"


def _json(content: Mapping[str, Any]) -> bytes:
    return json.dumps(content).encode()
