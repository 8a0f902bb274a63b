"""Where links lead, with redirects resolved and shards joined: to pages, or to loose ends that are not pages."""

from array import array
from collections.abc import Callable, Sequence

from gossamer.store.database import first
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import ELSEWHERE, Outcome

NOT_A_PAGE = -1
_UNSEEN = -2


class LinkEnds:
    """Numbers the pages in fetch order, and after them each wanted target that is not a page, as it is first met.

    Takes four bytes a known URL and twelve a page.
    """

    def __init__(self, crawl: CrawlReader, wanted: Callable[[str], bool] | None) -> None:
        self._crawl = crawl
        self._numbers = [
            array("i", [_UNSEEN]) * ((first(shard.db, "SELECT max(id) FROM urls") or 0) + 1) for shard in crawl.shards
        ]
        self._shards, self._ids = array("I"), array("Q")
        for number, page in enumerate(crawl.pages()):
            self._numbers[page.shard][page.row.id] = number
            self._shards.append(page.shard)
            self._ids.append(page.row.id)
        self.pages = len(self)
        self._wanted = wanted
        self._ends = [array("i", [_UNSEEN]) * len(numbers) for numbers in self._numbers] if wanted else []

    def __len__(self) -> int:
        return len(self._ids)

    def url(self, number: int) -> str:
        db = self._crawl.shards[self._shards[number]].db
        return str(first(db, "SELECT url FROM urls WHERE id = ?", self._ids[number]))

    def entry(self, number: int) -> Entry:
        shard = self._crawl.shards[self._shards[number]]
        return shard.entry(shard.url(self._ids[number]))

    def number_of(self, shard: int, url_id: int) -> int:
        """The page that a shard's URL id leads to, or NOT_A_PAGE."""
        number = self._numbers[shard][url_id]
        if number == _UNSEEN:
            number = self._numbers[shard][url_id] = self._resolve(shard, url_id)
        return number

    def _resolve(self, shard: int, url_id: int) -> int:
        row = self._crawl.shards[shard].url(url_id)
        entry = self._crawl.find(row.url) if row.outcome in (ELSEWHERE, Outcome.REDIRECT, Outcome.SKIPPED) else None
        if entry is None:
            return NOT_A_PAGE
        end = self._crawl.redirect_chain(entry)[-1]
        return max(self._numbers[end.shard][end.row.id], NOT_A_PAGE)

    def ends_of(self, page: int) -> list[int]:
        """Where each of a page's links leads, in document order: a number, or NOT_A_PAGE."""
        shard = self._shards[page]
        return self._follow(shard, self._crawl.shards[shard].links(self._ids[page]))

    def end_of(self, page: int, url: str) -> int | None:
        """Where a URL on a page leads; None if the crawl did not record it."""
        shard = self._shards[page]
        url_id = first(self._crawl.shards[shard].db, "SELECT id FROM urls WHERE url = ?", url)
        return None if url_id is None else self._follow(shard, [url_id])[0]

    def _follow(self, shard: int, links: Sequence[int]) -> list[int]:
        known = self._numbers[shard]
        return [number if (number := known[link]) >= 0 else self._end(shard, link) for link in links]

    def _end(self, shard: int, url_id: int) -> int:
        number = self.number_of(shard, url_id)
        if number != NOT_A_PAGE or not self._ends:
            return number
        if self._ends[shard][url_id] == _UNSEEN:
            self._ends[shard][url_id] = self._number_loose_end(shard, url_id)
        return self._ends[shard][url_id]

    def _number_loose_end(self, shard: int, url_id: int) -> int:
        entry = self._crawl.find(self._crawl.shards[shard].url(url_id).url)
        if entry is None:
            return NOT_A_PAGE
        end = self._crawl.redirect_chain(entry)[-1]
        if end.row.outcome == Outcome.INVALID or not (self._wanted and self._wanted(end.row.url)):
            return NOT_A_PAGE
        if self._ends[end.shard][end.row.id] == _UNSEEN:
            self._ends[end.shard][end.row.id] = len(self)
            self._shards.append(end.shard)
            self._ids.append(end.row.id)
        return self._ends[end.shard][end.row.id]


def hosts_with_pages(crawl: CrawlReader) -> int:
    return sum(first(shard.db, "SELECT count(*) FROM hosts WHERE pages > 0") for shard in crawl.shards)
