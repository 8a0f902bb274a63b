"""Page permits, which keep `--max-pages` exact across shards."""

from gossamer.crawler.protocol import Report


class PermitBank:
    """The permits held by all shards never add up to more than the limit."""

    def __init__(self, pages_by_shard: list[int]) -> None:
        self._held = list(pages_by_shard)

    def grant(self, report: Report, limit: int | None) -> int:
        self._held[report.shard] = report.permits_held
        free = (limit or 0) - sum(self._held)
        share = max(1, free // len(self._held))
        granted = max(0, min(report.permits_wanted, free, share))
        self._held[report.shard] += granted
        return granted
