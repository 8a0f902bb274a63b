"""The default store: a local folder with one JSON file for each spec."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from gossamer.drafts import draft_in
from gossamer.errors import GossamerError, UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec
from gossamer.spec.stores.base import SpecStore, key_of
from gossamer.spec.stores.choice import check_options

SPEC_FILE = re.compile(r"[0-9a-f]{32}\.json")


def open_folder(location: str | None, options: Mapping[str, Any]) -> SpecStore:
    check_options(options)
    if location and "://" in location:
        raise UsageError('crawlspec.location is a URL. Set crawlspec.class to "fsspec" or "triplestore" to use one.')
    return FileStore(location or user_data_path("gossamer") / "specs")


def stored_spec(data: bytes, folder: str, name: str) -> CrawlSpec:
    """The spec in one of a store's files."""
    try:
        spec = CrawlSpec.from_json(data)
    except InvalidSpec as error:
        raise GossamerError(f"{name} in {folder} is damaged, or was not read whole: {error}") from error
    if name != f"{key_of(spec.id)}.json":
        raise GossamerError(f"{name} in {folder} was edited by hand. Restore it, and use `gossamer spec put`.")
    return spec


class FileStore(SpecStore):
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder).expanduser().absolute()
        super().__init__(str(self._folder))

    def create(self, spec: CrawlSpec) -> bool:
        path = self._folder / f"{key_of(spec.id)}.json"
        with self._disk_errors(), draft_in(self._folder) as draft:
            with draft.open("wb") as file:
                file.write(spec.to_json().encode())
                file.flush()
                os.fsync(file.fileno())
            try:
                # Both fail if the name is taken, where a POSIX rename would replace the file.
                (os.rename if os.name == "nt" else os.link)(draft, path)
            except FileExistsError:
                return False
        return True

    def find(self, id: str) -> CrawlSpec | None:
        path = self._folder / f"{key_of(id)}.json"
        with self._disk_errors():
            return self._read(path) if path.exists() else None

    def scan(self) -> list[CrawlSpec]:
        with self._disk_errors():
            paths = self._folder.iterdir() if self._folder.exists() else ()
            return [self._read(path) for path in paths if SPEC_FILE.fullmatch(path.name)]

    def _read(self, path: Path) -> CrawlSpec:
        return stored_spec(path.read_bytes(), self.location, path.name)

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GossamerError(
                f"Cannot use the spec store {self.location}: {error.strerror}. Set crawlspec.location to a writable "
                'folder. On a disk without hard links, set crawlspec.class to "fsspec".'
            ) from error
