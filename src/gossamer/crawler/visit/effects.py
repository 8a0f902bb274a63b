"""What one response does to a crawl, worked out before anything is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gossamer.fetch.results import Response
from gossamer.reasons import Reason
from gossamer.store.rows import Capture
from gossamer.web.html import PageReading


@dataclass(slots=True)
class Contents:
    """What a body says about other URLs."""

    reading: PageReading | None = None  # if it is a page
    chosen: list[str] | None = None  # by the request's handler
    evidence: Mapping[str, bytes] | None = None
    assets: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    fault: Reason | None = None


@dataclass(slots=True)
class Effects:
    response: Response
    capture: Capture
    outcome: str
    reason: Reason | None
    redirect_to: str | None = None
    contents: Contents | None = None
