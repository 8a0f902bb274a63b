"""Host names to addresses: the user's pins, then the system's resolver behind a bounded cache."""

import asyncio
import contextlib
import ipaddress
import socket
import threading
from collections.abc import Mapping
from time import monotonic

from gossamer.bounded import BoundedDict
from gossamer.errors import UsageError
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.reasons import Why

DNS_SECONDS = 300.0
MAX_CACHED_NAMES = 4096
MAX_LOOKUPS = 64

Answer = list[str] | OSError


def literal_address(hostname: str) -> str | None:
    try:
        return str(ipaddress.ip_address(hostname)) if ":" in hostname or hostname[-1:].isdigit() else None
    except ValueError:
        return None


def is_localhost(hostname: str) -> bool:
    """RFC 6761: such a name is this machine, whatever DNS or a proxy would say."""
    return hostname.rstrip(".").rpartition(".")[2] == "localhost"


class Pins:
    """The answers given with --resolve."""

    def __init__(self, resolve: Mapping[str, str]) -> None:
        self._addresses: dict[str, list[str]] = {}
        for name, given in resolve.items():
            addresses = [literal_address(part.strip(" []")) for part in given.split(",")]
            if not all(addresses) or not name or (name != "*" and "*" in name.removeprefix("*.")):
                raise UsageError(
                    f"--resolve {name}:{given} cannot be used. Write HOST:IP, where HOST is a name, *.suffix or *."
                )
            self._addresses[name.lower()] = list(filter(None, addresses))

    def names(self, hostname: str) -> bool:
        return hostname in self._addresses and "*" not in hostname

    def find(self, hostname: str) -> list[str] | None:
        labels = hostname.split(".")
        patterns = [hostname, *(".".join(["*", *labels[start:]]) for start in range(1, len(labels) + 1))]
        return next((self._addresses[pattern] for pattern in patterns if pattern in self._addresses), None)


class Resolver:
    """Asks getaddrinfo, so that hosts files, VPNs and search domains work as they do in a browser.

    Each lookup has a daemon thread: the event loops' own pools are so small that a few dead name servers would
    stall every other host, and they delay the exit of the process.
    """

    def __init__(self) -> None:
        self._answers: BoundedDict[str, tuple[list[str], float]] = BoundedDict(MAX_CACHED_NAMES)
        self._running: dict[str, asyncio.Future[Answer]] = {}
        self._threads = asyncio.Semaphore(MAX_LOOKUPS)

    async def resolve(self, hostname: str) -> list[str]:
        if is_localhost(hostname):
            return ["127.0.0.1", "::1"]
        if (cached := self._answers.get(hostname)) and cached[1] > monotonic():
            return cached[0]
        answer = await self._ask(hostname)
        if isinstance(answer, OSError):
            if answer.errno == socket.EAI_AGAIN and not await self._works_for_others(hostname):
                raise FetchError(FailureKind.OFFLINE, Why.NO_NAME_SERVER(hostname))
            raise FetchError(FailureKind.DNS, Why.UNKNOWN_HOST(hostname, str(answer.strerror or answer)))
        self._answers[hostname] = answer, monotonic() + DNS_SECONDS
        return answer

    async def _works_for_others(self, hostname: str) -> bool:
        """One domain's broken name server and our own lost network give the same error; another name tells which."""
        witness = next((name for name in reversed(self._answers) if name != hostname), None)
        return witness is not None and not isinstance(await self._ask(witness), OSError)

    async def _ask(self, hostname: str) -> Answer:
        if hostname not in self._running:
            await self._threads.acquire()
            if hostname in self._running:
                self._threads.release()
            else:
                loop = asyncio.get_running_loop()
                self._running[hostname] = loop.create_future()
                threading.Thread(target=self._look_up, args=(hostname, loop), daemon=True).start()
        return await asyncio.shield(self._running[hostname])

    def _look_up(self, hostname: str, loop: asyncio.AbstractEventLoop) -> None:
        answer: Answer
        try:
            found = socket.getaddrinfo(hostname.encode(), None, type=socket.SOCK_STREAM)
            answer = list(dict.fromkeys(str(entry[4][0]) for entry in found)) or OSError("it has no address")
        except OSError as error:
            answer = error
        except ValueError:
            answer = OSError("it is not a valid name")
        with contextlib.suppress(RuntimeError):  # the crawl has ended meanwhile
            loop.call_soon_threadsafe(self._deliver, hostname, answer)

    def _deliver(self, hostname: str, answer: Answer) -> None:
        self._threads.release()
        self._running.pop(hostname).set_result(answer)
