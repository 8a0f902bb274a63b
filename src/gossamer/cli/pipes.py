"""A reader that leaves early, as `head` does, is no error and changes no exit code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def whether_read_or_not() -> Iterator[None]:
    with suppress(BrokenPipeError):
        yield
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except BrokenPipeError:  # and the interpreter would complain when it flushes on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
