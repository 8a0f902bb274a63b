"""Which shard owns which URL."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

from gossamer.web.domains import SuffixList
from gossamer.web.urls import hostname_of

BUCKETS = 1024


def stable_hash(domain: str) -> int:
    return zlib.crc32(domain.encode())


def deal_buckets(shards: int, domains: Iterable[str]) -> list[int]:
    """A bucket-to-shard table that spreads the known domains evenly, then all the other buckets."""
    order = dict.fromkeys([*(stable_hash(domain) % BUCKETS for domain in domains), *range(BUCKETS)])
    table = [0] * BUCKETS
    for turn, bucket in enumerate(order):
        table[bucket] = turn % shards
    return table


class Layout:
    def __init__(self, buckets: Sequence[int], suffixes: SuffixList) -> None:
        self.shards = max(buckets) + 1
        self.domain_of = lru_cache(maxsize=4096)(suffixes.registered_domain)
        self._buckets = buckets

    def shard_of(self, url: str) -> int:
        if self.shards == 1:
            return 0
        return self._buckets[stable_hash(self.domain_of(hostname_of(url))) % len(self._buckets)]
