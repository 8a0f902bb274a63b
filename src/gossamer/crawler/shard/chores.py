"""Long work on a shard's store, done a slice at a time so that the event loop keeps turning."""

import time
from collections.abc import Iterator

from gossamer.crawler.shard.catch_up import catch_up
from gossamer.crawler.shard.workshop import Workshop

_SLICE = 0.02


class SpecCatchUp:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._steps: Iterator[None] | None = None
        self._spec, self._adoptions = 0, 0  # what the latest catch-up was for
        self._not_before = 0.0

    @property
    def catching_up(self) -> bool:
        """While it is, the queue is under mixed rules and no request starts."""
        return self._steps is not None

    @property
    def behind(self) -> bool:
        return self.catching_up or (self._spec, self._adoptions) != (self._shop.spec_number, len(self._shop.adopted))

    @property
    def replaying(self) -> bool:
        steering = self._shop.steering
        return bool(steering and steering.replaying and self._shop.frontier.hosts.has_work)

    def work(self, now: float) -> None:
        shop = self._shop
        if self._spec != shop.spec_number or (not self._steps and now >= self._not_before and self.behind):
            self._spec, self._adoptions, self._not_before = shop.spec_number, len(shop.adopted), now
            self._steps = catch_up(shop, self._adoptions)
        if self._steps:
            if not any(time.monotonic() > now + _SLICE for _ in self._steps):
                self._steps = None
                shop.frontier.hosts.refill(now)
            # Many seeds may redirect: judging again for them takes at most a tenth of the time.
            self._not_before += 10 * (time.monotonic() - now)
        elif shop.steering and self.replaying:
            shop.steering.replay(shop.url_table.add_evidence, _SLICE)
