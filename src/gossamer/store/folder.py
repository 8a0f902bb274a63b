"""The crawl folder: its manifest, specs, and the small files through which processes talk."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, TypeVar

from msgspec.structs import replace

from gossamer import __version__
from gossamer.drafts import draft_in
from gossamer.errors import GossamerError, UsageError
from gossamer.lock import FileLock
from gossamer.moving import PATIENCE, move, patiently, remove
from gossamer.store import database
from gossamer.store.manifest import Manifest, read_manifest
from gossamer.store.migrations import FORMAT

if TYPE_CHECKING:
    from gossamer.spec.model import CrawlSpec
    from gossamer.store.layout import Layout

MANIFEST = "crawl.json"
SHARED_MANIFEST = "cluster.json"
LOCK = "gossamer.lock"
SUFFIXES = "public_suffix_list.dat"
STATUS_FILE = "status.json"
NETWORK_FILE, CERTIFICATES = NETWORK_FILES = ("network.json", "ca.pem")
UNDER_SPEC = "under_spec"  # a command with this key holds only while the spec of that number is in force
_RESTORE = "Restore it, or make a new folder from the WARC files with `gossamer import`"

T = TypeVar("T")


class FolderInUse(GossamerError):
    """Another process holds the folder's lock."""


def is_shared(location: str | os.PathLike[str]) -> bool:
    """Whether this names a cluster's crawl, or a copy of one, rather than a crawl folder."""
    return "://" in os.fspath(location) or os.path.isfile(Path(location, SHARED_MANIFEST))


def command_name() -> str:
    return f"commands/{time.time_ns():020}-{os.urandom(4).hex()}.json"


@contextmanager
def replacing(path: Path, *, durable: bool = True, patience: float = PATIENCE) -> Iterator[BinaryIO]:
    """A draft, which takes the file's place in one step."""
    with draft_in(path.parent) as draft:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        move(draft, path, patience)
    if durable:
        sync_directory(path.parent)


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as file:
        file.write(data)


def sync_directory(path: Path) -> None:
    """Make a new file's name survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class CrawlFolder:
    """A folder that holds a crawl, or is about to. The manifest is written last, so with it the folder is whole."""

    is_earlier = False  # it is shown as an earlier round left it

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._specs: dict[int, CrawlSpec] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.path.absolute(),)

    @property
    def location(self) -> str:
        """What the user calls the crawl. That of a cluster's is its URL, and not the path of this copy."""
        return self.manifest.replica_of or str(self.path)

    @property
    def name(self) -> str:
        return Path(self.manifest.replica_of or self.path.resolve()).name

    @property
    def latest(self) -> "CrawlFolder":
        """The folder as it stands now."""
        return self

    @property
    def exists(self) -> bool:
        return (self.path / MANIFEST).is_file()

    @cached_property
    def manifest(self) -> Manifest:
        if not self.exists:
            problem = "is not a crawl folder" if self.path.exists() else "does not exist"
            raise UsageError(f"{self.path} {problem}. Name a folder that `gossamer crawl -o` made.")
        return read_manifest((self.path / MANIFEST).read_bytes(), self.path, MANIFEST)

    @property
    def shards(self) -> int:
        return self.manifest.shards

    @property
    def round(self) -> int:
        return 1 + sum(1 for _ in self.path.glob("rounds/[0-9]*.json"))

    @cached_property
    def layout(self) -> "Layout":
        from gossamer.store.layout import Layout
        from gossamer.web.domains import SuffixList

        return Layout(self.manifest.buckets, SuffixList(self.suffixes))

    def suffixes(self) -> str:
        """The public suffix list that the crawl began with."""
        return self.read_whole(self.path / SUFFIXES, bytes.decode)

    def network(self) -> dict[str, Any]:
        """The way to the network that earlier runs took. To forget it in silence would bypass a proxy."""
        path, remedy = self.path / NETWORK_FILE, "Delete it, and give --proxy and --resolve again"
        return self.read_whole(path, lambda data: dict(json.loads(data)), remedy) if path.exists() else {}

    def read_whole(self, path: Path, parse: Callable[[bytes], T], remedy: str = _RESTORE) -> T:
        try:
            if data := patiently(path.read_bytes):
                return parse(data)
            fault = "is empty"
        except OSError as error:
            fault = f"cannot be read: {error.strerror}"
        except (ValueError, TypeError) as error:
            fault = f"is damaged: {str(error).partition('. ')[0].rstrip('.')}"
        raise UsageError(f"{path} {fault}. {remedy}.")

    def round_path(self, number: int) -> Path:
        return self.path / "rounds" / f"{number:04}.json"

    def shard_path(self, shard: int) -> Path:
        return self.path / "shards" / f"{shard:03}"

    def database_path(self, shard: int) -> Path:
        return self.shard_path(shard) / "state.sqlite"

    def warc_path(self, shard: int, warc: int) -> Path:
        return self.shard_path(shard) / f"{shard:03}-{warc:05}.warc.gz"

    def read_archive(self, shard: int, warc: int, offset: int, length: int) -> bytes:
        with self.warc_path(shard, warc).open("rb", buffering=0) as file:
            file.seek(offset)
            return file.read(length)

    @property
    def is_running(self) -> bool:
        return FileLock(self.path / LOCK).is_held()

    def check_usable(self) -> None:
        """Refuse a path that holds anything but a crawl, or the start of one."""
        if self.exists:
            _ = self.manifest
        elif self.path.exists() and not self.path.is_dir():
            raise UsageError(f"{self.path} is a file. Name a new or empty folder.")
        elif self.path.exists() and any(self.path.iterdir()) and not (self.path / LOCK).exists():
            raise UsageError(f"{self.path} holds files and is not a crawl. Name a new or empty folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the folder's one crawler."""
        self.check_usable()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot create {self.path}: {error.strerror}. Name another folder.") from error
        if not os.access(self.path, os.W_OK):
            raise UsageError(f"{self.path} is read-only. Make it writable, or copy it to a place that is.")
        lock = FileLock(self.path / LOCK)
        with database.storage_errors(self.path):
            if not lock.acquire(patience=1):
                raise FolderInUse(f"{self.path} is in use by another crawler. Stop it, or use `gossamer steer`.")
        try:
            if self.exists and self.manifest.format < FORMAT:
                del self.manifest  # it was read before the lock was ours
                with database.storage_errors(self.path):
                    self.amend_manifest(format=FORMAT)
            yield
        finally:
            lock.release()

    def gather_shards(self) -> None:
        """Under the lock, make every shard ready to be written here. Only a cluster's coordinator has to fetch them."""

    def committed(self, shard: int) -> None:
        """A shard's writer has committed. A cluster's coordinator publishes that."""

    def save_round(self, number: int, record: bytes) -> None:
        write_atomically(self.round_path(number), record)

    def create(self, spec: "CrawlSpec", buckets: Sequence[int], suffixes: str, **extras: Any) -> None:
        """Lay out a new crawl, under the lock."""
        shards = max(buckets) + 1
        if any(self.path.glob("shards/*/*.warc.gz")):
            raise UsageError(f"{self.path} holds an archive but has lost its {MANIFEST}. Use `gossamer import`.")
        for unfinished in ("shards", "specs"):
            shutil.rmtree(self.path / unfinished, ignore_errors=True)
        for shard in range(shards):
            database.create(self.database_path(shard))
        write_atomically(self.path / SUFFIXES, suffixes.encode())
        self.add_spec(spec)
        about = {"format": FORMAT, "writer": f"gossamer {__version__}", "created": time.time(), **extras}
        self.write_manifest(Manifest(shards=shards, buckets=list(buckets), **about))

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / MANIFEST, manifest.encode())
        self.manifest = manifest

    def amend_manifest(self, **changes: Any) -> None:
        self.write_manifest(replace(self.manifest, **changes))

    @property
    def spec_count(self) -> int:
        """Specs are numbered from 1, so this is also the number of the one in force."""
        return sum(1 for _ in self.path.glob("specs/[0-9]*.json"))

    def spec_path(self, number: int) -> Path:
        return self.path / "specs" / f"{number:04}.json"

    def spec(self, number: int | None = None) -> "CrawlSpec":
        from gossamer.spec.model import CrawlSpec

        number = number or self.spec_count or 1
        if number not in self._specs:
            self._specs[number] = self.read_whole(self.spec_path(number), CrawlSpec.from_json)
        return self._specs[number]

    @property
    def specs(self) -> "list[CrawlSpec]":
        return [self.spec(number + 1) for number in range(self.spec_count or int(self.exists))]

    def add_spec(self, spec: "CrawlSpec") -> int:
        number = self.spec_count + 1
        write_atomically(self.spec_path(number), spec.to_json().encode())
        return number

    def read_json(self, name: str) -> dict[str, Any]:
        """A side file such as status.json; empty if it is absent or a power cut tore it."""
        try:
            return dict(json.loads(patiently((self.path / name).read_bytes)))
        except (FileNotFoundError, ValueError):
            return {}

    def write_json(self, name: str, content: Mapping[str, Any]) -> None:
        path, data = self.path / name, json.dumps(content).encode()
        try:
            write_atomically(path, data)
        except PermissionError:  # on Windows, a reader that never lets go still allows this
            path.write_bytes(data)

    def show_json(self, name: str, content: Mapping[str, Any]) -> None:
        """Write a side file that is soon written again, unless a reader on Windows is in the way."""
        with suppress(PermissionError), replacing(self.path / name, durable=False, patience=0) as file:
            file.write(json.dumps(content).encode())

    def leave_command(self, command: Mapping[str, Any]) -> str:
        """Leave a command for the coordinator, which deletes the file once it has acted."""
        self.write_json(name := command_name(), command)
        return name

    def has_command(self, name: str) -> bool:
        return (self.path / name).exists()

    def drop_command(self, name: str) -> None:
        remove(self.path / name)

    def take_commands(self) -> Iterator[dict[str, Any]]:
        for path in sorted(self.path.glob("commands/[0-9]*.json")):
            command = self.read_json(f"commands/{path.name}")
            if UNDER_SPEC not in command or command[UNDER_SPEC] == self.spec_count:
                yield command
            remove(path)
