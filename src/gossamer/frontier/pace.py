"""How fast one host may be asked: state that receives events and the time."""

from typing import Literal

SLOW_RESPONSE = 1.0
MAX_SLOWDOWN = 30.0
_SLOW_IN_A_ROW = 3

Wait = Literal["delay", "crawl_delay", "retry_after", "errors", "slow_answers"]


class Pace:
    """Requests start at least `delay` apart, and at most `parallel` are in flight."""

    __slots__ = (
        "_asked_until", "_backoff", "_best_latency", "_latency", "_rest", "_slow_run",
        "adaptive", "crawl_delay", "in_flight", "least", "next_at", "parallel",
    )  # fmt: skip

    def __init__(self, least: float, parallel: int, adaptive: bool = True) -> None:
        self.least, self.parallel, self.adaptive = least, parallel, adaptive
        self.crawl_delay = 0.0
        self.in_flight = 0
        self.next_at = 0.0
        self._asked_until = self._backoff = self._latency = self._rest = 0.0
        self._best_latency = float("inf")
        self._slow_run = 0

    @property
    def delay(self) -> float:
        return max(self.least, self.crawl_delay, self._backoff, self._rest * self.adaptive)

    def change(self, least: float, parallel: int, adaptive: bool) -> None:
        """A lower delay also shortens the pause that is under way, but none that the host asked for."""
        before = self.delay
        self.least, self.parallel, self.adaptive = least, parallel, adaptive
        if (saved := before - self.delay) > 0:
            self.next_at = max(self.next_at - saved, self._asked_until)

    def reason_to_wait(self, now: float) -> Wait:
        if self._asked_until > now:
            return "retry_after"
        delays: dict[Wait, float] = {"delay": self.least, "crawl_delay": self.crawl_delay, "errors": self._backoff}
        delays["slow_answers"] = self._rest * self.adaptive
        return max(delays, key=delays.__getitem__) if self.delay else "errors"

    def start(self, now: float) -> None:
        self.in_flight += 1
        self.next_at = now + self.delay

    def finish(self, sent_at: float) -> None:
        """The delay counts from when the request really left, which connecting may have put off."""
        self.in_flight -= 1
        self.pause_until(sent_at + self.delay)

    def pause_until(self, moment: float) -> None:
        if moment > self.next_at:
            self.next_at = moment

    def asked_to_wait(self, until: float) -> None:
        self._asked_until = max(self._asked_until, until)
        self.pause_until(until)

    def succeeded(self, latency: float) -> None:
        """A host that has become much slower than it was gets as long to rest as it takes to answer.

        A slow page says nothing of its host, so it takes several in a row, and one quick answer ends the rest.
        """
        self._backoff = self._backoff / 2 if self._backoff > 0.1 else 0.0
        is_slow = latency > SLOW_RESPONSE and latency > 3 * self._best_latency
        self._slow_run = self._slow_run + 1 if is_slow else 0
        self._latency = latency if self._latency == 0 else 0.7 * self._latency + 0.3 * latency
        self._best_latency = min(self._best_latency, self._latency)
        self._rest = min(2 * min(latency, self._latency), MAX_SLOWDOWN) if self._slow_run >= _SLOW_IN_A_ROW else 0.0

    def forgive(self, now: float) -> None:
        self._backoff = 0.0
        self.next_at = min(self.next_at, now + self.delay)

    def slow_down(self, now: float, ceiling: float) -> None:
        self._backoff = max(self._backoff, min(max(2 * self._backoff, 2 * self.least, 0.5), ceiling))
        self.pause_until(now + self._backoff)
