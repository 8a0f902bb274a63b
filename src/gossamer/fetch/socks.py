"""Ask a SOCKS proxy for a connection: version 5 (RFC 1928 and 1929), and 4 with 4a."""

import ipaddress

from gossamer.fetch.line import Line
from gossamer.fetch.proxies import Proxy
from gossamer.fetch.resolver import literal_address
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.reasons import Why

_CONNECT = 1
_NO_LOGIN, _PASSWORD, _NONE_ACCEPTABLE = 0, 2, 255
_IPV4, _NAME, _IPV6 = 1, 3, 4
_GRANTED_4, _REJECTED_4 = 90, 91
_REFUSALS = {
    1: "a general failure",
    2: "that its rules forbid it",
    3: "that the network is unreachable",
    4: "that the host is unknown or unreachable",
    5: "that the connection was refused",
    6: "that it timed out",
    8: "that it does not support such an address",
    _REJECTED_4: "that the request was rejected or failed",
}


async def open_tunnel(line: Line, proxy: Proxy, target: str, port: int) -> None:
    """`target` is an address, or a name for the proxy to resolve."""
    try:
        refusal = await (_ask_5 if proxy.socks == 5 else _ask_4)(line, proxy, target, port)
    except ConnectionError:
        raise _failed(f"it closed the connection; is it a SOCKS{proxy.socks} proxy?") from None
    if refusal:  # about this host, not about the proxy
        raise _declined(target, port, _REFUSALS.get(refusal, f"error {refusal}"))


async def _ask_5(line: Line, proxy: Proxy, target: str, port: int) -> int:
    methods = bytes([_NO_LOGIN, _PASSWORD] if proxy.user else [_NO_LOGIN])
    line.write(b"\x05" + _counted(methods))
    version, method = await line.read(2)
    if version != 5 or method not in (*methods, _PASSWORD, _NONE_ACCEPTABLE):
        raise _failed("its answer is not SOCKS5")
    if method not in methods:
        raise FetchError(FailureKind.PROXY, Why.SOCKS_LOGIN())
    if method == _PASSWORD:
        line.write(b"\x01" + _counted(proxy.user) + _counted(proxy.password))
        if (await line.read(2))[1]:
            raise FetchError(FailureKind.PROXY, Why.SOCKS_LOGIN())
    if literal_address(target):
        packed = ipaddress.ip_address(target).packed
        where = bytes([_IPV4 if len(packed) == 4 else _IPV6]) + packed
    elif len(name := target.encode()) < 256:
        where = bytes([_NAME]) + _counted(name)
    else:
        raise FetchError(FailureKind.DNS, Why.UNKNOWN_HOST(target, "it is not a valid name"))
    line.write(bytes([5, _CONNECT, 0]) + where + port.to_bytes(2))
    _, refusal = await line.read(2)
    if not refusal:
        _, kind = await line.read(2)
        size = (await line.read(1))[0] if kind == _NAME else 16 if kind == _IPV6 else 4
        await line.read(size + 2)  # the proxy's own end of the connection
    return refusal


async def _ask_4(line: Line, proxy: Proxy, target: str, port: int) -> int:
    if ":" in target:
        raise FetchError(FailureKind.CONNECT, Why.NO_ROUTE(target, "SOCKS4 has no IPv6; use socks5://"))
    is_name = not literal_address(target)
    address = ipaddress.IPv4Address("0.0.0.1" if is_name else target).packed  # 4a's sign that a name follows
    name = target.encode() + b"\0" if is_name else b""
    line.write(bytes([4, _CONNECT]) + port.to_bytes(2) + address + proxy.user + b"\0" + name)
    version, answer = await line.read(2)
    if version not in (0, 4) or answer < _GRANTED_4:
        raise _failed("its answer is not SOCKS4")
    if answer > _REJECTED_4:
        raise FetchError(FailureKind.PROXY, Why.SOCKS_LOGIN())
    await line.read(6)
    return 0 if answer == _GRANTED_4 else answer


def _counted(data: bytes) -> bytes:
    return bytes([len(data)]) + data


def _failed(cause: str) -> FetchError:
    return FetchError(FailureKind.PROXY, Why.PROXY_FAILED(Why.OTHER(cause)))


def _declined(target: str, port: int, cause: str) -> FetchError:
    host = f"[{target}]" if ":" in target else target
    return FetchError(FailureKind.CONNECT, Why.SOCKS_DECLINED(f"{host}:{port}", cause))
