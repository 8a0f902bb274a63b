"""Storage that every machine of a cluster can reach: any fsspec URL. Its faults become one error, here."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gossamer.errors import GossamerError, UsageError, require_extra
from gossamer.store.folder import sync_directory

_CHUNK = 1 << 23
_RENAME_NEVER_REPLACES = {"hdfs", "webhdfs"}


class StorageError(GossamerError):
    """The shared storage failed."""

    may_pass = True


class SharedStorage:
    """Files under one URL. Every call blocks, and may be made from any thread."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        require_extra("cluster", "A crawl in shared storage", "fsspec")
        from fsspec.core import url_to_fs

        url = os.fspath(location)
        self.url = url.rstrip("/") if "://" in url else os.path.abspath(url)
        try:
            self._fs, self._root = url_to_fs(self.url, use_listings_cache=False)
        except (ImportError, ValueError, OSError) as error:
            raise UsageError(f"Cannot open {self.url}: {error}") from error
        protocol = self._fs.protocol
        self._protocols = {protocol} if isinstance(protocol, str) else set(protocol)
        self._is_folder = "file" in self._protocols

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}".rstrip("/")

    @contextmanager
    def _faults(self, name: str) -> Iterator[None]:
        try:
            yield
        except GossamerError:
            raise
        except Exception as error:  # each backend has errors of its own
            raise StorageError(
                f"Cannot use {self.url}/{name}: {error or type(error).__name__}. "
                "Check that the storage exists, and its address and credentials on this machine."
            ) from error

    def read(self, name: str, start: int | None = None, end: int | None = None) -> bytes | None:
        with self._faults(name), suppress(FileNotFoundError):
            return bytes(self._fs.cat_file(self._path(name), start=start, end=end))
        return None

    def need(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        data = self.read(name, start, end)
        if data is None or (end is not None and len(data) < end - (start or 0)):
            raise GossamerError(f"{self.url}/{name} is missing or cut short. If this is a copy, copy the crawl again.")
        return data

    def names(self, folder: str = "") -> list[str]:
        with self._faults(folder), suppress(FileNotFoundError):
            found = (path.rstrip("/").rpartition("/")[2] for path in self._fs.ls(self._path(folder), detail=False))
            return sorted(name for name in found if not name.startswith("."))
        return []

    def write(self, name: str, data: bytes) -> None:
        """Create or replace a file."""
        with self._faults(name):
            if self._is_folder:
                self._draft(name, data).replace(self._path(name))
                sync_directory(Path(self._path(name)).parent)
            else:
                self._fs.pipe_file(self._path(name), data)

    def upload(self, name: str, source: Path, start: int, end: int) -> None:
        """Store part of a local file, without holding it in memory."""
        with self._faults(name), source.open("rb") as file:
            file.seek(start)
            if self._is_folder:
                Path(self._path(name)).parent.mkdir(parents=True, exist_ok=True)
            with self._fs.open(self._path(name), "wb") as target:
                for offset in range(start, end, _CHUNK):
                    target.write(file.read(min(_CHUNK, end - offset)))
                if self._is_folder:
                    target.flush()
                    os.fsync(target.fileno())

    def append_to(self, target: Path, name: str) -> None:
        with self._faults(name), self._fs.open(self._path(name), "rb") as source, target.open("ab") as file:
            shutil.copyfileobj(source, file, _CHUNK)

    def create(self, name: str, data: bytes) -> bool:
        """Create a whole file in one step, unless another with that name exists. Say whether it is ours now."""
        with self._faults(name):
            try:
                if self._is_folder:
                    self._link_into_place(name, data)
                elif self._protocols & _RENAME_NEVER_REPLACES:
                    self._rename_into_place(name, data)
                    return self.need(name) == data  # WebHDFS does not raise when it refuses
                else:
                    self._fs.pipe_file(self._path(name), data, mode="create")
            except OSError:
                # Backends name a lost race variously, and a request that succeeded unheard and was repeated
                # looks just like one. So the content decides.
                if (found := self.read(name)) is None:
                    raise
                return found == data
        return True

    def _link_into_place(self, name: str, data: bytes) -> None:
        draft = self._draft(name, data)
        try:
            os.link(draft, self._path(name))
        finally:
            draft.unlink()
        sync_directory(draft.parent)

    def _rename_into_place(self, name: str, data: bytes) -> None:
        draft = self._path(_draft_name(name))
        self._fs.pipe_file(draft, data)
        try:
            self._fs.mv(draft, self._path(name))
        finally:
            with suppress(FileNotFoundError):
                self._fs.rm(draft)

    def _draft(self, name: str, data: bytes) -> Path:
        draft = Path(self._path(_draft_name(name)))
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        return draft

    def delete(self, name: str, *, tree: bool = False) -> None:
        with self._faults(name), suppress(FileNotFoundError):
            if tree:
                self._fs.rm(self._path(name), recursive=True)
            else:
                self._fs.rm_file(self._path(name))

    @contextmanager
    def probe(self) -> Iterator[str]:
        """Refuse storage without exclusive create. Meanwhile a file with the given name exists, for workers to see."""
        refusal = UsageError(
            f"{self.url} cannot create a file exclusively, which keeps a stale worker from damaging the crawl. "
            "Use a shared folder with hard links, HDFS, or an object store with conditional writes."
        )
        if not (self._is_folder or self._protocols & _RENAME_NEVER_REPLACES or _creates_natively(self._fs)):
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


def _draft_name(name: str) -> str:
    folder, slash, _ = name.rpartition("/")
    return f"{folder}{slash}.draft-{os.urandom(8).hex()}"


def _creates_natively(filesystem: Any) -> bool:
    """fsspec's fallback looks first and writes second: that would pass the probe, and lose a race."""
    from fsspec import AbstractFileSystem

    return bool(filesystem.async_impl or type(filesystem).pipe_file is not AbstractFileSystem.pipe_file)
