"""Which proxy, if any, a request goes through."""

import ipaddress
import os
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes, urlsplit

from gossamer.errors import UsageError
from gossamer.fetch.guard import address_kind
from gossamer.fetch.resolver import is_localhost, literal_address

# Each scheme's version, and whether the proxy resolves names, as in curl. Desktops set the bare `socks`.
_SOCKS = {"socks5h": (5, True), "socks5": (5, False), "socks": (5, False), "socks4a": (4, True), "socks4": (4, False)}
_MAX_SOCKS_LOGIN = 255


@dataclass(frozen=True, slots=True)
class Proxy:
    hostname: str
    port: int
    tls: bool
    login: bytes = field(repr=False)
    """A Proxy-Authorization line, or nothing."""
    socks: int = 0
    """Its version, or 0 for an HTTP proxy."""
    resolves: bool = True
    """Whether it is given host names rather than addresses."""
    user: bytes = field(default=b"", repr=False)
    password: bytes = field(default=b"", repr=False)


class Proxies:
    """--proxy takes every request. Otherwise http_proxy, https_proxy, all_proxy and no_proxy decide."""

    def __init__(self, given: str | None) -> None:
        self._given = _parse(given, "--proxy") if given else None
        self._by_scheme: dict[str, Proxy] = {}
        self._exceptions = _variable("no_proxy").lower().replace(",", " ").split()
        for scheme in () if given else ("http", "https"):
            name = f"{scheme}_proxy" if _variable(f"{scheme}_proxy") else "all_proxy"
            if _variable(name) and "*" not in self._exceptions:
                self._by_scheme[scheme] = _parse(_variable(name), f"The variable {name}")

    def choose(self, scheme: str, hostname: str, port: int) -> Proxy | None:
        proxy = self._by_scheme.get(scheme)
        if proxy is None:
            return self._given
        address = literal_address(hostname)
        if is_localhost(hostname) or (address and address_kind(address) == "loopback"):
            return None  # as in browsers: the proxy's loopback is not the user's
        return None if any(_covers(entry, hostname, port) for entry in self._exceptions) else proxy


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def _covers(entry: str, hostname: str, port: int) -> bool:
    entry = entry.removesuffix(f":{port}").strip("[]")
    try:
        return ipaddress.ip_address(hostname) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return f".{hostname}".endswith("." + entry.lstrip("*."))


def _parse(text: str, source: str) -> Proxy:
    remedy = "Write it as SCHEME://[USER:PASSWORD@]HOST:PORT, with special characters in the login percent-encoded."
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        port = parts.port
    except ValueError:
        raise UsageError(f"{source} is not a valid proxy address. {remedy}") from None
    if parts.scheme not in ("http", "https", *_SOCKS):
        schemes = "http, https, socks5, socks5h, socks4 or socks4a"
        raise UsageError(f"{source} names a {parts.scheme} proxy, which is not supported. Use {schemes}.")
    if not parts.hostname or " " in parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
        raise UsageError(f"{source} is not a valid proxy address. {remedy}")
    user, password = (unquote_to_bytes(os.fsencode(part or "")) for part in (parts.username, parts.password))
    if parts.scheme in _SOCKS:
        version, resolves = _SOCKS[parts.scheme]
        if max(len(user), len(password)) > _MAX_SOCKS_LOGIN:
            raise UsageError(f"{source} has a user name or password of over {_MAX_SOCKS_LOGIN} bytes, SOCKS's limit.")
        if version == 4 and (password or b"\0" in user):
            raise UsageError(f"{source} has a login that SOCKS4 cannot send. Use socks5://, or give only a user name.")
        return Proxy(parts.hostname, port or 1080, False, b"", version, resolves, user, password)
    login = b""
    if parts.username is not None:
        login = b"Proxy-Authorization: Basic %b\r\n" % b64encode(b"%b:%b" % (user, password))
    tls = parts.scheme == "https"
    return Proxy(parts.hostname, port or (443 if tls else 80), tls, login)
