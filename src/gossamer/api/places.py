"""Finding where a crawl is kept, or making a place for one that is not to be kept."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gossamer.crawler.run.place import EarlierPlace, Place
from gossamer.drafts import scratch_folder
from gossamer.store.folder import is_shared


def place_of(location: str | os.PathLike[str], round_: int | None = None) -> Place:
    if round_ is not None:
        from gossamer.store.rounds import at_round

        folder = at_round((place := place_of(location)).folder, round_)
        return EarlierPlace(folder, place) if folder.is_earlier else place
    if is_shared(location):
        from gossamer.cluster.place import SharedPlace

        return SharedPlace(location)
    return Place(location)


@contextmanager
def temporary_folder() -> Iterator[str]:
    with scratch_folder() as scratch:
        yield os.path.join(scratch, "crawl")
