"""The crawls under one folder, and the specs that were sent for them."""

import os
import re
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from msgspec import structs
from platformdirs import user_cache_path

from gossamer.api.spec_checks import check_spec
from gossamer.crawler.run.planning import lay_out, next_spec
from gossamer.errors import GossamerError, UsageError
from gossamer.spec.model import SPEC_PREFIX, CrawlSpec
from gossamer.spec.problems import invalid, quoted
from gossamer.spec.stores.base import in_order, key_of
from gossamer.spec.stores.files import FileStore
from gossamer.store.database import storage_errors
from gossamer.store.folder import MANIFEST, SHARED_MANIFEST, CrawlFolder, is_shared
from gossamer.web.urls import hostname_of
from gossamer.workspace.admission import admit, admitted
from gossamer.workspace.campaign import ACTIVE_STATES, Campaign, check_runnable
from gossamer.workspace.credentials import Credentials, held_for, take_from
from gossamer.workspace.errors import Conflict, NotFound
from gossamer.workspace.jobs import BackgroundJob, wait_until

OWN_FOLDER = ".gossamer"
NESTED = ":"  # stands for the slash in the name of a crawl one folder down
_NEW_NAME = re.compile(r"\w(?:[\w. -]{0,58}\w)?")
_PATIENCE = 60.0


class Workspace:
    """`root` is a folder of crawls, or else one crawl: its folder or a cluster's URL."""

    def __init__(self, root: str | os.PathLike[str], *, public_only: bool = False) -> None:
        self.public_only = public_only
        self.location = os.fspath(root) if "://" in os.fspath(root) else str(Path(root).resolve())
        self.root = Path(self.location)
        self.single = is_shared(self.location) or _made_at(self.root) is not None
        if not self.single:
            try:
                self.root.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UsageError(f"Cannot use {root} as a folder of crawls: {error.strerror}. Name another.") from error
        self.can_create = not self.single and os.access(self.root, os.W_OK)
        cached = user_cache_path("gossamer") / "workspaces" / key_of(self.location)
        self._own = self.root / OWN_FOLDER if self.can_create else cached
        self._store = FileStore(self._own / "specs")
        self.bin = self._own / "bin"
        self._open: dict[str, tuple[int | None, Campaign]] = {}
        self._changing = threading.Lock()
        if self.single:
            self.campaign(self.names()[0]).status()

    def names(self) -> list[str]:
        """The crawls in the root, and in the folders directly inside it."""
        if self.single:
            return [re.split(r"[/\\]", self.location.partition("?")[0].rstrip("/"))[-1] or "crawl"]
        found = []
        for folder in _folders(self.root):
            if _made_at(folder):
                found.append(folder.name)
            else:
                found += [f"{folder.name}{NESTED}{inner.name}" for inner in _folders(folder) if _made_at(inner)]
        return sorted(name for name in found if self._place(name))

    def _place(self, name: str) -> str | None:
        if self.single:
            return self.location if name in self.names() else None
        for parts in ([name], name.split(NESTED, 1)):
            if all(part.isprintable() and re.fullmatch(r"[^./\\][^/\\]*", part) for part in parts):
                path = self.root.joinpath(*parts)
                if _made_at(path) and path.resolve().is_relative_to(self.root):
                    return str(path)
        return None

    def place_of(self, name: str) -> str:
        if (place := self._place(name)) is None:
            raise NotFound(f"There is no crawl called {quoted(name)}.")
        return place

    def campaign(self, name: str) -> Campaign:
        place = self.place_of(name)
        made_at = _made_at(Path(place))
        if name not in self._open or self._open[name][0] != made_at:
            self._open[name] = made_at, Campaign(name, place, self.jobs_of(name), public_only=self.public_only)
        return self._open[name][1]

    def jobs_of(self, name: str) -> Path:
        return self._own / "jobs" / key_of(name)

    def campaigns(self) -> Iterator[Campaign]:
        """Those that can be opened."""
        for name in self.names():
            with suppress(GossamerError):
                yield self.campaign(name)

    def revive(self) -> None:
        for campaign in self.campaigns():
            with suppress(GossamerError):
                campaign.revive()

    def create(
        self, name: str | None, spec: CrawlSpec, *, start: bool = True, credentials: Credentials | None = None
    ) -> Campaign:
        """Without a name, the crawl is called after its first seed."""
        typed = credentials or Credentials()
        asked, spec = spec, admitted((), (), spec, {}, public_only=self.public_only, credentials=typed)
        is_draft = asked.id.startswith(SPEC_PREFIX) and asked.online_analysis_config.unread_examples
        if is_draft and not self._store.find(asked.id):  # nobody could look it up as the learnt spec's predecessor
            spec = structs.replace(spec, crawl_specification_identifier=None, previous_specification_identifier=None)
            spec = spec.identified()
        check_spec(spec)
        if start:
            check_runnable(spec)
            if typed.lacks_login(spec) or typed.lacks_tokens(spec):
                raise Conflict("This spec needs a login or a token, which can be given only in the cockpit's form.")
        with self.changing():
            name = self._claim(name, subject_of(spec))
            lay_out(CrawlFolder(self.root / name), spec)
        campaign = self.campaign(name)
        campaign.credentials.add(typed)
        if start:
            campaign.resume()
        return campaign

    def recrawl(self, earlier: Campaign, name: str | None = None) -> Campaign:
        """Start a new crawl that fetches what has changed since an earlier one."""
        if earlier.status().state in ACTIVE_STATES:
            raise Conflict(f"{earlier.name} is still running. Let it finish, or stop it, before you crawl it again.")
        check_runnable(earlier.crawl.spec)
        handed = earlier.handed_to_a_run("recrawl")
        undated = re.sub(r"-\d{4}-\d\d-\d\d(-\d+)?$", "", earlier.name)[:40]
        with self.changing():
            name = self._claim(name, undated + time.strftime("-%Y-%m-%d"))
        job = BackgroundJob(self.jobs_of(name) / "crawl")
        job.launch("crawl", location=str(self.root / name), earlier=earlier.location, **handed)
        held_for(str(self.root / name)).add(earlier.credentials)
        wait_until(lambda: not job.is_active or self._place(name), _PATIENCE)
        if not self._place(name):
            with suppress(OSError):
                (self.root / name).rmdir()
            raise Conflict(job.record.error or f"{name} has not started yet. It will be listed when it has.")
        return self.campaign(name)

    def predecessor(self, campaign: Campaign) -> str | None:
        """The name of the crawl that this one is a recrawl of, if that is here too."""
        place = campaign.previous
        return next((name for name in self.names() if self._place(name) == place), None) if place else None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """For adding, moving or removing a crawl."""
        if not self.can_create:
            raise Conflict("This server shows one crawl, or a read-only folder. Serve a writable folder for that.")
        with self._changing:
            yield

    def check_free(self, name: str) -> None:
        if not _NEW_NAME.fullmatch(name):
            message = "use up to 60 letters, digits, spaces, dots and hyphens, with a letter or digit at each end."
            raise invalid(message, "name")
        if os.path.lexists(self.root / name):
            raise Conflict(f"The name {quoted(name)} is taken. Choose another.")

    def _claim(self, name: str | None, subject: str) -> str:
        """Make the empty folder of a new crawl."""
        if name is None:
            stem = re.sub(r"[^\w.]+", "-", subject)[:54].strip("-.") or "campaign"
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            name = next(each for each in names if not os.path.lexists(self.root / each))
        self.check_free(name)
        with storage_errors(self.root):
            (self.root / name).mkdir()
            shutil.rmtree(self.jobs_of(name), ignore_errors=True)  # those of a deleted crawl of this name
        take_from(str(self.root / name))
        return name

    def put_spec(self, spec: CrawlSpec) -> bool:
        admit(spec, public_only=self.public_only)
        return self._store.put(spec)

    def spec(self, id: str) -> CrawlSpec:
        """One that was sent, or that a crawl here has had."""
        spec = self._store.find(id) or next((spec for spec in self._used_specs() if spec.id == id), None)
        if spec is None:
            raise NotFound(f"There is no spec {quoted(id)}. POST it to /api/specs first.")
        return spec

    def spec_from(self, id: str | None, seeds: Sequence[str], options: Mapping[str, Any]) -> CrawlSpec:
        """For a new crawl: a stored spec, if one is named, with these seeds added and these options set."""
        return next_spec((), seeds, None if id is None else self.spec(id), options)

    def specs(self, campaign: str | None = None) -> list[CrawlSpec]:
        by_id = {spec.id: spec for spec in (*self._used_specs(), *self._store.scan())}
        return in_order(spec for spec in by_id.values() if campaign in (None, spec.campaign))

    def _used_specs(self) -> Iterator[CrawlSpec]:
        for campaign in self.campaigns():
            with suppress(GossamerError):
                yield from campaign.crawl.specs


def subject_of(spec: CrawlSpec) -> str:
    """What a crawl without a name is called after."""
    seeds = spec.get_seed_urls()
    return hostname_of(seeds[0]).removeprefix("www.") if seeds else spec.api_crawl_spec.keywords[0]


def _folders(parent: Path) -> list[Path]:
    try:
        with os.scandir(parent) as entries:
            return [Path(entry) for entry in entries if not entry.name.startswith(".") and os.path.isdir(entry)]
    except OSError:
        return []


def _made_at(folder: Path) -> int | None:
    """When a crawl's manifest was written; None if the folder holds no crawl."""
    for name in (MANIFEST, SHARED_MANIFEST):
        with suppress(OSError, ValueError):
            return (folder / name).stat().st_mtime_ns
    return None
