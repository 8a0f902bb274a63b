"""Work in a process of its own, which outlives the server. All that is known about it is in two files."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from gossamer.errors import GossamerError
from gossamer.lock import FileLock
from gossamer.store.database import storage_errors
from gossamer.store.folder import write_atomically
from gossamer.workspace.errors import Conflict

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
    refused: bool = False  # the error is in what was asked
    progress: tuple[str, int, int] | None = None

    def check(self) -> None:
        """Raise what the job that has ended failed with."""
        if self.error or self.ended_at is None:
            raise (Conflict if self.refused else GossamerError)(self.error or f"The {self.task}'s process was killed.")


def launched(task: str) -> int:
    """How many jobs of this kind this server has under way."""
    return sum(BackgroundJob(stem).record.task == task for stem in list(_children))


@contextmanager
def no_jobs_in(folder: Path) -> Iterator[None]:
    """For moving their crawl. This server's analyses of it are ended, and begun again when they are next wanted."""
    with _launching:
        for stem, child in list(_children.items()):
            if folder in stem.parents and (job := BackgroundJob(stem)).record.task == "report":
                child.kill()
                child.wait()
                job.save(Record())
        if any(FileLock(path).is_held() for path in folder.rglob("*.lock")):
            raise Conflict("This crawl is still being worked on. Try again in a moment.")
        yield


def wait_until(reached: Callable[[], object], patience: float) -> bool:
    deadline = time.monotonic() + patience
    while not (done := reached()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(done)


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

    def launch(self, task: str, *, secrets: Mapping[str, Any] | None = None, **arguments: Any) -> None:
        """Does nothing if the job is under way. `secrets` are further arguments, which go by a pipe and to no file."""
        with _launching, storage_errors(self.stem.parent):
            if self.is_active:
                return
            child = _children[self.stem] = self._start(task, arguments, piped=bool(secrets))
        if child.stdin:
            with suppress(BrokenPipeError), child.stdin as pipe:
                pipe.write(msgspec.json.encode(secrets))
        threading.Thread(target=self._reap, args=(child,), daemon=True).start()

    def run(self, task: str, **arguments: Any) -> Record:
        """Wait for it to end."""
        self._start(task, arguments).wait()
        return self.record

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

    def _start(self, task: str, arguments: dict[str, Any], *, piped: bool = False) -> subprocess.Popen[bytes]:
        """Out of reach of the server's Ctrl-C, and without its token."""
        self.save(Record(task, arguments, time.time()))
        with open(f"{self.stem}.log", "wb") as log:
            return subprocess.Popen(
                # -P: nothing is imported from the working directory
                [sys.executable, "-P", "-m", "gossamer.workspace.tasks", str(self.stem)],
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env={name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
