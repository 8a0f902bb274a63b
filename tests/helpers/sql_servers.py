"""Real database servers, each in a scratch folder and on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy
from support import missing

PASSWORD = "s3cret"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return shutil.which(name, path=os.pathsep.join(folders)) or missing(f"{name} is not installed")


@contextmanager
def _scratch():
    """A folder, and the Popen arguments to run as its owner: neither server will run as root."""
    with tempfile.TemporaryDirectory() as folder:
        owner = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
        if owner:
            shutil.chown(folder, **owner)
        yield Path(folder), {"cwd": folder, **owner}


@contextmanager
def _serving(command, url, stop, how):
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log, **how) as server:
        try:
            engine, deadline = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool), time.monotonic() + 120
            while True:
                try:
                    engine.connect().close()
                    break
                except sqlalchemy.exc.DBAPIError:
                    log.seek(0)
                    assert server.poll() is None and time.monotonic() < deadline, log.read().decode()
                    time.sleep(0.1)
            yield url
        finally:
            server.send_signal(stop)


@contextmanager
def postgresql():
    port = free_port()
    with _scratch() as (folder, how):
        (folder / "password").write_text(PASSWORD)
        setup = ["-D", "data", "-U", "tester", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-sync"]
        subprocess.run([_program("initdb"), *setup, "--no-locale"], check=True, capture_output=True, **how)
        command = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        url = f"postgresql+pg8000://tester:{PASSWORD}@127.0.0.1:{port}/postgres"
        with _serving(command, url, signal.SIGINT, how):
            yield url


@contextmanager
def mariadb():
    port = free_port()
    with _scratch() as (folder, how):
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        subprocess.run(
            [_program("mariadb-install-db"), *common, "--skip-test-db"], check=True, capture_output=True, **how
        )
        (folder / "init.sql").write_text(
            f"CREATE DATABASE crawl CHARACTER SET latin1;\n"
            f"GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        network = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket", "--skip-name-resolve"]
        command = [_program("mariadbd"), *common, *network, f"--init-file={folder}/init.sql"]
        url = f"mysql+pymysql://tester:{PASSWORD}@127.0.0.1:{port}/crawl"
        with _serving(command, url, signal.SIGTERM, how):
            yield url
