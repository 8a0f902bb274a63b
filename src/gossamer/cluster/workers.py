"""What the client knows of the workers: which cannot use the storage, and whose clock is wrong."""

import time
from collections.abc import Callable

from distributed import Client

from gossamer.cluster.messages import through

_MOST_SKEW = 60.0  # less could be a message that was held up


class Workers:
    def __init__(self, client: Client, notice: Callable[[str], None], rest: float) -> None:
        """One that is shunned gets no slice for `rest` seconds, unless all are."""
        self._client, self._notice, self._rest = client, notice, rest
        self._shunned: dict[str, float] = {}  # until when
        self._skewed: set[str] = set()

    def shun(self, worker: str, fault: str) -> None:
        if worker not in self._shunned:
            self._notice(f"The worker at {worker} lost the storage; its shard goes on from what it published. {fault}")
        self._shunned[worker] = time.monotonic() + self._rest

    def heard_from(self, worker: str, clock: float) -> None:
        """It has claimed a shard, so its storage works."""
        self._shunned.pop(worker, None)
        if abs(skew := clock - time.time()) > _MOST_SKEW and worker not in self._skewed:
            self._skewed.add(worker)
            self._notice(
                f"The clock of the worker at {worker} is {abs(skew):,.0f} s {'ahead of' if skew > 0 else 'behind'} "
                "this one, and so are the dates of what it fetches."
            )

    async def present(self) -> set[str]:
        return set(await through(self._client, self._client.nthreads))

    async def usable(self) -> list[str]:
        """Empty if any will do."""
        shunned = {worker for worker, until in self._shunned.items() if until > time.monotonic()}
        return sorted(await self.present() - shunned) if shunned else []
