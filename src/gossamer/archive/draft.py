"""A new crawl folder that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gossamer.drafts import draft_in
from gossamer.errors import UsageError
from gossamer.moving import move
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder, is_shared


@contextmanager
def drafted(location: str | os.PathLike[str], verb: str) -> Iterator[CrawlFolder]:
    place = Path(location).absolute()
    if is_shared(location) or (place.exists() and (not place.is_dir() or any(place.iterdir()))):
        raise UsageError(f"Cannot {verb} into {location}. Name a new or empty local folder.")
    with storage_errors(place), draft_in(place.parent) as draft:
        yield CrawlFolder(draft)
        if place.exists():
            place.rmdir()
        move(draft, place)
