"""A real Dask cluster and a real S3 server, as processes, by default on loopback. The benchmark uses them too."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from distributed import Client
from forked_dask import start

LOOPBACK = "127.0.0.1"
NO_DASHBOARD = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SETTINGS = {  # Dask's watch over itself is most of what an idle process costs
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "5s",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "5s",
}
KEY, SECRET = "gossamer-test", "gossamer-test-secret"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(attempt, process, log, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(OSError, ValueError):
            if result := attempt():
                return result
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"{process.args} did not start:\n{log.read_text()[-3000:]}")
        time.sleep(0.1)


def end(process):
    process.kill()
    process.wait()


class Cluster:
    """Each worker is one process with one thread and a scratch folder of its own."""

    def __init__(self, folder, workers=2, env=None, host=LOOPBACK):
        self.folder, self.workers, self.scratch = Path(folder), {}, {}
        self._count, self._host, self._starting = workers, host, {}
        self._env = os.environ | SETTINGS | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | (env or {})
        self._processes = []

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        announcement = self.folder / "scheduler.json"
        try:
            self.scheduler = self._start(
                "scheduler", "scheduler", "--host", self._host, "--port", 0, "--scheduler-file", announcement
            )
            self.address = wait_for(
                lambda: json.loads(announcement.read_text())["address"], self.scheduler, self.folder / "scheduler.log"
            )
            self.add_workers(self._count)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            end(process)

    def _start(self, name, *arguments, env=None):
        with (self.folder / f"{name}.log").open("wb") as log:
            self._processes.append(start("dask", [*arguments, *NO_DASHBOARD], self._env | (env or {}), log))
        return self._processes[-1]

    def add_workers(self, count, env=None):
        """Returns their addresses."""
        for _ in range(count):
            self.start_worker(env)
        return self.await_workers()

    def start_worker(self, env=None, host=LOOPBACK):
        name = f"worker-{len(self._processes)}"
        options = ["--name", name, "--host", host, "--local-directory", self.folder / name]
        options += ["--nthreads", 1, "--no-nanny"]
        self._starting[name] = self._start(name, "worker", self.address, *options, env=env)

    def await_workers(self):
        started, self._starting = self._starting, {}
        joined = {}
        with Client(self.address, set_as_default=False) as client:
            for name, process in started.items():

                def address(name=name):
                    known = client.scheduler_info(n_workers=-1)["workers"].items()
                    return next((address for address, worker in known if worker["name"] == name), None)

                joined[found := wait_for(address, process, self.folder / f"{name}.log")] = process
                self.scratch[found] = self.folder / name
        self.workers |= joined
        return list(joined)

    def destroy(self, worker):
        end(self.workers.pop(worker))
        shutil.rmtree(self.scratch[worker])

    @contextmanager
    def frozen(self, worker):
        self.workers[worker].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.workers[worker].send_signal(signal.SIGCONT)


def find_minio():
    return os.environ.get("GOSSAMER_MINIO") or shutil.which("minio")


def s3_environment(port, host=LOOPBACK):
    """Everything is named, so that the client looks nowhere else for an endpoint or a key."""
    return {
        "AWS_ENDPOINT_URL": f"http://{host}:{port}",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "FSSPEC_S3_ENDPOINT_URL": f"http://{host}:{port}",
    }


@contextmanager
def s3_server(folder, port, host=LOOPBACK):
    """MinIO, with a bucket called crawls."""
    settings = {"ROOT_USER": KEY, "ROOT_PASSWORD": SECRET, "UPDATE": "off", "BROWSER": "off", "CALLHOME_ENABLE": "off"}
    env = os.environ | {f"MINIO_{name}": value for name, value in settings.items()}
    command = [find_minio(), "server", "--address", f"{host}:{port}", "--certs-dir", "certs", "data"]
    (folder / "data/crawls").mkdir(parents=True, exist_ok=True)
    with (log := folder / "minio.log").open("wb") as file:
        server = subprocess.Popen(command, stdout=file, stderr=file, cwd=folder, env=env)

    def is_ready():
        with closing(HTTPConnection(host, port)) as connection:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200

    try:
        wait_for(is_ready, server, log)
        yield
    finally:
        end(server)
