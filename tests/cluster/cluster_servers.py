"""A real Dask cluster and a real S3 server, as processes on loopback. The benchmark uses them too."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from distributed import Client

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
DASK = (sys.executable, "-m", "dask")
KEY, SECRET = "gossamer-test", "gossamer-test-secret"


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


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

    def __init__(self, folder, workers=2, env=None, options=()):
        self.folder, self.workers, self.scratch = Path(folder), {}, {}
        self._count, self._options = workers, options
        self._env = os.environ | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"} | (env or {})
        self._processes = []

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        announcement = self.folder / "scheduler.json"
        try:
            self.scheduler = self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", announcement)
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
            command = [*DASK, *map(str, arguments), *LOOPBACK, *self._options]
            self._processes.append(subprocess.Popen(command, stdout=log, stderr=log, env=self._env | (env or {})))
        return self._processes[-1]

    def add_workers(self, count, env=None):
        """Returns their addresses."""
        started = {}
        for _ in range(count):
            name = f"worker-{len(self._processes)}"
            options = ("--name", name, "--nthreads", 1, "--no-nanny", "--local-directory", self.folder / name)
            started[name] = self._start(name, "worker", self.address, *options, env=env)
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


def find_weed():
    return os.environ.get("GOSSAMER_WEED") or shutil.which("weed")


def s3_environment(port):
    """Everything is named, so that the client looks nowhere else for an endpoint or a key."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "FSSPEC_S3_ENDPOINT_URL": f"http://127.0.0.1:{port}",
    }


@contextmanager
def s3_server(folder, port):
    """SeaweedFS, with a bucket called crawls."""
    import s3fs

    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
    options = dict(zip([*names, "s3.port.grpc"], free_ports(7), strict=True)) | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "s3": "true",
        "s3.port": port,
        "s3.port.iceberg": 0,
        "s3.config": folder / "s3.json",
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # which elects its one master at once
        "master.volumeSizeLimitMB": 256,
        "volume.max": 100,
    }
    with (log := folder / "weed.log").open("wb") as file:
        command = [find_weed(), "server", *(f"-{name}={value}" for name, value in options.items())]
        server = subprocess.Popen(command, stdout=file, stderr=file, cwd=folder)
    try:
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, server, log)
        store = s3fs.S3FileSystem(
            key=KEY,
            secret=SECRET,
            endpoint_url=f"http://127.0.0.1:{port}",
            client_kwargs={"region_name": "us-east-1"},
            use_listings_cache=False,
        )
        wait_for(lambda: store.exists("crawls") or store.mkdir("crawls"), server, log)
        wait_for(lambda: store.pipe_file("crawls/ready", b"yes"), server, log)
        yield store
    finally:
        end(server)
        for number in (port, *(value for name, value in options.items() if ".port" in name)):
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{number}.sock"):
                leftover.unlink(missing_ok=True)
