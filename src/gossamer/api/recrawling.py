"""Starting a recrawl: a new folder that knows where the earlier crawl is."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gossamer.crawler.run.settings import RunSettings
from gossamer.errors import UsageError
from gossamer.store.database import storage_errors
from gossamer.store.folder import NETWORK_FILES, STATUS_FILE, CrawlFolder, is_shared
from gossamer.store.layout import deal_buckets

_KEPT_FACTS = ("part", "callback", "follows_all", "warc_size")


@contextmanager
def recrawl_folder(old: CrawlFolder, location: str | os.PathLike[str], options: Mapping[str, Any]) -> Iterator[None]:
    """Lay the folder out, unless this continues a recrawl. It is taken away again if the crawl refuses to start."""
    run, new = RunSettings.take_from(dict(options)), CrawlFolder(location)
    if run.cluster or is_shared(location):
        raise UsageError("A recrawl runs on one machine. Name a local folder, or `refresh` the crawl on its cluster.")
    if old.manifest.scraper:
        raise UsageError(f"{old.path} is a scraper's. To see the site anew, `gossamer scrape` it into a new folder.")
    source, place = old.path.resolve(), new.path.resolve()
    if place.is_relative_to(source):
        raise UsageError(f"A recrawl leaves {old.path} as it is. Give -o a new folder outside it.")
    if new.exists:
        if not new.manifest.previous or (place / new.manifest.previous).resolve() != source:
            raise UsageError(f"{new.path} holds a crawl that is not a recrawl of {old.path}. Name a new folder.")
        yield
        return
    facts = {name: getattr(old.manifest, name) for name in _KEPT_FACTS}
    buckets = deal_buckets(run.shards, ()) if run.shards else old.manifest.buckets
    was_there = new.path.exists()
    with new.locked(), storage_errors(new.path):
        for name in NETWORK_FILES:
            if (source / name).exists():
                shutil.copyfile(source / name, place / name)
        new.create(old.spec(), buckets, old.suffixes(), **facts, previous=way_from(place, source))
    try:
        yield
    except UsageError:
        if not (place / STATUS_FILE).exists():
            shutil.rmtree(place)
            if was_there:
                place.mkdir()
        raise


def way_from(place: Path, source: Path) -> str:
    try:
        return Path(os.path.relpath(source, place)).as_posix()
    except ValueError:  # on another Windows drive
        return str(source)
