"""What was audited, where that is not simply a crawl that the user keeps."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gossamer.reports.audit.check import CheckRun, Finding
from gossamer.reports.audit.gaps import Gap


class Source:
    """It puts findings and gaps in its own terms. This one leaves them as they are."""

    name: str | None = None  # for a heading, in place of the hosts
    folder: Path | None = None  # if pages are named by their files, the one that holds them

    def findings(self, run: CheckRun) -> Iterable[Finding]:
        """Those that no crawl could show."""
        return ()

    def reword(self, finding: Finding) -> Finding | None:
        return finding

    def restate(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        """A baseline's row, which may come from the audit of a crawl."""
        return row

    def gaps(self, gaps: Iterable[Gap]) -> Iterable[Gap]:
        return gaps
