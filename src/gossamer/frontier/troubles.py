"""What has gone wrong at each host since its last good answer, for whoever watches the crawl."""

from dataclasses import dataclass

from gossamer.reasons import Reason, Why

_KEPT = 100
_OUR_OWN = (Why.BUDGET, Why.OFFLINE)


@dataclass(slots=True)
class Trouble:
    reason: Reason  # the latest
    since: float
    failures: int = 0
    asked_until: float = 0.0  # by Retry-After
    is_set_aside: bool = False


class Troubles(dict[str, Trouble]):
    """By host. Only the latest are kept, and no decision rests on them."""

    def failed(self, host: str, reason: Reason, now: float, wait: float = 0.0) -> None:
        trouble = self._of(host, reason, now)
        trouble.failures += 1
        if reason.kind is Why.LONG_RETRY_AFTER:
            wait = float(str(reason.details[1]))
        if wait:
            trouble.asked_until = now + wait

    def set_aside(self, host: str, reason: Reason, now: float) -> None:
        if reason.kind not in _OUR_OWN:
            self._of(host, reason, now).is_set_aside = True

    def answered(self, host: str) -> None:
        if host in self and not self[host].is_set_aside:
            del self[host]

    def _of(self, host: str, reason: Reason, now: float) -> Trouble:
        trouble = self.setdefault(host, Trouble(reason, now))
        trouble.reason = reason
        if len(self) > _KEPT:
            del self[next(iter(self))]
        return trouble
