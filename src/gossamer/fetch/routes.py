"""How an origin is reached: its vetted addresses, or a proxy."""

import asyncio
from dataclasses import dataclass
from time import monotonic

from gossamer.bounded import BoundedDict
from gossamer.fetch.guard import Guard
from gossamer.fetch.proxies import Proxies, Proxy
from gossamer.fetch.resolver import MAX_CACHED_NAMES, Pins, Resolver, literal_address
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.fetch.settings import FetchSettings
from gossamer.reasons import Why

ROUTE_SECONDS = 60.0
_PROXIED_DNS_SECONDS = 2.0  # behind a proxy, outside names often do not resolve at all


@dataclass(slots=True)
class Route:
    origin: str
    host: str
    hostname: str
    """An IPv6 address has no brackets here."""
    port: int
    tls: bool
    proxy: Proxy | None
    addresses: list[str]
    """Where to connect, best first: the proxy's if there is one, else the host's as the guard permits."""
    server: str
    """What the cap on connections counts: the host's first address, or its name if only the proxy knows that."""
    expires: float
    targets: list[str]
    """What a SOCKS proxy is asked for, best first: addresses as the guard permits, or the host's name."""
    keeps_alive: bool = True
    http2: bool | None = None
    """Whether the origin is spoken to in HTTP/2. None until that has been tried."""

    @property
    def is_forwarded(self) -> bool:
        """Whether a proxy reads the requests, rather than carry a connection."""
        return self.proxy is not None and not (self.tls or self.proxy.socks)


class Router:
    def __init__(self, settings: FetchSettings) -> None:
        self._resolver = Resolver()
        self._guard = Guard()
        self.configure(settings)

    def configure(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._pins = Pins(settings.resolve)
        self._proxies = Proxies(settings.proxy)
        self._routes: BoundedDict[str, Route] = BoundedDict(MAX_CACHED_NAMES)

    def known(self, origin: str, now: float) -> Route | None:
        route = self._routes.get(origin)
        return route if route is not None and route.expires > now else None

    async def find(self, origin: str) -> Route:
        scheme, _, host = origin.partition("://")
        if scheme not in ("http", "https"):
            raise FetchError(FailureKind.REFUSED, Why.NOT_HTTP_URL())
        name, colon, digits = host.rpartition(":")
        if not (colon and digits.isdecimal()):
            name, digits = host, "443" if scheme == "https" else "80"
        hostname, port = name.strip("[]"), int(digits)
        proxy = self._proxies.choose(scheme, hostname, port)
        targets = [hostname]
        try:
            async with asyncio.timeout(self._settings.timeout):
                if proxy is None:
                    addresses = self._vet(host, hostname, await self._addresses(hostname))
                    server = addresses[0]
                else:
                    if proxy.socks and (not proxy.resolves or self._pins.find(hostname)):
                        targets = self._vet(host, hostname, await self._addresses(hostname))
                        server = targets[0]
                    elif proxy.socks and self._needs_no_lookup(host, hostname):
                        server = hostname
                    else:
                        server = await self._vet_for_proxy(host, hostname)
                    addresses = await self._proxy_addresses(proxy)
        except TimeoutError:
            raise FetchError(FailureKind.DNS, Why.DNS_TIMEOUT(hostname)) from None
        expires = monotonic() + ROUTE_SECONDS
        route = Route(origin, host, hostname, port, scheme == "https", proxy, addresses, server, expires, targets)
        if earlier := self._routes.pop(origin, None):
            route.keeps_alive, route.http2 = earlier.keeps_alive, earlier.http2 or None
            if earlier.addresses[0] in addresses and proxy is None:
                prefer(route, earlier.addresses[0])
        self._routes[origin] = route
        return route

    async def _addresses(self, hostname: str) -> list[str]:
        if address := literal_address(hostname):
            return [address]
        return self._pins.find(hostname) or await self._resolver.resolve(hostname)

    def _vet(self, host: str, hostname: str, addresses: list[str]) -> list[str]:
        if self._settings.allow_private or self._pins.names(hostname):
            return addresses
        return self._guard.permitted(hostname, addresses, named=host in self._settings.named_hosts)

    def _needs_no_lookup(self, host: str, hostname: str) -> bool:
        """One chooses socks5h to keep names from the local resolver, so it is asked only for the guard's sake."""
        settings = self._settings
        return settings.allow_private or host in settings.named_hosts or hostname.rstrip(".").endswith(".onion")

    async def _vet_for_proxy(self, host: str, hostname: str) -> str:
        """The proxy picks the address, so every one that we can see must be permitted."""
        try:
            async with asyncio.timeout(min(_PROXIED_DNS_SECONDS, self._settings.timeout / 2)):
                addresses = await self._addresses(hostname)
        except (FetchError, TimeoutError):
            return hostname
        permitted = self._vet(host, hostname, addresses)
        if others := [address for address in addresses if address not in permitted]:
            self._vet(host, hostname, others)
        return addresses[0]

    async def _proxy_addresses(self, proxy: Proxy) -> list[str]:
        try:
            return await self._addresses(proxy.hostname)
        except FetchError as error:
            raise FetchError(FailureKind.PROXY, Why.PROXY_FAILED(error.reason)) from error


def prefer(route: Route, address: str) -> None:
    """Try first the address that last worked."""
    route.addresses = [address, *(other for other in route.addresses if other != address)]
    if route.proxy is None:
        route.server = address
