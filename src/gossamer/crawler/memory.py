"""Tuning the memory of a process that exists only to read pages."""

import gc
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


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
