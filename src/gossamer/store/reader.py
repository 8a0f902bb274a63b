"""A snapshot of a crawl, finished or running. Readers see whole commits and never block the writer."""

import heapq
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gossamer.errors import UsageError
from gossamer.reasons import Why
from gossamer.store import database
from gossamer.store.database import columns
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import ELSEWHERE, Capture, Outcome, Scraped, Share, Tally, UrlRow
from gossamer.store.tables import CAPTURES, Closing, ShardTables

MAX_REDIRECTS = 20
_SPELLINGS = 4

_URL_FIELDS = len(UrlRow.__struct_fields__)
_PAGES = f"SELECT {columns(UrlRow, 'u.')}, {columns(Capture, 'c.')} FROM captures c JOIN urls u ON u.id = c.url_id"
_BEST_ALIAS = (
    "SELECT u.depth, length(u.url), u.url FROM captures c JOIN urls u ON u.id = c.url_id "
    "WHERE c.sha1 = ? AND c.page ORDER BY 1, 2, 3 LIMIT 1"
)


class Entry(NamedTuple):
    """A known URL: its shard, its row and its current capture."""

    shard: int
    row: UrlRow
    capture: Capture | None


class PageEntry(NamedTuple):
    shard: int
    row: UrlRow
    capture: Capture


class ShardReader(ShardTables):
    def __init__(self, folder: CrawlFolder, number: int, *, snapshot: bool = True) -> None:
        with database.storage_errors(folder.path):
            super().__init__(folder, number, database.open_for_reading(folder.database_path(number)))
            try:
                if snapshot:
                    self.db.execute("BEGIN")
                if snapshot and folder.is_earlier and self.get("round", int, 1) > folder.round:
                    self._go_back(folder.round)
                self.commit_number = self.last_commit
            except BaseException:
                self.close()
                raise

    def _go_back(self, round_: int) -> None:
        from gossamer.store.past import roll_back

        self.detach()
        roll_back(self.db, round_)
        if self.round > round_:
            raise UsageError(
                f"Round {round_} of {self.folder.location} was lost with a damaged database. Name a later one."
            )

    def entry(self, row: UrlRow) -> Entry:
        return Entry(self.number, row, self.capture(row.capture) if row.capture else None)

    def pages(self, order: str = "c.id") -> Iterator[PageEntry]:
        for row in self.db.execute(f"{_PAGES} WHERE c.page ORDER BY {order}"):
            yield PageEntry(self.number, UrlRow(*row[:_URL_FIELDS]), Capture(*row[_URL_FIELDS:]))

    def captures_changed_since(self, commit: int) -> Iterator[Capture]:
        """Captures made, rescored or retired after a commit."""
        return (Capture(*row) for row in self.db.execute(f"{CAPTURES} WHERE changed > ? ORDER BY changed", (commit,)))


class CrawlReader(Closing):
    def __init__(self, folder: CrawlFolder | str | os.PathLike[str]) -> None:
        self.folder = folder if isinstance(folder, CrawlFolder) else CrawlFolder(folder)
        self.shards = [ShardReader(self.folder, number) for number in range(self.folder.shards)]
        self._first_alias = lru_cache(maxsize=4096)(self._find_first_alias)

    def close(self) -> None:
        for shard in self.shards:
            shard.close()

    def tally(self) -> Tally:
        return add_up([shard.committed_tally() for shard in self.shards])

    def tally_with_fates(self) -> Tally:
        return add_up([shard.tally_with_fates() for shard in self.shards])

    def pages(self) -> Iterator[PageEntry]:
        """Pages in fetch order."""
        return heapq.merge(*(shard.pages() for shard in self.shards), key=lambda page: page.capture.fetched_at)

    def pages_by_score(self) -> Iterator[PageEntry]:
        ranked = (shard.pages("c.score DESC, c.id") for shard in self.shards)
        return heapq.merge(*ranked, key=lambda page: -(page.capture.score or 0))

    def entries(self, outcomes: Sequence[str] = tuple(Outcome)) -> Iterator[Entry]:
        """Every known URL with one of these outcomes, once, shard by shard."""
        for shard in self.shards:
            for row in shard.urls(outcomes):
                if row.host is not None or self._holder(row.url, shard.number) == shard.number:
                    yield shard.entry(row)

    def _holder(self, url: str, known_to: int) -> int:
        """Invalid URLs, and those outside a whitelist, are not sent to an owner: several shards may hold one."""
        entry = self.find(url) if len(self.shards) > 1 else None
        return entry.shard if entry else known_to

    def find(self, url: str) -> Entry | None:
        """A normalised URL's entry; None if it is unknown, or still on its way to its shard."""
        owner = [self.shards[self.folder.layout.shard_of(url)]] if url.startswith(("http://", "https://")) else []
        for shard in (*owner, *self.shards):
            row = shard.find(url)
            if row and row.outcome != ELSEWHERE:
                return shard.entry(row)
        return None

    def original(self, entry: Entry) -> Entry:
        """The entry itself, unless it was skipped as another spelling of one."""
        for _ in range(_SPELLINGS):
            if not (reason := entry.row.reason) or reason.kind is not Why.COPY:
                break
            entry = self.find(str(reason.details[0])) or entry
        return entry

    def redirect_chain(self, entry: Entry) -> list[Entry]:
        """The entry and those it redirects through. If the last is still a redirect, the chain loops or is cut."""
        chain = [self.original(entry)]
        while (last := chain[-1]).row.outcome == Outcome.REDIRECT and len(chain) <= MAX_REDIRECTS:
            target = self.find(last.capture.redirect_to) if last.capture and last.capture.redirect_to else None
            target = target and self.original(target)
            if target is None or any(target.row.url == step.row.url for step in chain):
                break
            chain.append(target)
        return chain

    def alias_of(self, capture: Capture) -> str | None:
        """Among whole pages with the same bytes, the shallowest and shortest URL stands for the others."""
        first = self._first_alias(capture.sha1) if capture.page and not capture.truncated else capture.url
        return None if first == capture.url else first

    def _find_first_alias(self, sha1: bytes | None) -> str:
        return str(min(row for shard in self.shards for row in shard.db.execute(_BEST_ALIAS, (sha1,)))[2])

    def body(self, entry: Entry | PageEntry) -> bytes:
        return self.shards[entry.shard].body(entry.capture) if entry.capture else b""

    def links_from(self, entry: Entry | PageEntry) -> list[str]:
        """A page's distinct valid links, in document order."""
        shard = self.shards[entry.shard]
        return [shard.url(target).url for target in shard.links(entry.row.id)]

    def links_to(self, url: str) -> Iterator[str]:
        for shard in self.shards:
            if row := shard.find(url):
                yield from (shard.url(source).url for source in shard.sources_of(row.id))

    def path_to(self, entry: Entry) -> list[str]:
        """The shortest known path from a seed, ending with the entry's URL."""
        path = {entry.row.url: None}
        step: Entry | None = entry
        while step and step.row.parent and (parent := self.shards[step.shard].url(step.row.parent).url) not in path:
            path[parent] = None
            step = self.find(parent)
        return list(reversed(path))


def add_up(tallies: Sequence[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.pages += tally.pages
        total.requests += tally.requests
        total.bytes += tally.bytes
        total.empty_shells += tally.empty_shells
        total.a_shell = total.a_shell or tally.a_shell
        for outcome, count in tally.outcomes.items():
            if count and outcome != ELSEWHERE:
                total.outcomes[outcome] = total.outcomes.get(outcome, 0) + count
        for shares, sums in ((tally.fates, total.fates), (tally.revisits, total.revisits)):
            for name, share in shares.items():
                joined = sums.setdefault(name, Share())
                joined.count, joined.example = joined.count + share.count, joined.example or share.example
    total.scraped = _scraped([tally.scraped for tally in tallies if tally.scraped])
    return total


def _scraped(parts: list[Scraped]) -> Scraped | None:
    """A shard that a kill kept from beginning the latest generation has nothing yet."""
    if not parts:
        return None
    latest = max(parts, key=lambda part: part.generation)
    parts = [part for part in parts if part.generation == latest.generation]
    shares = [part.other_data for part in parts]
    other_data = Share(sum(share.count for share in shares), max(share.example for share in shares))
    return Scraped(latest.generation, latest.code, sum(part.items for part in parts), other_data)
