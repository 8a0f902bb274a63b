"""What differs between two crawls of the same sites."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from gossamer.errors import GossamerError
from gossamer.frontier.retries import may_pass
from gossamer.offline.analyser import Analyser
from gossamer.offline.unreadable import Unreadable
from gossamer.output.rows import Row
from gossamer.page.documents.kinds import HTML, may_be_document
from gossamer.page.documents.pages import type_of
from gossamer.page.page import Page
from gossamer.reports.audit.targets import BROKEN, Targets
from gossamer.store.documents import documents, has_text
from gossamer.store.fates import Fate, fate_of
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, Entry, PageEntry
from gossamer.store.rows import Found, Outcome

FIELDS = ("url", "change", "title", "detail", "broken_from")

_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:\w{3,9},? )?(?:\d\d? \w{3,9}|\w{3,9} \d\d?,?) \d{4}"
_DAY_AND = rf"(?:{_DAY})(?:T|,? (?:at )?)"
# A time to the second is a clock. A date, or a time to the minute, may be news, unless it says when the page was made.
_TIMESTAMP = re.compile(
    r"\b(?:generated|rendered|served|updated|modified):? (?:on |at |in )?"
    rf"(?:(?:{_DAY_AND})?\d\d?:\d\d[\d:.]*(?: ?[AP]M)?|{_DAY}|[\d.]+ ?(?:m?s|seconds?)\b)"
    rf"|(?:{_DAY_AND})?(?<![\d:])\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: ?[AP]M)?",
    re.IGNORECASE,
)
_BATCH = 1000
_EXCERPT = 80


def lasting_text(page: Page) -> list[str]:
    """The words of a page's title and main text, without timestamps."""
    from gossamer.page.text.main_text import main_text

    title = page.document.select("title")
    text = f"{title[0].text if title else ''} {(type_of(page) == HTML and main_text(page)) or page.text}"
    return _TIMESTAMP.sub("(time)", " ".join(text.split())).split()


class Changes:
    """Iterate for one row a URL. After that, `counts` and `left_out` sum up."""

    def __init__(self, old: CrawlFolder, new: CrawlFolder) -> None:
        self._folders = old, new
        self.counts: dict[str, int] = {}
        self._undecided: Counter[str] = Counter()
        self.unreadable: Unreadable | None = None

    @property
    def left_out(self) -> list[str]:
        notes = [f"{count:,} page(s) were not compared: {why}." for why, count in self._undecided.items()]
        return [*notes, f"Not compared: {self.unreadable}"] if self.unreadable else notes

    def __iter__(self) -> Iterator[Row]:
        self.counts = dict.fromkeys(("added", "removed", "changed", "broken", "unchanged"), 0)
        self._undecided.clear()
        self.unreadable = None
        with CrawlReader(self._folders[0]) as old, CrawlReader(self._folders[1]) as new:
            broken = _newly_broken(old, new)
            for url, change, title, detail in self._removed(old, new):
                yield self._row(url, change, title, detail, broken.pop(url, ("", []))[1])
            for url, change, title, detail in self._added_and_changed(old, new):
                yield self._row(url, change, title, detail, [])
            for url, (detail, pages) in broken.items():
                yield self._row(url, "broken", None, detail, pages)
        if self.unreadable and not any(self.counts.values()):
            raise GossamerError(f"Nothing was compared, since {self.unreadable}")

    def _row(self, url: str, change: str, *rest: Any) -> Row:
        self.counts[change] += 1
        return dict(zip(FIELDS, (url, change, *rest), strict=True))

    def _removed(self, old: CrawlReader, new: CrawlReader) -> Iterator[tuple[str, str, str | None, str | None]]:
        unfinished = bool(new.tally().outcomes.get(Outcome.QUEUED))
        for page in chain(old.pages(), documents(old)):
            _, row, capture = page
            now = new.find(row.url)
            if has_text(now):
                continue
            if now.row.outcome == Outcome.QUEUED if now else unfinished:
                self._undecided["the newer crawl has not reached them"] += 1
            elif now and _is_unread_document(now):
                self._undecided["they are documents that the newer crawl did not read"] += 1
            elif now and _failed_for_now(now):
                self._undecided["they failed in the newer crawl in a way that may pass"] += 1
            elif not now and _is_behind_a_failure(old.path_to(Entry(*page)), new):
                self._undecided["a page that led to them failed in the newer crawl"] += 1
            else:
                yield row.url, "removed", capture.title, _fate(now)

    def _added_and_changed(
        self, old: CrawlReader, new: CrawlReader
    ) -> Iterator[tuple[str, str, str | None, str | None]]:
        differing: dict[str, PageEntry] = {}
        for page in chain(new.pages(), documents(new)):
            before = old.find(page.row.url)
            if before and before.capture and has_text(before):
                if before.capture.truncated or page.capture.truncated:
                    self._undecided["one of their copies was cut short"] += 1
                elif _failed_for_now(before) or _failed_for_now(Entry(*page)):
                    self._undecided["the last try for one of their copies failed"] += 1
                elif before.capture.sha1 == page.capture.sha1:
                    self.counts["unchanged"] += 1
                else:
                    differing[page.row.url] = page
            elif before and (
                before.row.outcome == Outcome.QUEUED or _failed_for_now(before) or _is_unread_document(before)
            ):
                self._undecided["the older crawl knew of them but did not get them"] += 1
            elif not before and _is_behind_a_failure(new.path_to(Entry(*page)), old):
                self._undecided["a page that leads to them failed in the older crawl"] += 1
            else:
                yield page.row.url, "added", page.capture.title, None
            if len(differing) == _BATCH:
                yield from self._changed(old, new, differing)
                differing = {}
        yield from self._changed(old, new, differing)

    def _changed(
        self, old: CrawlReader, new: CrawlReader, pages: dict[str, PageEntry]
    ) -> Iterator[tuple[str, str, str | None, str | None]]:
        if not pages:
            return
        with Analyser(old) as earlier, Analyser(new) as later:
            before = {url: " ".join(words) for url, words in earlier.map(lasting_text, list(pages), strict=False)}
            for url, words in later.map(lasting_text, list(before), strict=False):
                if (former := before[url].split()) == words:
                    self.counts["unchanged"] += 1
                else:
                    yield url, "changed", pages[url].capture.title, _first_difference(former, words)
            for unread in filter(None, (earlier.unreadable(), later.unreadable())):
                known = self.unreadable or unread._replace(pages=0)
                self.unreadable = known._replace(pages=known.pages + unread.pages)


def _is_unread_document(entry: Entry) -> bool:
    _, row, capture = entry
    return bool(row.outcome == Outcome.FETCHED and capture and may_be_document(row.url, capture.content_type))


def _failed_for_now(entry: Entry) -> bool:
    """Or was cut short, so that some of its links may be missing."""
    is_cut = bool(entry.capture and entry.capture.truncated and entry.row.outcome == Outcome.FETCHED)
    is_turned_away = bool(entry.row.found & Found.SEED and entry.capture and entry.capture.status in (401, 403))
    return (
        is_cut
        or is_turned_away
        or entry.row.outcome == Outcome.NETWORK_ERROR
        or may_pass(Fate.named(fate_of(entry.row)))
    )


def _is_behind_a_failure(path: list[str], crawl: CrawlReader) -> bool:
    """Whether the last step of a path that a crawl knows failed there."""
    known = next(filter(None, map(crawl.find, reversed(path))), None)
    return bool(known and _failed_for_now(known))


def _fate(entry: Entry | None) -> str:
    if entry is None:
        return "no longer linked"
    if entry.capture and entry.capture.redirect_to:
        return f"redirects to {entry.capture.redirect_to}"
    return str(entry.row.reason or "no longer a page")


def _first_difference(before: list[str], after: list[str]) -> str:
    def common(one: list[str], other: list[str]) -> int:
        return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))

    start = common(before, after)
    end = common(before[start:][::-1], after[start:][::-1])
    old, new = (" ".join(words[start : len(words) - end]) for words in (before, after))
    return " → ".join(f"“{text[:_EXCERPT]}{'…' * (len(text) > _EXCERPT)}”" for text in (old, new))


def _newly_broken(old: CrawlReader, new: CrawlReader) -> dict[str, tuple[str, list[str]]]:
    """For each broken URL, why, and the pages whose link to it worked before or is new."""
    then, now = Targets(old), Targets(new)
    found: defaultdict[str, list[str]] = defaultdict(list)

    @lru_cache(maxsize=100_000)
    def broken_now(shard: int, target: int) -> str | None:
        url = new.shards[shard].url(target).url
        return url if _fault(now, url) else None

    for page in new.pages():
        shard = new.shards[page.shard]
        targets = dict.fromkeys((*shard.links(page.row.id), *shard.assets(page.row.id)))
        if urls := [url for target in targets if (url := broken_now(page.shard, target))]:
            linked_before = set()
            if before := old.find(page.row.url):
                earlier, source = old.shards[before.shard], before.row.id
                linked_before = {earlier.url(n).url for n in (*earlier.links(source), *earlier.assets(source))}
            for url in urls:
                if url not in linked_before or not (_fault(then, url) or then.judge(url).unchecked):
                    found[url].append(page.row.url)
    return {url: (_fault(now, url) or "", pages) for url, pages in found.items()}


def _fault(targets: Targets, url: str) -> str | None:
    return next((fault.detail for fault in targets.judge(url).faults if fault.kind in (BROKEN, "redirect_loop")), None)
