"""Renaming crawls, and the bin in which deleted ones wait. Each is one move of a folder, so nothing is half done."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from gossamer.api.recrawling import way_from
from gossamer.errors import GossamerError
from gossamer.moving import move
from gossamer.spec.problems import quoted
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder, write_atomically
from gossamer.workspace.campaign import ACTIVE_STATES
from gossamer.workspace.campaign_list import row_of
from gossamer.workspace.credentials import held_for, take_from
from gossamer.workspace.errors import Conflict, NotFound
from gossamer.workspace.jobs import BackgroundJob, no_jobs_in, wait_until
from gossamer.workspace.root import Workspace

_ABOUT, _CRAWL = "about.json", "crawl"
_EXITING = 20.0  # seconds that the process of a crawl which has just ended is waited for


class Deleted(msgspec.Struct):
    id: str
    name: str
    folder: str  # where it lay, under the root
    deleted_at: float
    pages: int
    bytes: int


def rename(workspace: Workspace, name: str, new_name: str) -> None:
    with workspace.changing():
        place = _idle_place(workspace, name, "rename")
        if new_name != name:
            workspace.check_free(new_name)
            with no_jobs_in(jobs := workspace.jobs_of(name)):
                _relocate(workspace, place, target := workspace.root / new_name)
                shutil.rmtree(workspace.jobs_of(new_name), ignore_errors=True)
                with suppress(OSError):  # a crawl that the server never ran has none
                    move(jobs, workspace.jobs_of(new_name))
            held_for(str(target)).add(take_from(str(place)))


def delete(workspace: Workspace, name: str) -> Deleted:
    with workspace.changing():
        place, row = _idle_place(workspace, name, "delete"), row_of(workspace, name)
        folder = place.relative_to(workspace.root).as_posix()
        deleted = Deleted(os.urandom(8).hex(), name, folder, time.time(), row["pages"], row["bytes"])
        with no_jobs_in(jobs := workspace.jobs_of(name)), storage_errors(workspace.root):
            write_atomically(workspace.bin / deleted.id / _ABOUT, msgspec.json.encode(deleted))
            _relocate(workspace, place, workspace.bin / deleted.id / _CRAWL)
            shutil.rmtree(jobs, ignore_errors=True)
        take_from(str(place))
    return deleted


def in_the_bin(workspace: Workspace) -> list[Deleted]:
    """The latest first."""
    found = []
    for crawl in workspace.bin.glob(f"*/{_CRAWL}"):
        with suppress(OSError, msgspec.DecodeError):
            found.append(msgspec.json.decode(crawl.with_name(_ABOUT).read_bytes(), type=Deleted))
    return sorted(found, key=lambda each: -each.deleted_at)


def restore(workspace: Workspace, name: str, id: str | None = None, new_name: str | None = None) -> str:
    """Of several deleted under one name, the latest unless `id` says which. Returns its name."""
    with workspace.changing():
        wanted = (each for each in in_the_bin(workspace) if each.name == name and id in (None, each.id))
        if (deleted := next(wanted, None)) is None:
            raise NotFound(f"The bin holds no crawl called {quoted(name)}.")
        if new_name not in (None, name):
            workspace.check_free(name := str(new_name))
        target = workspace.root / (deleted.folder if name == deleted.name else name)
        if os.path.lexists(target):
            raise Conflict(f"The name {quoted(name)} has been taken since. Restore it under another.")
        _relocate(workspace, workspace.bin / deleted.id / _CRAWL, target)
        shutil.rmtree(workspace.bin / deleted.id, ignore_errors=True)
    return name


def erase(workspace: Workspace, id: str) -> None:
    """For good."""
    with workspace.changing(), storage_errors(workspace.bin):
        if not re.fullmatch(r"[0-9a-f]{16}", id) or not (entry := workspace.bin / id).is_dir():
            raise NotFound(f"The bin holds nothing under {quoted(id)}.")
        _check_unused(workspace, entry / _CRAWL)
        with suppress(FileNotFoundError):
            move(entry / _CRAWL, entry / "erased")  # so that half a crawl is never offered for restoring
    with storage_errors(workspace.bin):
        shutil.rmtree(entry)


def _idle_place(workspace: Workspace, name: str, verb: str) -> Path:
    """A damaged crawl has no state, and can be moved too."""
    place = Path(workspace.place_of(name))
    job, folder = BackgroundJob(workspace.jobs_of(name) / "crawl"), CrawlFolder(place)
    is_active = row_of(workspace, name)["state"] in ACTIVE_STATES
    if is_active or not wait_until(lambda: not (job.is_active or folder.is_running), _EXITING):
        raise Conflict(f"{name} is running or scheduled. Stop it before you {verb} it.")
    _check_unused(workspace, place)
    return place


def _check_unused(workspace: Workspace, place: Path) -> None:
    for recrawl, earlier in _recrawls(workspace):
        if earlier == place and recrawl.is_running:
            raise Conflict(f"{recrawl.name} is running, and reads this crawl to find what changed. Stop it first.")


def _relocate(workspace: Workspace, place: Path, target: Path) -> None:
    """A recrawl records the way to its earlier crawl, which has to stay true whichever of the two moves."""
    pairs = [(recrawl.path, earlier) for recrawl, earlier in _recrawls(workspace) if place in (recrawl.path, earlier)]
    with storage_errors(workspace.root):
        target.parent.mkdir(parents=True, exist_ok=True)
        move(place, target)
        for pair in pairs:
            recrawl, earlier = (target if each == place else each for each in pair)
            CrawlFolder(recrawl).amend_manifest(previous=way_from(recrawl, earlier))


def _recrawls(workspace: Workspace) -> Iterator[tuple[CrawlFolder, Path]]:
    """Each with the place of its earlier crawl."""
    listed = (Path(workspace.place_of(name)) for name in workspace.names())
    for place in (*listed, *workspace.bin.glob(f"*/{_CRAWL}")):
        with suppress(GossamerError, OSError):
            if previous := (folder := CrawlFolder(place)).manifest.previous:
                yield folder, Path(os.path.normpath(folder.path / previous))
