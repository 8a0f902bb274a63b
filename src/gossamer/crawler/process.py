"""Running an event loop, and tuning a process that exists only to crawl."""

import asyncio
import gc
import sys
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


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


def tune_memory() -> None:
    # The crawl makes few cycles, and scanning its caches for them would take a tenth of its time.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            # Otherwise glibc returns each page's tree to the kernel, and faults the memory in again for the next.
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_TRIM_THRESHOLD, 32 << 20)
            mallopt(_M_MMAP_THRESHOLD, 8 << 20)
