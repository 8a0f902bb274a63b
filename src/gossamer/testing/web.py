"""A seeded synthetic web on loopback that knows what a right crawl of it finds."""

import asyncio
import functools
import itertools
import json
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, fields
from ipaddress import IPv4Address
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from gossamer.crawler.process import run_loop
from gossamer.testing.connection import Connection
from gossamer.testing.faults import ODD, Wire
from gossamer.testing.messages import Request
from gossamer.testing.plan import WebPlan
from gossamer.testing.responder import Responder
from gossamer.testing.server import listen


class Authority:
    """A throwaway certificate authority that issues each host's certificate when a client first asks for it."""

    def __init__(self, ca_file: Path) -> None:
        try:
            import trustme
        except ImportError as error:
            raise ImportError("a synthetic web with tls=True needs trustme: pip install trustme") from error
        self._authority = trustme.CA()
        self._authority.cert_pem.write_to_path(str(ca_file))
        self.context = functools.lru_cache(4096)(self._new_context)

    def _new_context(self, name: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._authority.issue_cert(name).configure_cert(context)
        context.sni_callback = self._choose
        return context

    def _choose(self, connection: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> None:
        if name:
            connection.context = self.context(name)


@dataclass(kw_only=True)
class SyntheticWeb(WebPlan):
    """Serves `hosts` sites of `pages` pages each while the `with` block lasts. The same seed gives the same web."""

    process: bool = False  # serve from a process of its own; `requests` then stays empty
    record: bool = True  # keep every request in `requests`

    def __enter__(self) -> Self:
        self.requests: list[Request] = []
        self.ca_file: str | None = None
        self.ports: list[int] = []
        with ExitStack() as stack:
            (self._start_process if self.process else self._start_thread)(stack)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def origin(self, host: int = 0) -> str:
        scheme = "https" if self.tls else "http"
        if self.addressing == "names":
            return f"{scheme}://site{host}.test:{self.ports[0]}"
        return f"{scheme}://{self._address(host)}:{self.ports[host]}"

    def url(self, host: int = 0, page: int = 0) -> str:
        return self.origin(host) + self.path(host, page)

    @property
    def seeds(self) -> list[str]:
        """Every host's home page."""
        return [self.url(host) for host in range(self.hosts)]

    @property
    def crawl_arguments(self) -> list[str]:
        """The options that `gossamer crawl` needs to reach this web."""
        names = ["--resolve", "*.test:127.0.0.1", "--allow-private"] if self.addressing == "names" else []
        return names + (["--ca-file", self.ca_file] if self.ca_file else [])

    def page_urls(self) -> Iterator[str]:
        """The pages that a crawl from all the seeds must fetch. Any others that it fetches are `is_odd`."""
        return itertools.starmap(self.url, self._pages())

    def edges(self) -> Iterator[tuple[str, str]]:
        """The distinct links between those pages, without self-loops."""
        for host, page in self._pages():
            for target in self.targets(host, page, self.random(host, page)):
                if self.is_open(target[0]):
                    yield self.url(host, page), self.url(*target)

    @staticmethod
    def is_odd(url: str) -> bool:
        """Whether the URL is part of a planted trap or broken answer."""
        return urlsplit(url).path.startswith(ODD)

    def _pages(self) -> Iterator[tuple[int, int]]:
        return ((host, page) for host in filter(self.is_open, range(self.hosts)) for page in range(self.pages))

    def _address(self, host: int) -> str:
        return str(IPv4Address("127.1.0.1") + host) if self.addressing == "addresses" else "127.0.0.1"

    def _start_process(self, stack: ExitStack) -> None:
        plan = json.dumps({field.name: getattr(self, field.name) for field in fields(WebPlan)})
        command = [sys.executable, "-m", "gossamer.testing", "--child", plan]
        # The child ends when its stdin closes, so it cannot outlive this process.
        child = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert child.stdout is not None
        if not (line := child.stdout.readline()):
            raise RuntimeError("the synthetic web's process did not start; its error is on stderr")
        self.ports, self.ca_file = json.loads(line)

    def _start_thread(self, stack: ExitStack) -> None:
        count = 1 if self.addressing == "names" else self.hosts
        listeners = [stack.enter_context(listen(self._address(host))) for host in range(count)]
        self.ports = [listener.getsockname()[1] for listener in listeners]
        authority = None
        if self.tls:
            self.ca_file = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "ca.pem"))
            authority = Authority(Path(self.ca_file))
        self._responder = Responder(self, self.origin)
        stop = Future[None]()
        thread = threading.Thread(target=run_loop, args=(self._serve(listeners, authority, stop),), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set_result, None)

    async def _serve(self, listeners: list[socket.socket], authority: Authority | None, stop: Future[None]) -> None:
        live: set[asyncio.Transport] = set()
        numbers = itertools.count()

        def connect(listener: int) -> Connection:
            return Connection(next(numbers), functools.partial(self._answer, listener), self.latency, live)

        servers = [
            await asyncio.get_running_loop().create_server(
                functools.partial(connect, number),
                sock=listener,
                backlog=4096,
                ssl=authority.context(self._address(number)) if authority else None,
            )
            for number, listener in enumerate(listeners)
        ]
        await asyncio.wrap_future(stop)
        for server in servers:
            server.close()
        for transport in list(live):
            transport.abort()
        await asyncio.sleep(0)

    def _answer(self, listener: int, request: Request) -> Wire:
        if self.record:
            self.requests.append(request)
        if self.addressing != "names":
            return self._responder.answer(listener, request)
        digits = request.headers.get("host", "").partition(".test")[0].removeprefix("site")
        return self._responder.answer(int(digits) if digits.isdecimal() and int(digits) < self.hosts else None, request)
