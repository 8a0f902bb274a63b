"""A crawl's rounds. The crawl itself is the first, and each refresh is one more, with a small file of its own."""

from typing import Any, Self

import msgspec
from msgspec import Struct

from gossamer.errors import UsageError
from gossamer.store.folder import STATUS_FILE, CrawlFolder


class Round(Struct, kw_only=True, rename="camel"):
    started: float
    budget: int | None = None
    closed: bool = False  # it has come to its end, and its changes have been told
    # How the round before it ended.
    earlier_spec: int
    earlier_status: dict[str, Any]


def read_round(folder: CrawlFolder, number: int) -> Round:
    return folder.read_whole(folder.round_path(number), lambda data: msgspec.json.decode(data, type=Round))


def write_round(folder: CrawlFolder, number: int, record: Round) -> None:
    folder.save_round(number, msgspec.json.encode(record))


def started_at(folder: CrawlFolder, number: int) -> float:
    return read_round(folder, number).started if number > 1 else folder.manifest.created or 0.0


def has_open_round(folder: CrawlFolder) -> bool:
    return (number := folder.round) > 1 and not read_round(folder, number).closed


class EarlierRound(CrawlFolder):
    """A folder as it stood at the end of a round that is over."""

    is_earlier = True

    def __init__(self, latest: CrawlFolder, number: int) -> None:
        super().__init__(latest.path)
        self._latest, self._number, self._next = latest, number, read_round(self, number + 1)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self._latest, self._number)

    @property
    def latest(self) -> CrawlFolder:
        return self._latest

    def read_archive(self, shard: int, warc: int, offset: int, length: int) -> bytes:
        return self._latest.read_archive(shard, warc, offset, length)

    @property
    def round(self) -> int:
        return self._number

    @property
    def spec_count(self) -> int:
        return self._next.earlier_spec

    @property
    def is_running(self) -> bool:
        return False

    def read_json(self, name: str) -> dict[str, Any]:
        return self._next.earlier_status if name == STATUS_FILE else super().read_json(name)

    def check_usable(self) -> None:
        raise UsageError(f"Round {self._number} of {self.location} is over, and cannot be changed. Name no round.")


def at_round(folder: CrawlFolder, number: int | None) -> CrawlFolder:
    if number is None or number == (latest := folder.round):
        return folder
    if not isinstance(number, int) or not 1 <= number < latest:
        known = f"rounds 1 to {latest}" if latest > 1 else "only round 1; `gossamer refresh` makes the next"
        raise UsageError(f"{folder.location} has no round {number}. It has {known}.")
    return EarlierRound(folder.latest, number)
