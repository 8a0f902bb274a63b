"""The shape of a synthetic web, in numbers. Everything is worked out from the seed when asked; nothing is held."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from gossamer.testing.faults import CLOSED, FAULTS
from gossamer.testing.prose import NOUNS, QUALITIES, TOPICS

TOPIC_NAMES = tuple(TOPICS)
MOST_PORTS = 64


@dataclass(kw_only=True)
class WebPlan:
    hosts: int = 1
    pages: int = 50  # on each host
    seed: int = 0
    branching: int = 5  # a host's pages form a tree, with this many children each
    links: int = 3  # further links from each page to random pages of its host
    cross_links: int = 1  # and to random pages of random hosts
    page_size: int = 0  # pad each page to about this many bytes
    latency: float = 0.0  # seconds before each answer
    gzip: bool = False
    tls: bool = False
    misbehaving: float = 0.0  # the share of hosts that have a fault; never the first host
    faults: Sequence[str] = FAULTS  # dealt out to those hosts in turn
    addressing: Literal["auto", "ports", "addresses", "names"] = "auto"

    def __post_init__(self) -> None:
        if min(self.hosts, self.pages, self.branching) < 1:
            raise ValueError("hosts, pages and branching must each be at least 1")
        if not 0 <= self.misbehaving <= 1:
            raise ValueError(f"misbehaving is a share from 0 to 1, not {self.misbehaving}")
        if not self.faults or set(self.faults) - set(FAULTS):
            raise ValueError(f"faults must be a list chosen from {', '.join(FAULTS)}; got {self.faults!r}")
        if self.addressing not in ("auto", "ports", "addresses", "names"):
            raise ValueError(f"addressing must be auto, ports, addresses or names, not {self.addressing!r}")
        if self.addressing == "auto":
            self.addressing = "ports" if self.hosts <= MOST_PORTS else "names"

    def fault(self, host: int) -> str | None:
        before, after = (int(count * self.misbehaving + 1e-9) for count in (host, host + 1))
        if host == 0 or before == after:
            return None
        return self.faults[(before - (self.misbehaving == 1)) % len(self.faults)]

    def is_open(self, host: int) -> bool:
        return self.fault(host) not in CLOSED

    def topic(self, host: int, page: int) -> str:
        """Each branch under a home page keeps to one topic."""
        while page > self.branching > 1:
            page = (page - 1) // self.branching
        return TOPIC_NAMES[(self.seed + host + min(page, self.branching)) % len(TOPIC_NAMES)]

    def name(self, host: int, page: int) -> tuple[str, str, str]:
        topic = self.topic(host, page)
        mixed = (page + 31 * host + self.seed) * 2654435761 >> 7
        return topic, QUALITIES[mixed % len(QUALITIES)], NOUNS[topic][(mixed >> 9) % len(NOUNS[topic])]

    def path(self, host: int, page: int) -> str:
        return "/{}/{}-{}-{}.html".format(*self.name(host, page), page) if page else "/"

    def page_at(self, host: int, target: str) -> int | None:
        digits = target.removesuffix(".html").rpartition("-")[2]
        page = int(digits) if digits.isdecimal() and len(digits) < 19 else 0
        return page if page < self.pages and self.path(host, page) == target else None

    def random(self, host: int, page: int) -> Random:
        return Random((self.seed * self.hosts + host) * self.pages + page)

    def targets(self, host: int, page: int, random: Random) -> list[tuple[int, int]]:
        """The distinct (host, page) pairs that a page links to. Every open host can be reached from the first."""
        first_child = page * self.branching + 1
        found = [(host, 0)]
        found += [(host, child) for child in range(first_child, min(first_child + self.branching, self.pages))]
        found += [(host, random.randrange(self.pages)) for _ in range(self.links)]
        if self.cross_links and self.hosts > 1:
            found += [(random.randrange(self.hosts), random.randrange(self.pages)) for _ in range(self.cross_links)]
            if page == 0:
                found.append((next(filter(self.is_open, range(host + 1, self.hosts)), 0), 0))
        return [target for target in dict.fromkeys(found) if target != (host, page)]
