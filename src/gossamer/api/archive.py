"""The methods of a crawl that look after its archive, and follow it through time."""

from typing import TYPE_CHECKING

from gossamer.store.folder import CrawlFolder

if TYPE_CHECKING:
    from gossamer.api.verifying import Verification


class ArchiveCare:
    def _whole_folder(self) -> CrawlFolder:
        raise NotImplementedError

    def verify(self) -> "Verification":
        """Check every committed record and the state against each other."""
        from gossamer.api.verifying import verify

        return verify(self._whole_folder())
