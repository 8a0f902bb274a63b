"""Storage that every machine of a cluster can reach: any fsspec URL. Its faults become one error, here."""

import io
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypeVar

from gossamer.cluster.storage.placing import way_to_place
from gossamer.errors import GossamerError, UsageError, require_extra
from gossamer.remote.filesystems import open_filesystem, told

T = TypeVar("T")

_AGAIN_AFTER = 0.5
REPAIR = "If this is a copy, copy the crawl again; else `gossamer verify --repair` keeps what is sound."


class StorageError(GossamerError):
    """The shared storage failed."""

    may_pass = True


class MissingFile(GossamerError):
    """A file that the crawl names is not there."""


class SharedStorage:
    """Files under one URL. Every call blocks, and may be made from any thread."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        require_extra("cluster", "A crawl in shared storage", "fsspec")
        url = os.fspath(location)
        self.url = url.rstrip("/") if "://" in url else os.path.abspath(url)
        self.patience = 0.0  # for how many seconds a call that fails is made again
        try:
            self._fs, self._root = open_filesystem(self.url)
        except (ImportError, ValueError, TypeError, OSError) as error:
            raise UsageError(f"Cannot open {self.url}: {error}") from error
        self._place, self._is_exclusive = way_to_place(self._fs)

    def _do(self, name: str, call: Callable[[str], T]) -> T:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return call(f"{self._root}/{name}".rstrip("/"))
            except Exception as error:  # each backend has errors of its own
                if time.monotonic() + _AGAIN_AFTER > deadline:
                    raise StorageError(
                        f"Cannot use {self.url}/{name}: {told(error)}. "
                        "Check that the storage exists, and its address and credentials on this machine."
                    ) from error
            time.sleep(_AGAIN_AFTER)

    def _if_there(self, name: str, call: Callable[[str], T]) -> T | None:
        def tolerant(path: str) -> T | None:
            with suppress(FileNotFoundError):
                return call(path)
            return None

        return self._do(name, tolerant)

    def read(self, name: str, start: int | None = None, end: int | None = None) -> bytes | None:
        return self._if_there(name, lambda path: bytes(self._fs.cat_file(path, start=start, end=end)))

    def need(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        data = self.read(name, start, end)
        if data is None or (end is not None and len(data) < end - (start or 0)):
            raise MissingFile(f"{self.url}/{name} is missing or cut short. {REPAIR}")
        return data

    def names(self, folder: str = "", *, drafts: bool = False) -> list[str]:
        paths = self._if_there(folder, lambda path: self._fs.ls(path, detail=False)) or ()
        found = (path.rstrip("/").rpartition("/")[2] for path in paths)
        return sorted(name for name in found if drafts or not name.startswith("."))

    def write(self, name: str, data: bytes | IO[bytes]) -> None:
        """Create or replace a file. Not every storage replaces in one step, so what changes often gets new names."""
        self._do(name, lambda path: self._place(path, _from_the_start(data), True))

    def create(self, name: str, data: bytes) -> bool:
        """Create a whole file in one step, unless another with that name exists. Say whether it is ours now."""

        def place(path: str) -> bool:
            try:
                self._place(path, io.BytesIO(data), False)
            except OSError:
                # Backends name a lost race variously, and a request that succeeded unheard and was repeated
                # looks just like one. So the content decides.
                with suppress(FileNotFoundError):
                    return bool(self._fs.cat_file(path) == data)
                raise
            return True

        return self._do(name, place)

    def delete(self, name: str, *, tree: bool = False) -> None:
        self._if_there(name, lambda path: self._fs.rm(path, recursive=True) if tree else self._fs.rm_file(path))

    @contextmanager
    def probe(self) -> Iterator[str]:
        """Refuse storage without exclusive create. Meanwhile a file with the given name exists, for workers to see."""
        refusal = UsageError(
            f"{self.url} cannot create a file exclusively, which keeps a stale worker from damaging the crawl. "
            "Use a shared folder with hard links, HDFS, or an object store with conditional writes."
        )
        if not self._is_exclusive:
            raise refusal
        name = f".probe-{os.urandom(8).hex()}"
        self.write(name, b"")  # so that a fault of the storage as a whole is told as that
        self.delete(name)
        try:
            try:
                self.create(name, b"first")
            except StorageError as error:
                raise refusal from error
            if self.create(name, b"second") or self.read(name) != b"first":
                raise refusal
            yield name
        finally:
            self.delete(name)


def _from_the_start(data: bytes | IO[bytes]) -> IO[bytes]:
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    file.seek(0)
    return file
