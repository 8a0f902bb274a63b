"""Loopback parts for testing the network code: a fake resolver, certificates and a proxy."""

import asyncio
import socket
import ssl
import threading
import time
from contextlib import contextmanager, suppress

import pytest
import trustme

from gossamer.fetch.client import Fetcher
from gossamer.fetch.settings import FetchSettings, check_settings
from gossamer.fetch.transport import Request
from gossamer.testing import Response, Server

DEFAULTS = {"user_agent": "gossamer-test", "timeout": 20, "max_bytes": 1_000_000, "per_address": 8}


def fetch_settings(**settings):
    return FetchSettings(**DEFAULTS | settings)


def two_labels(hostname):
    return hostname if hostname[-1].isdigit() else ".".join(hostname.split(".")[-2:])


class Client:
    """A fetcher for tests that are not coroutines. `named` are the servers that the user is taken to have named."""

    def __init__(self, runner, named, settings):
        settings = fetch_settings(**{"named_hosts": frozenset(server.host for server in named)} | settings)
        check_settings(settings)
        self.run = runner.run
        self.fetcher = Fetcher(settings, two_labels)

    def get(self, url, **options):
        return self.run(self.fetcher.send(Request(url, **options)))

    def get_all(self, urls):
        async def together():
            return await asyncio.gather(*map(self.fetcher.send, map(Request, urls)))

        return self.run(together())

    def wait_until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            self.run(asyncio.sleep(0.01))


@contextmanager
def fake_dns(answers):
    """Answer lookups from a dict of name to addresses (or to an error number); yields the names asked for."""
    asked, real = [], socket.getaddrinfo

    def getaddrinfo(host, port, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if ":" in name or name.replace(".", "").isdigit():
            return real(host, port, *arguments, **options)
        asked.append(name)
        answer = answers.get(name, socket.EAI_NONAME)
        answer = answer() if callable(answer) else answer
        if isinstance(answer, int):
            raise socket.gaierror(answer, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, 0)) for address in answer]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", getaddrinfo)
        yield asked


@contextmanager
def closed_port():
    """A port that is ours and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def certified(folder, *names, **options):
    """A server's TLS context for these names, and the file of the authority that signed it."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names, **options).configure_cert(context)
    authority.cert_pem.write_to_path(str(folder / "ca.pem"))
    return context, str(folder / "ca.pem")


def proxy_to(site, login=None, **options):
    """A proxy that takes every request to `site`, whatever host it names."""

    def copy(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with suppress(OSError):
            socket.socket.shutdown(sink, socket.SHUT_RDWR)

    def relay(request):
        if request.headers.get("proxy-authorization") != login:
            return Response(407, body="who are you?")
        with socket.create_connection((site.address, site.port)) as upstream:
            if request.method == "CONNECT":
                request.send(b"HTTP/1.1 200 Connection established\r\n\r\n")
                threading.Thread(target=copy, args=(upstream, request._socket), daemon=True).start()
                copy(request._socket, upstream)
                return None
            target = "/" + request.target.split("/", 3)[3]
            upstream.sendall(f"GET {target} HTTP/1.1\r\nConnection: close\r\n\r\n".encode())
            with upstream.makefile("rb") as answer:
                return answer.read().replace(b"\r\n", b"\r\nConnection: close\r\n", 1)

    return Server(fallback=relay, **options)
