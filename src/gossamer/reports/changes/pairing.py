"""Sets each page of one crawl beside its counterpart in another, or says why it has none or cannot be compared."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from gossamer.frontier.revisits import UNSWEPT
from gossamer.reports.changes.comparing import Copy
from gossamer.reports.changes.noise import steady_address
from gossamer.reports.changes.proof import Absence, failed_for_now, is_known
from gossamer.store.documents import documents, has_text
from gossamer.store.fates import Fate, fate_of
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Found, Outcome, Purpose, Revisit
from gossamer.store.visits import Visit, met_in, visits_of
from gossamer.web.messages import GONE

_MEDIA = ("image/", "video/", "audio/")
_MOST_UNSTEADY = 100_000  # pages whose address holds a nonce
_BY_RESULT: dict[str | None, str] = {
    Revisit.FAILED: "they failed in this round, and their earlier copies stand",
    Revisit.DENIED: "they were refused or filtered in this round, and their earlier copies stand",
    None: "this round has not asked for them",
}


class Pair(NamedTuple):
    """With a doubt it is not compared. Otherwise a page that has no `old` was added, and one with no `new` removed."""

    url: str
    title: str | None
    old: Copy | None = None
    new: Copy | None = None
    doubt: str | None = None
    fate: str | None = None  # of one that was removed
    is_page: bool = True  # or a document; else another file, or a redirect
    is_linked: bool = True  # or else only embedded


def _texts(crawl: CrawlReader) -> Iterator[Entry]:
    return (Entry(*page) for page in chain(crawl.pages(), documents(crawl)))


def _copy(crawl: CrawlReader, entry: Entry) -> Copy:
    assert entry.capture
    return Copy(crawl.shards[entry.shard], entry.capture)


class Pairing:
    def __init__(self, old: CrawlReader, new: CrawlReader) -> None:
        self._old, self._new = old, new
        self._since, self._round = old.folder.round, new.folder.round
        self._are_rounds = old.folder.path.resolve() == new.folder.path.resolve() and self._since < self._round
        self._from_new, self._from_old = Absence(old, new, "the newer crawl"), Absence(new, old, "the older crawl")

    def __iter__(self) -> Iterator[Pair]:
        yield from filter(None, map(self._lost, _texts(self._old)))
        yield from map(self._present, _texts(self._new))
        yield from filter(None, map(self._other, self._new.entries((Outcome.FETCHED, Outcome.REDIRECT))))

    @property
    def awaits_sweep(self) -> bool:
        """Whether a page may have lost its last link without the round being able to prove it."""
        return self._are_rounds and any(shard.get(UNSWEPT, bool, False) for shard in self._new.shards)

    def is_added(self, page: Entry) -> bool:
        pair = self._present(page)
        return not (pair.old or pair.doubt)

    def _lost(self, page: Entry) -> Pair | None:
        url, now, copy = page.row.url, self._new.find(page.row.url), _copy(self._old, page)
        if has_text(now) or (not is_known(now) and self._twin(url)):
            return None
        doubt, title = self._from_new.doubt(url), copy.capture.title
        if now and is_known(now):
            if not doubt and now.row.outcome in (Outcome.FETCHED, Outcome.REDIRECT):
                return Pair(url, title, copy, _copy(self._new, now))
            return Pair(url, title, copy, doubt=doubt, fate=str(now.row.reason))
        if not self._are_rounds and self._new.tally().waiting:
            doubt = "the newer crawl has not reached them"
        elif not (doubt or self._are_rounds) and self._from_new.links_may_have_moved:
            doubt = "their links may have moved to a page that the newer crawl did not read"
        gone = next((visit.status for visit in self._visits(now)[:1] if visit.status in GONE), None) if now else None
        # A round lets a page go only after it has read every list.
        return Pair(url, title, copy, doubt=None if self._are_rounds else doubt, fate=_fate(gone))

    def _present(self, page: Entry) -> Pair:
        url, before, copy = page.row.url, self._old.find(page.row.url), _copy(self._new, page)
        before = before if is_known(before) else self._twin(url) or before
        if before and has_text(before):
            earlier = _copy(self._old, before)
            return Pair(url, copy.capture.title, earlier, copy, self._obstacle(before, page))
        is_news = self._are_rounds and self._came_by_an_edit(page)
        return Pair(url, copy.capture.title, None, copy, None if is_news else self._from_old.doubt(url))

    def _obstacle(self, before: Entry, now: Entry) -> str | None:
        assert before.capture
        assert now.capture
        if self._are_rounds and before.capture.id == now.capture.id:
            visits = self._visits(now)
            if not any(visit.is_answered for visit in visits):
                return _BY_RESULT[visits[0].result if visits else None]
        is_copied = now.capture.fetched_at == before.capture.fetched_at and now.capture.kind != "conversion"
        if is_copied and not (self._are_rounds or now.capture.wire_size):
            return "a sitemap dated them before the older crawl, so the newer one did not ask for them"
        if before.capture.truncated or now.capture.truncated:
            return "one of their copies was cut short"
        if failed_for_now(before) or failed_for_now(now):
            return "the last try for one of their copies failed"
        if (before.capture.kind == "conversion") != (now.capture.kind == "conversion") and self._renders_otherwise:
            return "only one of their copies was rendered"
        return None

    def _other(self, entry: Entry) -> Pair | None:
        """A redirect, a picture, or a file that a link leads to."""
        _, row, capture = entry
        if not capture or has_text(entry) or row.purpose & Purpose.LIST or Fate.named(fate_of(row)).role != "own":
            return None
        is_linked = bool(row.found & (Found.LINK | Found.SEED | Found.LISTED))
        if not (is_linked or capture.content_type.startswith(_MEDIA)):
            return None
        before = self._old.find(row.url) or self._twin(row.url)
        if not (before and before.capture and before.row.outcome in (Outcome.FETCHED, Outcome.REDIRECT)):
            return None
        if has_text(before) or before.capture.truncated or capture.truncated:
            return None
        return Pair(
            row.url, None, _copy(self._old, before), _copy(self._new, entry), is_page=False, is_linked=is_linked
        )

    def _visits(self, entry: Entry) -> list[Visit]:
        """Since the older round, the latest first."""
        visits = visits_of(self._new.shards[entry.shard], entry.row.id, self._round - self._since)
        return [visit for visit in visits if visit.round > self._since] if self._are_rounds else []

    def _came_by_an_edit(self, entry: Entry) -> bool:
        """Whether an edit first led to it, even if that round could not fetch it."""
        new = self._new
        path = filter(None, map(new.find, reversed(new.path_to(entry))))
        for step, parent in pairwise(path):
            if (met := met_in(new.shards[step.shard], step.row.id)) == 1:
                break
            visits = visits_of(new.shards[parent.shard], parent.row.id)
            if any(visit.round == met and visit.result == Revisit.NEW for visit in visits):
                return True
        return False

    @cached_property
    def _renders_otherwise(self) -> bool:
        return len({crawl.folder.spec().crawl_settings.rendering for crawl in (self._old, self._new)}) > 1

    @cached_property
    def _unsteady(self) -> tuple[dict[str, str | None], dict[str, str | None]]:
        """For each crawl, the URLs that hold a nonce and that the other lacks, by their address without it."""

        def of(crawl: CrawlReader, other: CrawlReader) -> dict[str, str | None]:
            found: dict[str, str | None] = {}
            for url in (row.url for shard in crawl.shards for row in shard.urls((Outcome.FETCHED,))):
                plain = steady_address(url)
                if plain != url and len(found) < _MOST_UNSTEADY and not is_known(other.find(url)):
                    found[plain] = None if plain in found else url  # of several, none is the one
            return found

        return of(self._old, self._new), of(self._new, self._old)

    def _twin(self, url: str) -> Entry | None:
        """In the older crawl."""
        plain = steady_address(url)
        twin = self._unsteady[0].get(plain) if plain != url and self._unsteady[1].get(plain) else None
        return self._old.find(twin) if twin else None


def _fate(status: int | None) -> str:
    return f"HTTP {status}" if status else "no longer linked"
