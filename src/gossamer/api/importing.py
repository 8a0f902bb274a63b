"""Making a crawl from others: from other tools' archives, or from the parts of a crawl."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from gossamer.api.results import Crawl, open
from gossamer.archive.importing import import_files
from gossamer.archive.merge import merge_parts
from gossamer.crawler.run.planning import Location


def import_warc(
    files: Location | Iterable[Location],
    folder: Location,
    *,
    seeds: str | Iterable[str] = (),
    documents: bool = False,
    on_notice: Callable[[str], None] | None = None,
) -> Crawl:
    """Make a crawl from WACZ, WARC or ARC files. Damage, and records that were left out, are told to `on_notice`.

    Depths count from `seeds`, which by default are the earliest page of each site.
    """
    notice = on_notice or partial(logging.getLogger("gossamer").warning, "%s")
    paths = [Path(name) for name in ([files] if isinstance(files, str | os.PathLike) else files)]
    import_files(paths, folder, [seeds] if isinstance(seeds, str) else list(seeds), notice, documents=documents)
    return Crawl(Path(folder).absolute())


def merge(sources: Sequence[Location], target: Location, notice: Callable[[str], None]) -> Crawl:
    """The sources are only read. One whole crawl, such as a cluster's, is copied into an ordinary folder."""
    merge_parts([open(source)._place for source in sources], target, notice)
    return Crawl(Path(target).absolute())
