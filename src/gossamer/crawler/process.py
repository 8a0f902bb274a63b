"""Running an event loop, and tuning a process that exists only to crawl."""

import asyncio
import sys
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar, cast

T = TypeVar("T")


def run_loop(work: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(work)
    import uvloop

    return uvloop.run(work)


def allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def busy_seconds() -> float:
    """CPU time used by this process, plus, where Linux tells, time spent waiting for a core."""
    try:
        with open("/proc/thread-self/schedstat", "rb", buffering=0) as statistics:
            waited = int(statistics.read().split()[1]) / 1e9
    except (OSError, ValueError, IndexError):
        waited = 0.0
    return time.process_time() + waited


def at_once(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends. It needs no event loop, and the caller's thread may be running one."""
    try:
        work.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    raise RuntimeError("this work must not wait")
