"""What differs between two crawls of the same sites, or between two rounds of one."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain

from msgspec import to_builtins

from gossamer.errors import GossamerError, UsageError
from gossamer.offline.unreadable import Unreadable, unreadable_among
from gossamer.output.escaping import clip
from gossamer.output.rows import Row
from gossamer.output.wording import counted
from gossamer.reports.changes.broken import newly_broken
from gossamer.reports.changes.comparing import MAX_EDITS, Copy, UnreadableCopy, are_identical, compare
from gossamer.reports.changes.edits import MAX_EDIT, Edit
from gossamer.reports.changes.outline import Watched
from gossamer.reports.changes.pairing import Pair, Pairing
from gossamer.reports.changes.templates import Edited, EditPool
from gossamer.store.database import first
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rounds import at_round, started_at

FIELDS = ("url", "change", "title", "detail", "broken_from", "what", "edits", "pages")
CHANGES = ("added", "removed", "changed", "broken")
KINDS = (
    *("text", "entry", "link", "image", "button", "title", "description", "noindex", "canonical", "redirect", "file"),
    *("side", "template"),
)

_EXCERPT = 80


class Changes:
    """Iterate for the rows. After that, the attributes sum up, and `str()` gives that in a line."""

    def __init__(
        self,
        old: CrawlFolder,
        new: CrawlFolder,
        select: str | None = None,
        drop: str | None = None,
        noise: bool = False,
    ) -> None:
        from gossamer.page.text.main_text import check_selector

        for selector in filter(None, (select, drop)):
            check_selector(selector)
        self._folders, self._watched, self._with_noise = (old, new), Watched(select, drop), noise
        self.counts: dict[str, int] = {}
        self.noisy = 0  # of the unchanged pages, those that differ by noise
        self._reset()

    def _reset(self) -> None:
        self._undecided: Counter[str] = Counter()
        self._unread: dict[str, str] = {}
        self._notes: list[str] = []
        self._tally: Counter[str] = Counter()
        self._has_selection = False

    @property
    def unreadable(self) -> Unreadable | None:
        return unreadable_among(self._unread)

    @property
    def not_compared(self) -> int:
        return self._undecided.total() + len(self._unread)

    @property
    def left_out(self) -> list[str]:
        notes = [f"{count:,} page(s) were not compared: {why}." for why, count in self._undecided.items()]
        return [*notes, *([f"Not compared: {self.unreadable}"] if self._unread else []), *self._notes]

    def __str__(self) -> str:
        unwatched = " or outside what is watched" if any(self._watched) else ""
        noise = f" ({self.noisy:,} differ only by noise{unwatched})" if self.noisy else ""
        rest = f", {self.not_compared:,} not compared" if self.not_compared else ""
        template = f" The template changed on {counted(pages, 'page')}." if (pages := self._tally["template"]) else ""
        return ", ".join(f"{count:,} {change}" for change, count in self.counts.items()) + f"{noise}{rest}.{template}"

    def __iter__(self) -> Iterator[Row]:
        self.counts = dict.fromkeys((*CHANGES, "unchanged"), 0)
        self._reset()
        with ExitStack() as opened:
            old, new = (opened.enter_context(CrawlReader(folder)) for folder in self._folders)
            pool, pairing = opened.enter_context(EditPool()), Pairing(old, new)
            if last_looked(new) < last_looked(old):
                self._notes.append("The first crawl is the newer one, so all is reversed: what was added is removed.")
            broken = newly_broken(old, new, pairing.is_added)
            for pair in pairing:
                if pair.doubt:
                    self._undecided[pair.doubt] += 1
                elif pair.old and pair.new:
                    self._compare(pair, pair.old, pair.new, pool)
                else:
                    change, linked_from = "removed" if pair.old else "added", broken.pop(pair.url, ("", []))[1]
                    yield self._row(pair.url, change, pair.title, pair.fate, linked_from)
            yield from self._changed(pool)
            if self._tally["unlinking"] and pairing.awaits_sweep:
                self._notes.append("A page that lost its last link is not listed until a round has read every list.")
            for url, (detail, pages) in broken.items():
                yield self._row(url, "broken", None, detail, pages)
        if self._unread and not any(self.counts.values()):
            raise GossamerError(f"Nothing was compared, since {self.unreadable}")

    def _compare(self, pair: Pair, old: Copy, new: Copy, pool: EditPool) -> None:
        if not (is_same := are_identical(old, new)):
            try:
                comparison = compare(old, new, self._watched, with_noise=self._with_noise)
            except UnreadableCopy as error:
                self._unread[pair.url] = str(error)
                return
            pool.add(pair.url, pair.title, comparison.edits[:MAX_EDITS], comparison.restless)
            self._has_selection |= comparison.has_selection
            self._tally["cut"] += len(comparison.edits) > MAX_EDITS
            self._tally["files"] += bool(comparison.edits) and not pair.is_page
        if pair.is_page:
            pool.count_page(pair.url)
            self._tally["same" if is_same else "differing"] += 1
        elif is_same and new.capture.warc is None and pair.is_linked and not new.capture.redirect_to:
            self._tally["checked"] += 1

    def _changed(self, pool: EditPool) -> Iterator[Row]:
        tally = self._tally
        self.noisy = tally["differing"] + tally["files"] - pool.settle()
        self.counts["unchanged"] = tally["same"] + self.noisy
        for edited in chain(pool.pages(), pool.templates()):
            tally["template"] += len(edited.pages)
            tally["unlinking"] += any(edit.kind in ("entry", "link") and edit.old for edit in edited.edits)
            tally["clipped"] += any(max(len(edit.old), len(edit.new)) >= MAX_EDIT - 1 for edit in edited.edits)
            yield self._row(edited.url, "changed", edited.title, detail_of(edited.edits, len(edited.pages)), [], edited)
        if self._watched.select and tally["differing"] and not self._has_selection:
            self._notes.append(f"--select {self._watched.select} matches nothing on the pages that differ.")
        if tally["cut"]:
            self._notes.append(f"Of {counted(tally['cut'], 'page')}, only the first {MAX_EDITS:,} edits are given.")
        if count := tally["clipped"]:
            self._notes.append(f"Of {counted(count, 'page')}, an edit is cut at {MAX_EDIT:,} characters.")
        if count := tally["checked"]:
            self._notes.append(f"Of {counted(count, 'linked file')}, only the size was compared; --assets stores them.")

    def _row(
        self,
        url: str,
        change: str,
        title: str | None,
        detail: str | None,
        links: list[str],
        edited: Edited | None = None,
    ) -> Row:
        self.counts[change] += 1
        edits, pages = (edited.edits, edited.pages) if edited else ([], [])
        values = (
            url,
            change,
            title,
            detail,
            links,
            kinds_of(edits, is_template=bool(pages)),
            to_builtins(edits),
            pages,
        )
        return dict(zip(FIELDS, values, strict=True))


def folders_to_compare(
    folder: CrawlFolder, newer: CrawlFolder | None = None, since: int | None = None
) -> tuple[CrawlFolder, CrawlFolder]:
    """The older and the newer. Without a second crawl they are two rounds: by default the last two."""
    if newer and since:
        raise UsageError("--since compares the rounds of one crawl. With two crawls, --round chooses the older one's.")
    if newer:
        return folder, newer
    if (number := folder.round) == 1:
        remedy = "Name a later round" if folder.is_earlier else "Run `gossamer refresh` on it, or name a second crawl"
        raise UsageError(f"{folder.location} has nothing before round 1 to compare it with. {remedy}.")
    if since is not None and since >= number:
        raise UsageError(f"--since must name a round before round {number}, not {since}.")
    return at_round(folder.latest, number - 1 if since is None else since), folder


def kinds_of(edits: list[Edit], *, is_template: bool = False) -> list[str]:
    return list(dict.fromkeys(["template"] * is_template + ["side" if edit.side else edit.kind for edit in edits]))


def detail_of(edits: list[Edit], pages: int = 0) -> str:
    """The first edit of the content, or else of the side matter. `pages` are those of a template."""
    edit, *others = sorted(edits, key=lambda edit: edit.side)
    if edit.kind == "redirect" and not edit.old:
        said = f"redirects to {edit.new}"
    else:
        said = " → ".join(f"“{clip(text, _EXCERPT)}”" for text in (edit.old, edit.new))
    where = f"on {counted(pages, 'page')}: " if pages else "in side matter: " if edit.side else ""
    return where + said + (f", and {len(others):,} more" if others else "")


def last_looked(crawl: CrawlReader) -> tuple[float, int]:
    """When it last looked at its sites."""
    latest = max(first(shard.db, "SELECT max(fetched_at) FROM captures") or 0.0 for shard in crawl.shards)
    return max(latest, started_at(crawl.folder, number) if (number := crawl.folder.round) > 1 else 0.0), number
