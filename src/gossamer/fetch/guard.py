"""The address guard: links and redirects must not lead into the machine or the network that the crawler runs in."""

import ipaddress
from collections.abc import Collection

from gossamer.fetch.results import FailureKind, FetchError
from gossamer.reasons import Why

# Spelled out because `ipaddress.is_global` changes between patch releases. From IANA's special-purpose registries.
_SPECIAL = {
    "loopback": "127.0.0.0/8 ::1/128",
    "link-local": "169.254.0.0/16 fe80::/10",
    "private": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7 fec0::/10",
    "reserved": "0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 "
    "224.0.0.0/3 2001::/23 2001:db8::/32 3fff::/20",
}
_RANGES = [(ipaddress.ip_network(block), kind) for kind, blocks in _SPECIAL.items() for block in blocks.split()]
_GLOBAL_IPV6 = ipaddress.IPv6Network("2000::/3")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


def address_kind(address: str) -> str:
    """One of public, loopback, link-local, private and reserved. An IPv4 address inside an IPv6 one counts."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if parsed.version == 6:
        translated = ipaddress.IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    for network, kind in _RANGES:
        if parsed in network:
            return kind
    return "public" if parsed.version == 4 or parsed in _GLOBAL_IPV6 else "reserved"


class Guard:
    """Judges the very addresses that will be connected to, so no spelling and no later DNS answer gets round it."""

    def __init__(self) -> None:
        self._began_public: dict[str, bool] = {}  # named hosts only, so bounded by the configuration

    def permitted(self, hostname: str, addresses: Collection[str], *, named: bool) -> list[str]:
        public = [address for address in addresses if address_kind(address) == "public"]
        if named and not self._began_public.setdefault(hostname, len(public) == len(addresses)):
            return list(addresses)
        if public:
            return public
        address = next(iter(addresses))
        what = f"a {address_kind(address)} address"
        if named:
            fact = f"{hostname} was public and now resolves to {address}, {what}"
        else:
            fact = f"{address} is {what}" if address == hostname else f"{hostname} resolves to {address}, {what}"
        remedy = "pass --allow-private" if named else "name that host as a seed, or pass --allow-private"
        raise FetchError(FailureKind.REFUSED, Why.PRIVATE_ADDRESS(fact, remedy))
