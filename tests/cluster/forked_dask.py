"""Starts Dask and a cluster's commands in forks of a process that has imported them: a second of CPU less for each."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from unittest.mock import patch

from forked import can_fork

_LOADED = """
pytest dask.cli distributed.cli.dask_scheduler distributed.cli.dask_worker pandas s3fs gossamer.remote.webhdfs
gossamer.cli.main gossamer.cli.crawl gossamer.cluster.runner gossamer.cluster.executor
"""
_SERVER = forkserver.ForkServer()  # of its own, so that no other test's command finds Dask imported
_SERVER.set_forkserver_preload(_LOADED.split())


def start(module, arguments, env, log=None):
    """Like the Popen of `python -m MODULE`. Its messages go to the open file `log`, or else to `stderr`."""
    arguments = list(map(str, arguments))
    if "PYTEST_VERSION" in env and can_fork({}, env):  # a fork would run a benchmark's script again
        return _Fork(module, arguments, env, log)
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.Popen(command, stdout=log, stderr=log or subprocess.PIPE, env=env, encoding="utf-8")


class _Fork:
    def __init__(self, module, arguments, env, log):
        self.args = [module, *arguments]
        reading, writing = (None, os.dup(log.fileno())) if log else os.pipe()
        self.stderr = None if log else open(reading, encoding="utf-8")  # noqa: SIM115
        ours = patch.object(forkserver, "connect_to_new_process", _SERVER.connect_to_new_process)
        with ours, Connection(writing) as said:
            context = multiprocessing.get_context("forkserver")
            self._process = context.Process(target=_main, args=(self.args, dict(env), said))
            self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stderr.close()
        self.wait()


def _main(command, env, said):
    import dask.config
    import fsspec.config

    for number in (1, 2):
        os.dup2(said.fileno(), number)
    sys.stdout = sys.stderr = open(2, "w", buffering=1, encoding="utf-8", closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(env)
    dask.config.refresh()
    fsspec.config.conf.clear()
    fsspec.config.set_conf_env(fsspec.config.conf)
    sys.argv[:] = command
    runpy.run_module(command[0], run_name="__main__")
