"""What an audit cannot vouch for: a kind with details, and a remedy that each door words for its own reader."""

from collections.abc import Iterator

from msgspec import Struct, structs

from gossamer.crawler.status import status_of
from gossamer.output.wording import counted
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Outcome


class Remedy(Struct, frozen=True):
    """An option to set, a command that tells more, or else to continue the crawl."""

    option: str | None = None  # by its name in Python
    value: str | None = None  # None for a switch
    see: str | None = None

    def __str__(self) -> str:
        if self.option:
            return f"add --{self.option.replace('_', '-')} {self.value or ''}".rstrip()
        return f"see {self.see}" if self.see else "continue the crawl"


class Gap(Struct, frozen=True):
    kind: str
    wording: str  # may hold {count}, {urls} for "3 URLs", and {} for each detail
    remedy: Remedy | None = None
    count: int = 0
    details: tuple[str, ...] = ()

    def of(self, count: int, *details: str) -> "Gap":
        return structs.replace(self, count=count, details=details)

    @property
    def description(self) -> str:
        return self.wording.format(*self.details, count=f"{self.count:,}", urls=counted(self.count, "URL"))

    def __str__(self) -> str:
        """As the command line says it."""
        return f"{self.description}: {self.remedy}" if self.remedy else self.description


CONTINUE, AUDIT_PRESET = Remedy(), Remedy("preset", "audit")

NO_PAGES = Gap("no_pages", "the crawl has no pages", Remedy(see="`gossamer status`"))
UNREADABLE = Gap("unreadable", "{count} of the pages could not be read, such as {} ({})")
UNKNOWN = Gap("unknown", "{urls} unknown to the crawl")
UNFETCHED = {
    outcome: Gap(outcome.value, f"{{urls}} {why}", remedy)
    for outcome, why, remedy in (
        (Outcome.QUEUED, "still queued", CONTINUE),
        (Outcome.BLOCKED, "blocked by robots.txt", None),
        (Outcome.REFUSED, "at private addresses", Remedy("allow_private")),
        (Outcome.OUT_OF_SCOPE, "outside the scope", Remedy("check_external")),
        (
            Outcome.SKIPPED,
            "skipped as actions or views, or by a filter or a limit",
            Remedy(see="`gossamer pages --all`"),
        ),
        (Outcome.TRAP, "in traps", None),
    )
}


def lacking(crawl: CrawlReader) -> Iterator[Gap]:
    """The crawl's own gaps that may hide a fault."""
    for gap in status_of(crawl).gaps:
        if gap.missing or gap.kind == "unrendered":
            yield Gap(
                gap.kind,
                "what the crawl lacks, with {}",
                Remedy(see="`gossamer status`"),
                gap.count,
                (gap.description,),
            )
