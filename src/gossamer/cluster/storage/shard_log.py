"""A shard in shared storage: numbered manifests, each made by exclusive create. The last names all that counts.

Only whoever wrote the last manifest may write files for the next. A claim is a manifest too, so it takes the very
name that the former holder would need. Old manifests are swept away, which frees their names; so a new one counts
only if it is also the last.
"""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec
from msgspec import Struct

from gossamer.cluster.storage.contents import Contents
from gossamer.cluster.storage.files import REPAIR, MissingFile, SharedStorage, StorageError
from gossamer.cluster.storage.format_1 import Segment, contents_of
from gossamer.errors import GossamerError
from gossamer.store.rows import Tally

T = TypeVar("T")

AT_ONCE = 8  # requests to the storage
_TRIES = 20  # of a reader whose files are merged away under it
_NUMBERED = re.compile(r"\.?(\d{8})")


class ShardManifest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    number: int = 0
    epoch: int = 0
    holder: str = ""
    turn: tuple[int, int] = (0, 0)  # the holder's run, and its slice in that run
    lease: float = 0.0  # for how many seconds after a claim an earlier holder may still be fetching
    commit: int = 0
    tally: Tally = msgspec.field(default_factory=Tally)
    adopted: list[str] = []
    sent: dict[int, int] = {}
    archive: tuple[int, int] = (0, 0)  # the last WARC file, and its size
    contents: Contents = Contents()
    replaced: int = 0  # the last manifest with which a repair replaced the shard; no earlier copy can catch up
    segment: Segment | None = None  # in format 1, instead of the contents


class ShardLog:
    def __init__(self, storage: SharedStorage, shard: int) -> None:
        self.storage, self.shard = storage, shard
        self._manifests, self._segments = f"shards/{shard:03}/manifests", f"shards/{shard:03}/segments"
        self._latest = ShardManifest()  # that has been read
        self._gathered = 0, Contents()

    def path(self, file: str) -> str:
        """Of a file that the contents name. Its name starts with the number of the manifest that brought it."""
        return f"{self._segments}/{file}"

    def owns(self, path: str) -> bool:
        """In the storage or in a crawl folder."""
        return path.startswith(f"shards/{self.shard:03}/")

    def _name(self, number: int) -> str:
        return f"{self._manifests}/{number:08}.json"

    def _read(self, number: int) -> ShardManifest:
        try:
            return msgspec.json.decode(self.storage.need(self._name(number)), type=ShardManifest)
        except msgspec.DecodeError as error:
            raise GossamerError(f"{self.storage.url}/{self._name(number)} is damaged: {error}. {REPAIR}") from error

    def last_number(self) -> int:
        return max(filter(None, map(number_in, self.storage.names(self._manifests))), default=0)

    def last(self) -> ShardManifest:
        latest, number = self._latest, self.last_number()
        while number != latest.number:
            try:
                latest = self._read(number) if number else ShardManifest()
            except MissingFile:
                if number == (number := self.last_number()):
                    raise
        self._latest = latest
        return latest

    def append(self, manifest: ShardManifest) -> bool:
        """Whether it is now the last manifest."""
        is_ours = self.storage.create(self._name(manifest.number), msgspec.json.encode(manifest))
        if is_last := is_ours and self.last_number() == manifest.number:
            self._latest = manifest
        return is_last

    def contents(self, manifest: ShardManifest) -> Contents:
        if manifest.segment is None:
            return manifest.contents
        if self._gathered[0] != manifest.number:
            with ThreadPoolExecutor(AT_ONCE) as threads:
                history = threads.map(self._read, range(1, manifest.number + 1))
                segments = [(each.number, each.commit, each.sent, each.segment or Segment()) for each in history]
            self._gathered = manifest.number, contents_of(self.shard, segments)
        return self._gathered[1]

    def reading(self, read: Callable[[Contents], T], manifest: ShardManifest | None = None) -> T:
        """By default from the manifest seen last. If it lacks something, or a merge has overtaken it, from a later."""
        manifest = manifest or self._latest
        for _ in range(_TRIES):
            try:
                return read(self.contents(manifest))
            except (MissingFile, StorageError):
                if manifest.number == (manifest := self.last()).number:
                    raise
        return read(self.contents(manifest))

    def sweep(self, manifest: ShardManifest) -> None:
        """Delete what was replaced, or never published, up to this manifest. Anyone may, at any time."""
        storage, live = self.storage, {file.partition("/")[0] for file in self.contents(manifest).files}
        dead = [
            f"{folder}/{name}"
            for folder, keep in ((self._segments, live), (self._manifests, {f"{manifest.number:08}.json"}))
            for name in storage.names(folder, drafts=True)
            if name not in keep and 0 < number_in(name) <= manifest.number
        ]
        with ThreadPoolExecutor(AT_ONCE) as threads:  # format 1 has a folder for each manifest
            list(threads.map(lambda name: storage.delete(name, tree=name[-9:].strip("/").isdecimal()), dead))


def number_in(name: str) -> int:
    return int(match[1]) if (match := _NUMBERED.match(name)) else 0
