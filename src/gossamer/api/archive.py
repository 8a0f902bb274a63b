"""The methods of a crawl that look after its archive, and follow it through time."""

import os
from typing import TYPE_CHECKING, Any

from gossamer.crawler.run.place import Place
from gossamer.errors import UsageError

if TYPE_CHECKING:
    from gossamer.api.results import Crawl
    from gossamer.archive.verify import Verification
    from gossamer.reports.changes.diff import Changes


class ArchiveCare:
    _place: Place

    def verify(self, *, repair: bool = False) -> "Verification":
        """Check every committed record and the state against each other. `repair` queues again what is damaged."""
        from gossamer.archive import verify

        if (folder := self._place.folder).manifest.replica_of:
            if repair:
                raise UsageError("A cluster's crawl cannot be repaired in place. `gossamer import` its WARC files.")
            for cached in folder.path.glob("shards/*/*.warc.gz"):  # which would hide damage in the shared storage
                cached.unlink(missing_ok=True)
        return (verify.repair if repair else verify.verify)(self._place.whole_folder())

    def recrawl(self, folder: str | os.PathLike[str], **options: Any) -> "Crawl":
        """Crawl again into a new folder, downloading only what has changed. `options` are those of `crawl`."""
        from gossamer.api.crawling import crawl
        from gossamer.api.recrawling import recrawl_folder

        with recrawl_folder(self._place.whole_folder(), folder, options):
            return crawl(folder=folder, **options)

    def diff(self, newer: "Crawl | str | os.PathLike[str]") -> "Changes":
        """Pages added, removed and changed in a newer crawl, and links newly broken; iterate it for the rows."""
        from gossamer.api.results import open
        from gossamer.reports.changes.diff import Changes

        return Changes(self._place.folder, (newer if isinstance(newer, ArchiveCare) else open(newer))._place.folder)
