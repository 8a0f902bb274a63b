"""A real `gossamer serve` on loopback."""

import http.client
import json
import os
import socket
import subprocess
from contextlib import contextmanager

from support import GOSSAMER, eventually

TOKEN = "a-token-for-the-release-tests"


class Service:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]

    def is_up(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def ask(self, method, path, body=None, **headers):
        """The status and the text of the answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"} | headers
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()
        finally:
            connection.close()


def private_settings(folder):
    """Variables that keep a command away from the user's own configuration and spec store."""
    return {f"XDG_{kind}_HOME": str(folder / f".{kind.lower()}") for kind in ("CONFIG", "DATA", "CACHE")}


@contextmanager
def serving(root):
    service = Service()
    environment = os.environ | private_settings(root) | {"GOSSAMER_TOKEN": TOKEN}
    command = [*GOSSAMER, "serve", str(root), "--port", str(service.port)]
    with subprocess.Popen(command, env=environment, cwd=root, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: process.poll() is not None or service.is_up())
            assert process.poll() is None, "gossamer serve did not start"
            yield service
        finally:
            process.terminate()
