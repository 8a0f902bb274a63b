"""The frames that pass between the coordinator's process and a worker."""

from typing import Any

import msgspec
from msgspec import Struct

from gossamer.crawler.protocol import Job, Orders, Report

PREFIX = 4


class Assignment(Struct, tag=True):
    job: Job
    shards: list[int]


class Reporting(Struct, tag=True):
    report: Report


class Ordering(Struct, tag=True):
    shard: int
    orders: Orders


class WorkerFailure(Struct, tag=True):
    text: str
    expected: bool  # a fault with a known remedy, which a restart would only meet again


_DECODER = msgspec.msgpack.Decoder(Assignment | Reporting | Ordering | WorkerFailure)


def pack(frame: Assignment | Reporting | Ordering | WorkerFailure) -> bytes:
    body = msgspec.msgpack.encode(frame)
    return len(body).to_bytes(PREFIX) + body


def unpack(body: bytes) -> Any:
    return _DECODER.decode(body)
