"""A client, a scheduler, a storage, the sites and three workers, each on a host of its own."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from glob import glob
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from cluster_servers import Cluster, s3_environment, s3_server
from real_hdfs import Hdfs
from separate_hosts import Network
from support import GOSSAMER

WORKERS = ("worker-1", "worker-2", "worker-3")
_S3_PORT = 9000
# In a process of its own, since a storage's client keeps threads and sockets on the host where it was first used.
_OUTCOME = """
import json, sys, gossamer, cluster_checks
crawl = gossamer.open(sys.argv[1])
pages = sorted(page["url"] for page in crawl.pages())
copies = cluster_checks.archived(sys.argv[1])
found = {"pages": pages, "edges": sorted(crawl.graph()), "copies": sorted({copies[url] for url in pages})}
print(json.dumps({**found, "complete": crawl.status().complete}))
"""


def wrong_clock(seconds):
    """The variables that set a process's clock so far ahead; None without libfaketime."""
    libraries = glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    settings = {"FAKETIME": f"{seconds:+d}", "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}
    return {"LD_PRELOAD": libraries[0], **settings} if libraries else None


class Sites(ThreadingHTTPServer):
    """site0.test and on, whose pages link to the next two and to another site."""

    def __init__(self, address, hosts, pages):
        super().__init__((address, 80), _Page, bind_and_activate=False)
        self.socket.bind(self.server_address)  # its own way would look up the address's name
        self.socket.listen(128)
        self.hosts, self.pages, self.requests = hosts, pages, []
        self.seeds = [f"http://site{host}.test/0" for host in range(hosts)]
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """Connections are cut on purpose."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Page(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", 65536

    def do_GET(self):
        sites, name = self.server, self.headers["host"]
        sites.requests.append(SimpleNamespace(time=time.monotonic(), headers={"host": name}, target=self.path))
        body = ""
        if self.path != "/robots.txt":
            page, other = int(self.path[1:]), (int(name[4:-5]) + 1) % sites.hosts
            links = [f"/{min(page + step, sites.pages - 1)}" for step in (1, 2)] + [f"//site{other}.test/{page // 2}"]
            body = f"<title>Page {page} of {name}</title>" + "".join(f'<a href="{link}">on</a>' for link in links)
        self.send_response_only(200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body.encode())


class SpreadCluster(ExitStack):
    """`storage` is hdfs or s3. The faults are meant for `victim`, the first worker."""

    def __init__(self, folder, storage, hosts, pages, env):
        super().__init__()
        self._folder, self._storage, self._size = Path(folder), storage, (hosts, pages)
        self.network, self.victim = Network(["client", "scheduler", "storage", "sites", *WORKERS]), WORKERS[0]
        self._env = env | s3_environment(_S3_PORT, self.network.address["storage"])
        self._env["XDG_CACHE_HOME"] = str(self._folder / "cache")
        self._serving = ExitStack()

    def start(self):
        self.enter_context(self.network)
        with self.network.on("sites") as address:
            self.sites = self.enter_context(Sites(address, *self._size))
        self._hdfs = self._storage == "hdfs" and Hdfs(self._folder / "hdfs", self.network.address["storage"])
        self.root = self._hdfs.url if self._hdfs else "s3://crawls"
        self.push(self._serving)
        self._start_storage()

    def _start_storage(self):
        with self.network.on("storage") as address:
            self._serving.enter_context(self._hdfs or s3_server(self._folder, _S3_PORT, address))

    def restart_storage(self, after):
        self._serving.close()
        time.sleep(after)
        self._start_storage()

    @contextmanager
    def dask(self, name, victims_env=None):
        """The scheduler and the workers."""
        with self.network.on("scheduler") as address, Cluster(self._folder / name, 0, self._env, address) as cluster:
            for worker in WORKERS:
                with self.network.on(worker) as address:
                    cluster.start_worker(victims_env if worker == self.victim else None, address)
            cluster.await_workers()
            yield cluster

    def _on_client(self, *command, **options):
        env = os.environ | self._env | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with self.network.on("client"):
            return subprocess.Popen(list(map(str, command)), env=env, encoding="utf-8", **options)

    @contextmanager
    def crawling(self, place, *options):
        self.sites.requests.clear()
        way = ("--resolve", f"*.test:{self.network.address['sites']}", "--allow-private")
        command = [*GOSSAMER, "crawl", *self.sites.seeds, *way, "-o", place, *options]
        with self._on_client(*command, stderr=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.kill()

    def outcome(self, place):
        return json.loads(
            self._on_client(sys.executable, "-c", _OUTCOME, place, stdout=subprocess.PIPE).communicate()[0]
        )

    def outcome_of_one_process(self):
        with self.crawling(place := self._folder / "alone", "--workers", 1, "--delay", 0) as process:
            process.communicate()
        return self.outcome(place)
