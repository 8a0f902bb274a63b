"""Pages that repeat another."""

from collections.abc import Iterator

from gossamer.page.facts import FACTS
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.standing import Standing, standing_of
from gossamer.reports.duplicates.clusters import FINGERPRINT, duplicates


def aliases(run: CheckRun) -> Iterator[Finding]:
    for page in run.analyser.reader.pages():
        if (first := run.analyser.reader.alias_of(page.capture)) and (original := _rival(run, page.row.url, first)):
            detail = f"the same bytes as {original}"
            yield Finding("alias", page.row.url, detail, detail, url=original)


def near_duplicates(run: CheckRun) -> Iterator[Finding]:
    for copy in duplicates(run.analyser):
        if not copy.exact and (original := _rival(run, copy.url, copy.original)):
            detail = f"{copy.similarity:.0%} of its text is shared with {copy.nearest}"
            yield Finding("near_duplicate", copy.url, detail, f"nearly the same text as {original}", url=original)


def _rival(run: CheckRun, copy: str, first: str) -> str | None:
    """The page of its cluster that a copy competes with in search results, if there is one."""
    if standing_of(run.analyser, copy, as_copy=True) is not Standing.COMPETES:
        return None
    audience, is_rival = _audience(run, copy), standing_of(run.analyser, first, as_copy=True) is Standing.COMPETES
    if is_rival and _audience(run, first) == audience:
        return first
    key = f"{audience} {first}"
    return None if run.scratch.add("rival", key, copy) else run.scratch.get("rival", key)


def _audience(run: CheckRun, url: str) -> str:
    """Pages that hreflang offers to different readers, as en-GB and en-US, do not compete."""
    return str(run.analyser.result(FACTS, url).audience)


ALIAS = Kind("alias", "Pages with the same bytes as another", 13)
NEAR = Kind("near_duplicate", "Pages with nearly the same text as another", 14)
CHECKS = [
    Check("alias", ALIAS, "notice", "Redirect the copy to the original, or name that as canonical.", aliases, (FACTS,)),
    Check(
        "near_duplicate", NEAR, "notice", "Merge them, or name one as canonical.", near_duplicates, (FINGERPRINT, FACTS)
    ),
]
