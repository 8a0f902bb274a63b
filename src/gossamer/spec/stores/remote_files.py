"""Specs as JSON files under any fsspec URL: HDFS, S3, SFTP and the rest."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from gossamer.errors import GossamerError, UsageError, require_extra
from gossamer.remote.filesystems import open_filesystem, told
from gossamer.spec.model import CrawlSpec
from gossamer.spec.stores.base import key_of
from gossamer.spec.stores.claims import ClaimingStore
from gossamer.spec.stores.files import SPEC_FILE, stored_spec

_EXAMPLES = "webhdfs://namenode:9870/specs or s3://bucket/specs"


class FsspecStore(ClaimingStore):
    """A claim is a draft of the file, and renaming it publishes the spec."""

    def __init__(self, url: str | None, options: Mapping[str, Any]) -> None:
        if not url:
            raise UsageError(f"Set crawlspec.location to a URL such as {_EXAMPLES}.")
        require_extra("remote", "A spec store at a URL", "fsspec")
        super().__init__(re.sub(r"//[^/]*@", "//", url))
        try:
            self._files, self._root = open_filesystem(url, skip_instance_cache=True, **options)
        except Exception as error:
            raise UsageError(f"Cannot open the spec store {self.location}: {told(error)}") from error

    def find(self, id: str) -> CrawlSpec | None:
        with self._storage_errors(), suppress(FileNotFoundError):
            return self._read(f"{key_of(id)}.json")
        return None

    def scan(self) -> list[CrawlSpec]:
        with self._storage_errors():
            return [self._read(name) for name in self._names(self._root) if SPEC_FILE.fullmatch(name)]

    def _read(self, name: str) -> CrawlSpec:
        return stored_spec(self._files.cat_file(f"{self._root}/{name}"), self.location, name)

    def _names(self, folder: str) -> list[str]:
        try:
            return [path.rpartition("/")[2] for path in self._files.ls(folder, detail=False)]
        except FileNotFoundError:
            return []

    def _draft(self, key: str, writer: str) -> str:
        return f"{self._root}/drafts/{key}.{writer}"

    def _claim(self, key: str, writer: str, spec: CrawlSpec) -> None:
        with self._storage_errors():
            self._files.makedirs(f"{self._root}/drafts", exist_ok=True)
            self._files.pipe_file(self._draft(key, writer), spec.to_json().encode())

    def _claims(self, key: str) -> set[str]:
        with self._storage_errors():
            return {name.partition(".")[2] for name in self._names(f"{self._root}/drafts") if name.startswith(key)}

    def _publish(self, key: str, writer: str, spec: CrawlSpec) -> None:
        with self._storage_errors(), suppress(FileNotFoundError, FileExistsError):
            self._files.mv(self._draft(key, writer), f"{self._root}/{key}.json")

    def _withdraw(self, key: str, writer: str) -> None:
        with self._storage_errors(), suppress(FileNotFoundError):
            self._files.rm_file(self._draft(key, writer))

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except GossamerError:
            raise
        except Exception as error:  # each file system raises its own library's errors
            raise GossamerError(
                f"Cannot use the spec store {self.location}: {told(error)}. Check crawlspec.location and the login."
            ) from error
