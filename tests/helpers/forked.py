"""Runs a command in a fork of a process that has imported gossamer, since start-up would be most of its cost."""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

_LOADED = """
cli.main cli.crawl cli.reports cli.audit cli.export cli.inspect cli.spec cli.verify crawler.shard.loop
reports.audit.audit reports.catalogue.corpus reports.catalogue.report reports.changes.diff reports.graph.graph
"""
_CONTEXT = multiprocessing.get_context("forkserver") if sys.platform == "linux" else None
if _CONTEXT:
    _CONTEXT.set_forkserver_preload([f"gossamer.{name}" for name in _LOADED.split()] + ["loky", "scipy.sparse"])


def _settled_at_start(environment):
    """What a fork cannot take on: the interpreter's and loader's variables, and this thread's network namespace."""
    prefixes = ("PYTHON", "LC_", "LANG", "TZ", "TMP", "LD_")
    network = _CONTEXT and os.readlink("/proc/thread-self/ns/net")
    return network, {name: value for name, value in environment.items() if name.startswith(prefixes)}


_AT_START = _settled_at_start(os.environ)


def can_fork(popen, environment=os.environ):
    return _CONTEXT and popen.keys() <= {"cwd", "input"} and _settled_at_start(environment) == _AT_START


def run_forked(arguments, cwd=".", input=""):
    with tempfile.TemporaryDirectory() as name:
        streams = [Path(name, each) for each in ("in", "out", "err")]
        for stream, text in zip(streams, (input, "", ""), strict=True):
            stream.write_text(text, "utf-8")
        process = _CONTEXT.Process(target=_main, args=(arguments, os.path.abspath(cwd), dict(os.environ), streams))
        process.start()
        process.join()
        return subprocess.CompletedProcess(
            arguments, process.exitcode, *(each.read_text("utf-8") for each in streams[1:])
        )


def _main(arguments, cwd, environment, streams):
    from gossamer.cli.main import run

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_WRONLY if number else os.O_RDONLY), number)
    sys.stdin = open(0, encoding="utf-8")  # noqa: SIM115
    code = run(arguments)
    threading._shutdown()  # as an interpreter ends, and a fork does not
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)
