"""Running the command, waiting, and finding what tests need from outside the project."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from forked import can_fork, run_forked

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


GOSSAMER = [sys.executable, "-m", "gossamer"]


def run(*arguments, code=0, **popen):
    """Run `gossamer ARGUMENTS` in a process of its own, and check its exit code."""
    if can_fork(popen):
        done = run_forked([*map(str, arguments)], **popen)
    else:
        done = subprocess.run([*GOSSAMER, *map(str, arguments)], capture_output=True, encoding="utf-8", **popen)
    assert done.returncode == code, done.stderr
    return done


def python(code, *arguments):
    """What a program prints, in a process of its own that can import the writers of the manual."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT / "tests/release").stdout


def rows(*arguments):
    """The rows of a listing command."""
    return [json.loads(line) for line in run(*arguments, "--format", "jsonl").stdout.split("\n") if line]


def eventually(condition, seconds=60):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def private_settings(folder):
    """Variables that keep a command away from the user's own configuration and spec store."""
    return {f"XDG_{kind}_HOME": str(Path(folder) / f".{kind.lower()}") for kind in ("CONFIG", "DATA", "CACHE")}


def missing(what):
    """Skip for want of a server or program, except in CI, which installs them all."""
    if os.environ.get("GOSSAMER_TEST_EVERYTHING"):
        pytest.fail(what)
    pytest.skip(what)


def shared(path):
    """A file of public test data, read in place."""
    if not (SHARED / path).exists():
        pytest.skip(f"the public test data ({path}) is not beside this checkout")
    return SHARED / path
