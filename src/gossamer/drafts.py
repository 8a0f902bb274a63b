"""Hidden folders in which a result is made before it takes its place. Those of killed commands are cleared."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gossamer.lock import FileLock

_PREFIX = ".gossamer-draft-"
_LOCK = "lock"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A path that is free for a file or a folder, from which one rename leads into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    home, lock = _claim(folder)
    try:
        _clear_others(home)
        yield home / "draft"
    finally:
        lock.release()
        shutil.rmtree(home, ignore_errors=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder among the system's temporary files."""
    from tempfile import gettempdir

    with draft_in(Path(gettempdir())) as folder:
        folder.mkdir()
        yield folder


def _claim(folder: Path) -> tuple[Path, FileLock]:
    """Until its lock is held, another command may take a new draft for a dead one."""
    while True:
        home = folder / f"{_PREFIX}{os.urandom(6).hex()}"
        home.mkdir(0o700)
        lock = FileLock(home / _LOCK)
        try:
            if lock.acquire(patience=0) and (home / _LOCK).exists():
                return home, lock
        except sqlite3.Error as error:
            if home.exists():
                shutil.rmtree(home, ignore_errors=True)
                raise OSError(None, f"no file can be locked there ({error})") from error
        lock.release()


def _clear_others(home: Path) -> None:
    owner = home.stat().st_uid
    for other in home.parent.glob(f"{_PREFIX}*"):
        lock = FileLock(other / _LOCK)
        with suppress(OSError, sqlite3.Error):
            if other != home and not other.is_symlink() and other.stat().st_uid == owner and lock.acquire(patience=0):
                shutil.rmtree(other, ignore_errors=True)
        lock.release()
