"""One page of a listing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from gossamer.output.rows import Row


@dataclass(frozen=True)
class Window:
    items: list[Row]
    offset: int
    limit: int
    total: int | None  # None where counting would take long
    more: bool = False  # only matters without a total
    left_out: Sequence[str] = ()
    summary: str = ""  # the closing lines of its report

    @property
    def next_offset(self) -> int | None:
        end = self.offset + self.limit
        return end if (self.more if self.total is None else self.items and end < self.total) else None

    @classmethod
    def starting(cls, rows: Iterable[Row], offset: int, limit: int, total: int | None = None) -> "Window":
        """From rows that begin at the offset."""
        items = list(islice(rows, limit + 1))
        return cls(items[:limit], offset, limit, total, len(items) > limit)

    @classmethod
    def of(cls, rows: Iterable[Row], offset: int, limit: int, total: int | None = None) -> "Window":
        total = len(rows) if isinstance(rows, list) else total
        return cls.starting(islice(rows, offset, None), offset, limit, total)
