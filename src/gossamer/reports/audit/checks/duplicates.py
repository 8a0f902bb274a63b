"""Pages that repeat another."""

from collections.abc import Iterator

from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.duplicates.clusters import FINGERPRINT, duplicates


def aliases(run: CheckRun) -> Iterator[Finding]:
    for page in run.analyser.reader.pages():
        if original := run.analyser.reader.alias_of(page.capture):
            detail = f"the same bytes as {original}"
            yield Finding("alias", page.row.url, detail, detail, url=original)


def near_duplicates(run: CheckRun) -> Iterator[Finding]:
    for copy in duplicates(run.analyser):
        if not copy.exact:
            detail = f"{copy.similarity:.0%} of its text is shared with {copy.nearest}"
            cause = f"nearly the same text as {copy.original}"
            yield Finding("near_duplicate", copy.url, detail, cause, url=copy.original)


ALIAS = Kind("alias", "Pages with the same bytes as another", 13)
NEAR = Kind("near_duplicate", "Pages with nearly the same text as another", 14)
CHECKS = [
    Check("alias", ALIAS, "notice", "Redirect the copy to the original, or name that as canonical.", aliases),
    Check("near_duplicate", NEAR, "notice", "Merge them, or name one as canonical.", near_duplicates, (FINGERPRINT,)),
]
