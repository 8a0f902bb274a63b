"""A shard's page permits: a request that may yield a page needs one."""

_FIRST_REQUEST = 16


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
