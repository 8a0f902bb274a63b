"""A real HDFS, of one name node and one data node. `.ci/install-hdfs` installs it. The benchmarks use it too."""

import getpass
import os
import socket
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

_SERVER = "org.apache.hadoop.hdfs.server"
_JAVA = ("-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xverify:none", "-Djava.net.preferIPv4Stack=true")
_LOGGING = """log4j.rootLogger=INFO,c
log4j.appender.c=org.apache.log4j.ConsoleAppender
log4j.appender.c.layout=org.apache.log4j.SimpleLayout
log4j.logger.org.apache.hadoop.hdfs.server.datanode=WARN
"""


@contextmanager
def locked(path, *, shared=False):
    import fcntl

    with open(path, "a") as file:
        fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield


def find_hdfs():
    """Its folder, once an installation that is under way has ended."""
    if not Path(home := os.environ.get("GOSSAMER_HDFS") or os.devnull).is_dir():
        return None
    with locked(Path(home, "installing"), shared=True):
        return Path(home) if Path(home, "installed").exists() else None


class Hdfs:
    def __init__(self, folder, host="127.0.0.1"):
        self._folder, self._nodes, home = Path(folder), [], find_hdfs()
        self._java = [home / "java/bin/java", *_JAVA, "-cp", f"conf:{home}/jars/*"]
        with ExitStack() as held:
            ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(5)]
        rpc, web, *of_data = (f"{host}:{port}" for port in ports)
        self.url = f"webhdfs://{getpass.getuser()}@{web}"
        self._configure(
            {
                "fs.defaultFS": f"hdfs://{rpc}",
                "hadoop.tmp.dir": self._folder / "data",
                "dfs.replication": 1,
                "dfs.heartbeat.interval": 1,
                "dfs.namenode.http-address": web,
                "dfs.namenode.safemode.extension": 0,
                "dfs.namenode.datanode.registration.ip-hostname-check": "false",
                "dfs.datanode.hostname": host,
                **{f"dfs.datanode.{kind}address": at for kind, at in zip(("", "http.", "ipc."), of_data, strict=True)},
            }
        )

    def _configure(self, settings):
        entries = "".join(f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items())
        files = dict.fromkeys(["core-site.xml", "hdfs-site.xml"], f"<configuration>{entries}</configuration>")
        for app in ("hdfs", "datanode", "static"):
            files[f"webapps/{app}/WEB-INF/web.xml"] = '<web-app version="2.4" xmlns="http://java.sun.com/xml/ns/j2ee"/>'
        for name, text in {**files, "log4j.properties": _LOGGING}.items():
            (path := self._folder / "conf" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def _run(self, node, *arguments):
        with (self._folder / f"{node}.log").open("wb") as log:
            command = [*self._java, f"{_SERVER}.{node.lower()}.{node}", *arguments]
            return subprocess.Popen(command, stdout=log, stderr=log, cwd=self._folder)

    def start(self):
        if not (self._folder / "data/dfs/name").exists():
            self._run("NameNode", "-format", "-nonInteractive").wait()
        self._nodes, deadline = [self._run("NameNode"), self._run("DataNode")], time.monotonic() + 180
        while "processReport" not in (said := (self._folder / "NameNode.log").read_text()):
            if time.monotonic() > deadline or any(node.poll() is not None for node in self._nodes):
                self.stop()
                raise RuntimeError(f"HDFS did not start; its logs are in {self._folder}:\n{said[-2000:]}")
            time.sleep(0.2)
        # The first answer loads much of the server, which on a busy machine outlasts a client's patience.
        with closing(HTTPConnection(self.url.partition("@")[2], timeout=180)) as connection:
            connection.request("GET", "/webhdfs/v1/?op=LISTSTATUS")
            connection.getresponse()
        return self

    def stop(self, *_):
        for node in self._nodes:
            node.kill()
            node.wait()

    __enter__, __exit__ = start, stop


class SharedHdfs:
    """One for all the processes of a test run. Whichever needs it first starts it, and stops it after the others."""

    def __init__(self, folder):
        self._folder, self._own = Path(folder), None
        self._folder.mkdir(exist_ok=True)

    @contextmanager
    def place(self):
        """The URL of a folder that does not exist yet."""
        address = self._folder / "address"
        with locked(self._folder / "in-use", shared=True):
            with locked(self._folder / "starting"):
                if not address.exists():
                    self._own = Hdfs(self._folder / os.urandom(4).hex()).start()
                    address.write_text(self._own.url)
            yield f"{address.read_text()}/{os.urandom(4).hex()}"

    def close(self):
        if self._own:
            with locked(self._folder / "in-use"):
                (self._folder / "address").unlink()
                self._own.stop()
