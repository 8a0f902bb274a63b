"""Replacing and deleting files that others may be reading.

Windows refuses both while any program has the file open, a virus scanner included, and refuses to open a file that is
being replaced. Most readers let go within moments, so a refusal is waited out.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 3.0


def patiently(action: Callable[[], T], patience: float = PATIENCE) -> T:
    deadline, pause = time.monotonic() + patience, 0.002
    while True:
        try:
            return action()
        except PermissionError as error:
            if time.monotonic() >= deadline:
                cause = f"{error.strerror or error}, perhaps because another program has the file open"
                raise PermissionError(error.errno, cause, error.filename2 or error.filename) from error
        time.sleep(pause)
        pause = min(2 * pause, 0.1)


def move(source: Path, target: Path, patience: float = PATIENCE) -> None:
    """Give a file or folder another name, in place of any file that has it."""
    patiently(lambda: os.replace(source, target), patience)


def remove(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))
