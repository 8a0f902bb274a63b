"""Work in a process of its own, which outlives the server. All that is known about it is in two files."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from gossamer.store.database import storage_errors
from gossamer.store.folder import write_atomically
from gossamer.store.lock import FileLock

TOKEN_VARIABLE = "GOSSAMER_TOKEN"
_children: dict[Path, subprocess.Popen[bytes]] = {}  # a child needs a moment to take its lock
_launching = threading.Lock()


class Record(Struct):
    task: str = ""
    arguments: dict[str, Any] = {}
    launched_at: float = 0.0
    ended_at: float | None = None
    cpu_seconds: float = 0.0
    error: str | None = None
    progress: tuple[str, int, int] | None = None


class BackgroundJob:
    def __init__(self, stem: Path) -> None:
        self.stem = stem
        self.lock = FileLock(Path(f"{stem}.lock"))
        self._path = Path(f"{stem}.json")

    @property
    def record(self) -> Record:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=Record)
        except (FileNotFoundError, msgspec.DecodeError):
            return Record()

    def save(self, record: Record) -> None:
        write_atomically(self._path, msgspec.json.encode(record), durable=False)

    @property
    def is_active(self) -> bool:
        return self.stem in _children or self.lock.is_held()

    def launch(self, task: str, **arguments: Any) -> None:
        """Does nothing if the job is under way."""
        with _launching, storage_errors(self.stem.parent):
            if self.is_active:
                return
            self.save(Record(task, arguments, time.time()))
            with open(f"{self.stem}.log", "wb") as log:
                child = _children[self.stem] = spawn("gossamer.workspace.tasks", str(self.stem), errors=log)
        threading.Thread(target=self._reap, args=(child,), daemon=True).start()

    def abandon(self, launched_at: float) -> None:
        """End that run and forget it, if it is still under way and this server began it."""
        with _launching, storage_errors(self.stem.parent):
            if (child := _children.get(self.stem)) and self.record.launched_at == launched_at:
                child.kill()
                child.wait()
                self.save(Record())

    def _reap(self, child: subprocess.Popen[bytes]) -> None:
        child.wait()
        del _children[self.stem]


def spawn(module: str, *arguments: str, errors: Any) -> subprocess.Popen[bytes]:
    """Run one of gossamer's modules out of reach of the server's Ctrl-C, and without its token."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],  # -P: nothing is imported from the working directory
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        env={name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
