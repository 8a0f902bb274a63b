"""What is known of the links that were met lately, so that most cost one look-up. Compiled."""

from collections.abc import Container, Sequence

_BYTES = 10_000_000  # for each of the two generations
_ENTRY_BYTES = 200

Facts = tuple[int, int, int, bool]  # id, depth, found, and whether evidence about it still counts


class Seen:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._now: dict[str, Facts] = {}
        self._before: dict[str, Facts] = {}
        self._bytes = 0

    def remember(self, url: str, facts: Facts) -> None:
        if self._bytes > _BYTES:
            self._before, self._now, self._bytes = self._now, {}, 0
        if url not in self._now:
            self._bytes += len(url) + _ENTRY_BYTES
        self._now[url] = facts

    def ids(
        self, urls: Sequence[str], depth: int, found: int, with_evidence: Container[str]
    ) -> tuple[list[int], list[int]]:
        """Each URL's id; and the places of those about which this sighting may say something new, whose id is 0."""
        now: dict[str, Facts] = self._now
        before: dict[str, Facts] = self._before
        ids: list[int] = []
        news: list[int] = []
        for url in urls:
            seen = now.get(url) or before.get(url)
            if seen and seen[1] <= depth and seen[2] & found == found and not (seen[3] and url in with_evidence):
                ids.append(seen[0])
            else:
                news.append(len(ids))
                ids.append(0)
        return ids, news
