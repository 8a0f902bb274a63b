"""What a crawl says about itself, in crawl.json or, in shared storage, cluster.json."""

import json

import msgspec
from msgspec import Struct, field

from gossamer.errors import UsageError
from gossamer.store.migrations import FORMAT


class _Versioned(Struct, kw_only=True):
    format: int = field(name="gossamerFormat")


class Manifest(_Versioned, kw_only=True, rename="camel", omit_defaults=True):
    writer: str = ""
    created: float | None = None
    shards: int
    buckets: list[int]
    part: tuple[int, int] | None = None  # K of N
    callback: bool = False  # an on_page steers it, so no run may go without one
    scraper: bool = False  # it is a scraper's, so only what handlers request is fetched
    follows_all: bool = False  # it began in format 1, so it keeps following actions and views
    warc_size: int | None = None
    previous: str | None = None  # of a recrawl: the way to the earlier crawl
    imported: list[str] | None = None  # the names of the files that it was made from
    id: str = ""  # of a crawl in shared storage
    replica_of: str | None = None  # the URL of that crawl, in a local copy of it

    def encode(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self)).encode()


def read_manifest(data: bytes, place: object, name: str) -> Manifest:
    try:
        content = json.loads(data)
        version = msgspec.convert(content, _Versioned).format  # first, since a later format may hold anything
        if version <= FORMAT:
            return msgspec.convert(content | ({"followsAll": True} if version == 1 else {}), Manifest)
    except ValueError as error:
        raise UsageError(f"{place} is not a crawl folder, or its {name} is damaged.") from error
    raise UsageError(
        f"{place} has format {version}, and this gossamer reads up to {FORMAT}. Upgrade gossamer to use it."
    )
