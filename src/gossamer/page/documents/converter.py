"""Converts documents in a process of their own, within limits of time and memory."""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress

from gossamer.errors import GossamerError
from gossamer.page.documents.kinds import Source
from gossamer.page.documents.markup import READY, Converted
from gossamer.reasons import Why, load

MAX_SECONDS = 60.0


class Converter:
    """One document at a time. Its process starts when it is first needed, and again after a document has ended it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._end: Callable[[], object] = lambda: None
        self._lock = threading.Lock()
        self._is_closed = False

    def convert(self, source: Source) -> Converted:
        with self._lock:
            started = time.monotonic()
            try:
                return self._ask(source)
            except BaseException as error:  # after an interruption, its answer would be taken for the next one's
                self._end()
                if isinstance(error, GossamerError) or not isinstance(error, OSError | ValueError):
                    raise
        is_late = time.monotonic() - started >= MAX_SECONDS
        cause = f"it takes over {MAX_SECONDS:g} s" if is_late else "it crashed the reader, or used up its memory"
        return Converted(b"", Why.DOCUMENT_TOO_COSTLY(cause))

    def _ask(self, source: Source) -> Converted:
        if self._process is None or self._process.poll() is not None:
            self._end()
            self._process = self._start()
        if self._is_closed:  # perhaps while it was starting
            raise GossamerError("The reader of documents is closed.")
        assert self._process.stdin and self._process.stdout
        pickle.dump((MAX_SECONDS, *source), self._process.stdin)
        self._process.stdin.flush()
        # The answer is not pickled, since the process that writes it has run a parser on a stranger's bytes.
        size, fault = self._process.stdout.readline().rstrip(b"\n").split(b" ", 1)
        if len(html := self._process.stdout.read(int(size))) < int(size):
            raise ValueError("the answer was cut short")
        return Converted(html, load(fault.decode()) if fault else None)

    def _start(self) -> "subprocess.Popen[bytes]":
        """A failure to start is no document's fault, and must not be recorded as one."""
        command = [sys.executable, "-P", "-m", "gossamer.page.documents.worker"]
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,  # Ctrl-C is for its parent to answer
            )
        except OSError as error:
            raise GossamerError(f"The reader of documents could not be started: {error}.") from error
        self._end = weakref.finalize(self, _end, process)
        if not process.stdout or READY not in process.stdout:
            raise GossamerError(f"The reader of documents did not start. To see why, run: {' '.join(command)}")
        return process

    def close(self) -> None:
        """From any thread. A conversion that is under way ends at once."""
        self._is_closed = True
        if self._process:
            self._process.kill()
        with self._lock:
            self._end()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
