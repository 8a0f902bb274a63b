"""`--cluster local`: a scheduler in this process, and workers that end with it.

Whoever reaches a scheduler can run code, so even on loopback it speaks only TLS, with a key made for this run.
"""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dask.config
import psutil
from distributed import Client, LocalCluster, Security

from gossamer.crawler.run.bottleneck import usable_cores
from gossamer.drafts import scratch_folder
from gossamer.errors import GossamerError, require_extra

LOCAL = "local"
_STARTS_WITHIN = 120.0
_ANY_PORT = "127.0.0.1:0"


@contextmanager
def local_cluster(workers: int | None) -> Iterator[Client]:
    require_extra("cluster", "--cluster local", "cryptography")
    security, count = Security.temporary(), workers or usable_cores()
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        stack.enter_context(
            dask.config.set({"temporary-directory": str(scratch), "distributed.scheduler.http.routes": []})
        )
        cluster = LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            security=security,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": _ANY_PORT},
            silence_logs=logging.CRITICAL,
        )
        stack.enter_context(cluster)
        client = stack.enter_context(Client(cluster, set_as_default=False, name="gossamer"))
        nannies = stack.enter_context(_nannies(cluster.scheduler_address, count, security, scratch))
        deadline = time.monotonic() + _STARTS_WITHIN
        while len(client.nthreads()) < count:
            if nannies.poll() is not None or time.monotonic() > deadline:
                said = (scratch / "workers.log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
                raise GossamerError(f"The workers of --cluster local did not start. They last said: {said}")
            time.sleep(0.1)
        yield client


@contextmanager
def _nannies(address: str, count: int, security: Security, scratch: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """A fresh interpreter, in which Dask starts the workers and replaces those that die."""
    (key := scratch / "key.pem").write_text(security.tls_worker_key + security.tls_worker_cert)
    settings = {f"COMM__TLS__{name}": str(key) for name in ("CA_FILE", "WORKER__CERT", "CLIENT__CERT")}
    settings |= {"COMM__REQUIRE_ENCRYPTION": "True", "WORKER__HTTP__ROUTES": "[]", "WORKER__DAEMON": "False"}
    settings |= {"WORKER__PROFILE__ENABLED": "False"}
    env = os.environ | {f"DASK_DISTRIBUTED__{name}": value for name, value in settings.items()}
    env |= {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "DASK_TEMPORARY_DIRECTORY": str(scratch)}
    command = [sys.executable, "-P", "-m", "dask", "worker", address, "--nworkers", str(count), "--nthreads", "1"]
    command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", _ANY_PORT, "--death-timeout", "60"]
    # Apart from the terminal, since Ctrl-C is for the coordinator, which then has the workers publish what they hold.
    apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    with (scratch / "workers.log").open("wb") as log:
        nannies = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=env,
            start_new_session=True,
            creationflags=apart,
        )
    try:
        yield nannies
    finally:
        with suppress(psutil.Error):
            for process in [parent := psutil.Process(nannies.pid), *parent.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()
        nannies.wait()
