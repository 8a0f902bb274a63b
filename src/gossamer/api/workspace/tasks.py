"""The body of a job's process."""

import os
import sys
import time
from pathlib import Path
from typing import Any

import gossamer
from gossamer.api.workspace.jobs import Job, Record
from gossamer.engine.process import collect_garbage_rarely
from gossamer.errors import GossamerError

_PROGRESS_EVERY = 0.5


def main(job: Job) -> None:
    if not job.lock.acquire(patience=1):
        return
    record = job.record
    try:
        if record.task == "digest":
            _digest(job, record, **record.arguments)
        else:
            _crawl(**record.arguments)
    except KeyboardInterrupt:
        return  # as at a shutdown: the record stays open, like that of a job that was killed
    except Exception as error:
        record.error = str(error) if isinstance(error, GossamerError) else f"{type(error).__name__}: {error}"
        sys.excepthook(type(error), error, error.__traceback__)
    record.ended_at = time.time()
    job.save(record)


def _crawl(location: str, earlier: str | None = None, **run: Any) -> None:
    collect_garbage_rarely()
    if earlier:
        gossamer.open(earlier).recrawl(location, **run)
    else:
        gossamer.crawl((), location, **run)


def _digest(job: Job, record: Record, **arguments: Any) -> None:
    if hasattr(os, "nice"):
        os.nice(19)  # crawls come first
    from gossamer.api.workspace.digests import make

    due = 0.0

    def progress(name: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due, record.progress = time.monotonic() + _PROGRESS_EVERY, (name, done, total)
            job.save(record)

    make(progress=progress, **arguments)


if __name__ == "__main__":
    main(Job(Path(sys.argv[1])))
