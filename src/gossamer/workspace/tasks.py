"""The body of a job's process."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import gossamer
from gossamer.crawler.memory import tune_memory
from gossamer.errors import GossamerError, UsageError
from gossamer.workspace.jobs import BackgroundJob, Record

_PROGRESS_EVERY = 0.5
_NICENESS = 19


def main(job: BackgroundJob) -> None:
    if not job.lock.acquire(patience=1):
        return
    record = job.record
    try:
        if record.task == "report":
            _report(job, record, **record.arguments)
        elif record.task == "download":
            from gossamer.workspace.downloads import make

            make(**record.arguments)
        elif record.task == "page":
            from gossamer.workspace import live_pages

            live_pages.make(**record.arguments)
        else:
            _crawl(**record.arguments, **json.loads(sys.stdin.buffer.read() or b"{}"))
    except KeyboardInterrupt:
        return  # as at a shutdown: the record stays open, like that of a job that was killed
    except Exception as error:
        record.error = str(error) if isinstance(error, GossamerError) else f"{type(error).__name__}: {error}"
        record.refused = isinstance(error, UsageError)
        sys.excepthook(type(error), error, error.__traceback__)
    record.ended_at, record.cpu_seconds = time.time(), sum(os.times()[:4])
    job.save(record)


def _crawl(location: str, earlier: str | None = None, refresh: bool = False, **run: Any) -> None:
    tune_memory()
    os.environ.update(run.pop("tokens", {}))
    if earlier:
        gossamer.open(earlier).recrawl(location, **run)
    elif refresh:
        gossamer.open(location).refresh(**run)
    else:
        gossamer.crawl((), location, **run)


def _report(job: BackgroundJob, record: Record, beside_a_crawl: bool, **arguments: Any) -> None:
    if beside_a_crawl:
        _give_way()
    from gossamer.workspace.cached_reports import make

    due = 0.0

    def progress(name: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due, record.progress = time.monotonic() + _PROGRESS_EVERY, (name, done, total)
            job.save(record)

    make(progress=progress, beside_a_crawl=beside_a_crawl, **arguments)


def _give_way() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(OSError):  # Linux may share the processor between sessions first, and a job has its own
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


if __name__ == "__main__":
    main(BackgroundJob(Path(sys.argv[1])))
