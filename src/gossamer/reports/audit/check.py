"""What a check declares, and what its function is given."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from gossamer.offline.analyser import Analyser
from gossamer.page.analysis import Analysis
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.scratch import Scratch
from gossamer.reports.audit.settings import AuditSettings
from gossamer.store.reader import CrawlReader

Severity = Literal["error", "warning", "notice"]
Gaps = Callable[[CrawlReader], Iterable[Gap]]


class Kind(NamedTuple):
    """What findings are listed under, and chosen by. Checks share a kind by importing it."""

    name: str
    meaning: str
    rank: int = 100  # the most serious come first
    label: str = ""  # for the cockpit, if the name will not do
    told_by_detail: bool = False  # in a baseline; not for details that drift, such as a status or a percentage

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()


class Finding(NamedTuple):
    check: str
    page: str | None
    detail: str
    cause: str  # equal for all the places that one repair would mend
    family: str | None = None  # a wider cause, also one repair, which takes over if it has enough members
    url: str | None = None  # what is at fault, if not the page itself
    line: int | None = None
    column: int | None = None
    text: str | None = None
    suggestion: str | None = None  # the URL that was probably meant


class CheckRun:
    """One run of a check's function."""

    def __init__(self, analyser: Analyser, scratch: Scratch, settings: AuditSettings) -> None:
        self.analyser, self.scratch, self.settings = analyser, scratch, settings
        self._gaps: dict[str, Gap] = {}
        self.leave_out = lru_cache(maxsize=50_000)(self._leave_out)

    def _leave_out(self, url: str, gap: Gap) -> None:
        """Count a URL that cannot be judged. Its first gap holds."""
        self._gaps[gap.kind] = gap
        self.scratch.add("left out", url, gap.kind)

    def left_out(self) -> list[Gap]:
        return [self._gaps[kind].of(count) for kind, count in self.scratch.count_values("left out").items()]


def no_gaps(crawl: CrawlReader) -> Iterable[Gap]:
    return ()


class Check(NamedTuple):
    name: str
    kind: Kind
    severity: Severity
    fix: str
    find: Callable[[CheckRun], Iterable[Finding]]  # checks that share a function are run in one call of it
    needs: tuple[Analysis, ...] = ()  # those of all checks are made first, in one pass over the archive
    gaps: Gaps = no_gaps  # what the crawl did not gather for it

    @property
    def title(self) -> str:
        if self.name == self.kind.name:
            return self.kind.title
        return self.name.replace("_", " ").capitalize().replace("json ld", "JSON-LD")
