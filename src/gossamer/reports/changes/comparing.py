"""Compares two captures of one URL."""

from functools import partial
from itertools import islice
from typing import NamedTuple

from gossamer.crawler.visit.answers import without_scripts
from gossamer.crawler.visit.conditional import means_the_same
from gossamer.errors import GossamerError
from gossamer.offline.batches import Batch, StoredPage, run_batch, unpacker
from gossamer.reports.changes.alignment import Version
from gossamer.reports.changes.edits import Edit, Found, edits_between
from gossamer.reports.changes.noise import steady_address
from gossamer.reports.changes.outline import Line, Watched, outline
from gossamer.reports.changes.restless import Restless
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables
from gossamer.web.charsets import media_type
from gossamer.web.messages import parse_head

MAX_EDITS = 1000  # of one page

_unpack = unpacker(list[Line])


class Copy(NamedTuple):
    shard: ShardTables
    capture: Capture

    @property
    def has_text(self) -> bool:
        return self.capture.page or self.capture.title is not None


class UnreadableCopy(Exception):
    """Its text says why."""


class Comparison(NamedTuple):
    edits: list[Found]
    restless: set[int] = set()  # noqa: RUF012
    has_selection: bool = False


def are_identical(old: Copy, new: Copy) -> bool:
    """In their bytes, and in the headers that give those their meaning."""
    before, after = old.capture, new.capture
    if any(getattr(before, name) != getattr(after, name) for name in ("sha1", "size", "redirect_to", "status")):
        return False
    if (before.id, before.fetched_at) == (after.id, after.fetched_at) or not (before.page or after.page):
        return before.content_type == after.content_type
    try:
        was, now = (
            parse_head(head).headers if (head := copy.shard.http(copy.capture)[0]) else {} for copy in (old, new)
        )
    except GossamerError:  # a damaged record, whose body is known to be the same
        return before.noindex == after.noindex
    return means_the_same(was, now)


def compare(old: Copy, new: Copy, watched: Watched, *, with_noise: bool = False) -> Comparison:
    """Raises UnreadableCopy."""
    before, after = old.capture, new.capture
    if before.redirect_to or after.redirect_to:
        was, now = (each.redirect_to or "" for each in (before, after))
        is_drawn = was and now and any(copy.shard.second_look(copy.capture) for copy in (old, new))  # by lot
        is_noise = (is_drawn or steady_address(was) == steady_address(now)) and not with_noise
        if was == now and before.status != after.status:
            was, now, is_noise = f"HTTP {before.status} to {was}", f"HTTP {after.status} to {now}", False
        return Comparison([] if is_noise or was == now else [_own(after, Edit("redirect", was, now))])
    if not (old.has_text and new.has_text):
        return Comparison([_of_file(before, after)] if _differs(before, after) and not watched.select else [])
    if before.page and after.page and not watched.select and _differ_only_in_scripts(old, new):
        return Comparison([])
    versions = [_read(copy, watched, with_noise) for copy in (old, new)]
    edits = list(islice(edits_between(versions[0], versions[1], after.url), MAX_EDITS + 1))
    if not (edits or after.page or watched.select or watched.drop) and before.sha1 != after.sha1:
        edits = [_of_file(before, after)]
    return Comparison(edits, versions[0].marks | versions[1].marks, any(each.page.lines for each in versions))


def _differ_only_in_scripts(old: Copy, new: Copy) -> bool:
    """Or in comments and styles. Most pages that are made for each visit do, and this spares parsing them."""
    try:
        (was, before), (now, after) = (copy.shard.response(copy.capture) for copy in (old, new))
    except GossamerError:
        return False
    return bool(before) and means_the_same(was, now) and without_scripts(before) == without_scripts(after)


def _read(copy: Copy, watched: Watched, with_noise: bool) -> Restless:
    def version(capture: Capture) -> Version:
        if capture.warc is None:
            raise UnreadableCopy("its record was lost")
        batch = Batch(
            shard.folder, shard.number, [StoredPage(capture, capture.url, 0)], [partial(outline, watched=watched)]
        )
        ((answer,),) = run_batch(batch, shard)
        if answer.value is None:
            raise UnreadableCopy(answer.error)
        return Version(_unpack(answer.value), None if with_noise else capture.fetched_at)

    shard = copy.shard
    second = None if with_noise else shard.second_look(copy.capture)
    return Restless(version(copy.capture), version(second) if second else None)


def _differs(old: Capture, new: Capture) -> bool:
    """Of a file that was only checked, no more is known than its type and size."""
    if old.sha1 and new.sha1:
        return old.sha1 != new.sha1
    return _type(old) != _type(new) or (None not in (old.size, new.size) and old.size != new.size)


def _of_file(old: Capture, new: Capture) -> Found:
    def described(capture: Capture) -> str:
        size = f", {capture.size:,} bytes" if capture.size is not None else ""
        return f"{_type(capture)}{size}" + (f", SHA-1 {capture.sha1.hex()[:10]}" if capture.sha1 else "")

    return _own(new, Edit("file", described(old), described(new)))


def _own(capture: Capture, edit: Edit) -> Found:
    """It is never the template's."""
    return Found(edit, capture.url)


def _type(capture: Capture) -> str:
    return media_type(capture.content_type)[0] or "a file"
