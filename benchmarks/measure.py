"""Runs a command and measures its whole process tree. Every benchmark prints through `table` and `check`."""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

MB = 1e6


class Sample(NamedTuple):
    seconds: float
    memory: float  # resident MB, summed over the tree
    largest: float  # of its largest process
    sockets: int


@dataclass
class Usage:
    wall: float = 0.0
    cpu: float = 0.0
    samples: list[Sample] = field(default_factory=list)

    def peak(self, what):
        return max((getattr(sample, what) for sample in self.samples), default=0)


def measure(command, *, sockets=False, env=None, cwd=None, exit_codes=(0,)):
    """User and system time come from the kernel at exit; memory is sampled ten times a second."""
    usage, cpu_by_process, done = Usage(), {}, threading.Event()

    def watch(root):
        while not done.wait(0.1):
            with suppress(psutil.Error, OSError):
                tree = [root, *root.children(recursive=True)]
                sizes = [process.memory_info().rss / MB for process in tree]
                cpu_by_process.update({process.pid: sum(process.cpu_times()[:2]) for process in tree})
                count = sum(map(_open_sockets, tree)) if sockets else 0
                usage.samples.append(Sample(time.monotonic() - started, sum(sizes), max(sizes), count))

    # A proxy from the environment must not stand between a crawler and the loopback sites.
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        child = subprocess.Popen(command, stdout=output, stderr=output, env=environment | (env or {}), cwd=cwd)
        watcher = threading.Thread(target=watch, args=(psutil.Process(child.pid),), daemon=True)
        watcher.start()
        _, status, resources = os.wait4(child.pid, 0)
        usage.wall = time.monotonic() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        done.set()
        watcher.join()
        # The kernel's total leaves out any descendant that its parent did not wait for.
        usage.cpu = max(resources.ru_utime + resources.ru_stime, sum(cpu_by_process.values()))
        if child.returncode not in exit_codes:
            output.seek(0)
            tail = output.read()[-3000:].decode(errors="replace")
            sys.exit(f"{shlex.join(map(str, command))} ended with code {child.returncode}:\n{tail}")
    return usage


def _open_sockets(process):
    count = 0
    for entry in os.scandir(f"/proc/{process.pid}/fd"):
        with suppress(OSError):
            count += os.readlink(entry.path).startswith("socket:")
    return count


def table(rows):
    """Print dicts as a Markdown table."""
    cells = [list(rows[0]), *([_text(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * (width - 1) + ":" for width in widths])
    for line in cells:
        print("|", " | ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)), "|")
    print(flush=True)


def _text(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
    return f"{value:,}" if type(value) is int else str(value)


def check(claims):
    """Print whether each claim held, and exit with 1 if any did not."""
    for claim, held in claims.items():
        print("met:   " if held else "MISSED:", claim)
    sys.exit(not all(claims.values()))
