"""Campaigns in a process of their own, which a test can watch and kill."""

import subprocess
from contextlib import contextmanager

from support import GOSSAMER

import gossamer
from gossamer.errors import UsageError


@contextmanager
def running(*arguments):
    """The command runs until the block ends, and is then killed."""
    with subprocess.Popen([*GOSSAMER, *map(str, arguments), "--workers", "1"]) as process:
        try:
            yield process
        finally:
            process.kill()


def listed(folder, listing):
    try:
        return list(getattr(gossamer.open(folder), listing)())
    except UsageError:
        return []  # the folder is not made yet
