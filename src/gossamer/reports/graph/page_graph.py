"""The link graph between pages, with redirects resolved and shards joined."""

from array import array
from collections.abc import Iterator

from gossamer.store.database import first
from gossamer.store.reader import CrawlReader, PageEntry
from gossamer.store.rows import ELSEWHERE, Outcome

NOT_A_PAGE = -1
_UNRESOLVED = -2


class PageGraph:
    """Numbers the pages from 0, in fetch order. Takes four bytes a known URL and twelve a page."""

    def __init__(self, crawl: CrawlReader) -> None:
        self._crawl = crawl
        self._numbers = [
            array("i", [_UNRESOLVED]) * ((first(shard.db, "SELECT max(id) FROM urls") or 0) + 1)
            for shard in crawl.shards
        ]
        self._shards, self._ids = array("I"), array("Q")
        for number, page in enumerate(crawl.pages()):
            self._numbers[page.shard][page.row.id] = number
            self._shards.append(page.shard)
            self._ids.append(page.row.id)

    def __len__(self) -> int:
        return len(self._ids)

    def page(self, number: int) -> PageEntry:
        shard, row, capture = (reader := self._crawl.shards[self._shards[number]]).entry(reader.url(self._ids[number]))
        assert capture
        return PageEntry(shard, row, capture)

    def number_of(self, shard: int, url_id: int) -> int:
        """The page that a shard's URL id leads to, or NOT_A_PAGE."""
        number = self._numbers[shard][url_id]
        if number == _UNRESOLVED:
            number = self._numbers[shard][url_id] = self._resolve(shard, url_id)
        return number

    def _resolve(self, shard: int, url_id: int) -> int:
        row = self._crawl.shards[shard].url(url_id)
        entry = self._crawl.find(row.url) if row.outcome in (ELSEWHERE, Outcome.REDIRECT) else None
        if entry is None:
            return NOT_A_PAGE
        end = self._crawl.redirect_chain(entry)[-1]
        return max(self._numbers[end.shard][end.row.id], NOT_A_PAGE)

    def targets(self, number: int) -> list[int]:
        """The distinct other pages that a page links to, in document order."""
        shard = self._shards[number]
        found = dict.fromkeys(
            [self.number_of(shard, link) for link in self._crawl.shards[shard].links(self._ids[number])]
        )
        return [target for target in found if target not in (NOT_A_PAGE, number)]

    def adjacency(self) -> Iterator[tuple[int, list[int]]]:
        return ((number, self.targets(number)) for number in range(len(self)))
