"""A real `gossamer serve`, and a client for it."""

import http.client
import json
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from support import GOSSAMER, eventually, private_settings

import gossamer

ENDED = ("finished", "failed", "interrupted")


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Service:
    def __init__(self, process, root, token):
        self.process, self.root = process, root
        self.link = process.stdout.readline().strip()
        address = urlsplit(self.link)
        assert address.port, "the server did not start"
        self.token = token or parse_qs(address.query)["token"][0]
        self.port, self.origin = address.port, f"http://{address.netloc}"

    def ask(self, method, path, body=None, **headers):
        """A header's name is written with underscores, and None leaves it out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content_Type": "application/json"} | headers
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=200)) as connection:
            connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items() if v})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path):
        reply = self.ask("GET", path)
        assert reply.status == 200, reply.body
        return reply.json

    def post(self, path, body=None, status=200):
        reply = self.ask("POST", path, body)
        assert reply.status == status, reply.body
        return reply.json

    def ended(self, name):
        return eventually(lambda: (status := self.get(f"/api/crawls/{name}"))["state"] in ENDED and status, 120)


@contextmanager
def serving(root, *options, token=None, stop_crawls=True):
    environment = {name: value for name, value in os.environ.items() if name != "GOSSAMER_TOKEN"}
    environment |= private_settings(root) | ({"GOSSAMER_TOKEN": token} if token else {})
    command = [*GOSSAMER, "serve", str(root), "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield Service(process, root, token)
        finally:
            process.kill()
            for manifest in Path(root).glob("*/gossamer.lock") if stop_crawls else ():
                gossamer.open(manifest.parent).stop()
