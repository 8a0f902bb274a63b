"""How fast one host may be asked: state that receives events and the time."""

SLOW_RESPONSE = 1.0
MAX_SLOWDOWN = 30.0


class Pace:
    """Requests start at least `delay` apart, and at most `parallel` are in flight."""

    __slots__ = ("_backoff", "_best_latency", "_latency", "crawl_delay", "in_flight", "least", "next_at", "parallel")

    def __init__(self, least: float, parallel: int) -> None:
        self.least, self.parallel = least, parallel
        self.crawl_delay = 0.0
        self.in_flight = 0
        self.next_at = 0.0
        self._backoff = 0.0
        self._latency = 0.0
        self._best_latency = float("inf")

    @property
    def delay(self) -> float:
        # A host that has become much slower than it was gets as long to rest as it took to answer.
        strained = self._latency > SLOW_RESPONSE and self._latency > 3 * self._best_latency
        rest = min(2 * self._latency, MAX_SLOWDOWN) if strained else 0.0
        return max(self.least, self.crawl_delay, self._backoff, rest)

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

    def succeeded(self, latency: float) -> None:
        self._backoff = self._backoff / 2 if self._backoff > 0.1 else 0.0
        self._latency = latency if self._latency == 0 else 0.7 * self._latency + 0.3 * latency
        self._best_latency = min(self._best_latency, self._latency)

    def forgive(self, now: float) -> None:
        self._backoff = 0.0
        self.next_at = min(self.next_at, now + self.delay)

    def slow_down(self, now: float, ceiling: float) -> None:
        self._backoff = max(self._backoff, min(max(2 * self._backoff, 2 * self.least, 0.5), ceiling))
        self.pause_until(now + self._backoff)
