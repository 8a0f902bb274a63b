"""Page permits: a request that may yield a page needs one, which keeps `--max-pages` exact across shards."""

from gossamer.crawler.protocol import Report

_FIRST_REQUEST = 16


class PermitBank:
    """The coordinator's side. The permits held by all shards never add up to more than the limit."""

    def __init__(self, pages_by_shard: list[int]) -> None:
        self._held = list(pages_by_shard)

    def grant(self, report: Report, limit: int | None) -> int:
        self._held[report.shard] = report.permits_held
        free = (limit or 0) - sum(self._held)
        share = max(1, free // len(self._held))
        granted = max(0, min(report.permits_wanted, free, share))
        self._held[report.shard] += granted
        return granted


class Permits:
    """A shard keeps only what it is about to use, so that a waiting shard starves no other."""

    def __init__(self) -> None:
        self.limited = False
        self.starved = False
        self.spare = 0
        self.in_use = 0
        self._recent = 0

    @property
    def available(self) -> bool:
        return self.spare > 0 or not self.limited

    def receive(self, count: int) -> None:
        self.spare += count
        self.starved &= not count

    def take(self) -> None:
        self.spare -= self.limited
        self.in_use += 1
        self._recent += 1

    def settle(self, *, was_page: bool) -> None:
        self.in_use -= 1
        self.spare += self.limited and not was_page

    def rebalance(self, *, has_queue: bool) -> int:
        """Give up what is surplus, and say how many more are wanted."""
        need = 2 * self._recent + _FIRST_REQUEST * self.starved if has_queue and self.limited else 0
        self._recent = 0
        self.spare = min(self.spare, need)
        return need - self.spare
