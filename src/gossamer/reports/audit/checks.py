"""Runs the checks whose findings are out of date, and stores what they find."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gossamer.offline.analyser import Analyser
from gossamer.offline.segments import Analysis
from gossamer.output.wording import counted
from gossamer.reports.audit import pages as audit_pages
from gossamer.reports.audit.findings import Finding, FindingStore, Scratch
from gossamer.reports.audit.kinds import KINDS
from gossamer.reports.audit.links import LinkCheck
from gossamer.reports.audit.queries import found_as, incomplete_pages
from gossamer.reports.page_analyses import ANCHORS, FACTS, FINGERPRINT, REFERENCES, SPAM, VALIDITY
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Found


class Check(NamedTuple):
    kinds: tuple[str, ...]
    needs: tuple[Analysis, ...]
    run: Callable[[Analyser, Scratch], Iterable[Finding]]


_PAGE_CHECKS = (
    Check(("invalid_html",), (VALIDITY,), lambda analyser, _: audit_pages.invalid_html(analyser)),
    Check(("suspected_spam",), (SPAM,), lambda analyser, _: audit_pages.suspected_spam(analyser)),
    Check(("alias",), (), lambda analyser, _: audit_pages.aliases(analyser)),
    Check(("near_duplicate",), (FINGERPRINT,), lambda analyser, _: audit_pages.near_duplicates(analyser)),
    Check(("metadata",), (FACTS,), audit_pages.metadata),
)
_LINK_KINDS = tuple(kind for kind in KINDS if not any(kind in check.kinds for check in _PAGE_CHECKS))
CHECKS = (Check(_LINK_KINDS, (REFERENCES, ANCHORS, FACTS), LinkCheck), *_PAGE_CHECKS)


def run_checks(analyser: Analyser, store: FindingStore, kinds: Sequence[str]) -> None:
    checks = [check for check in CHECKS if set(check.kinds).intersection(kinds)]
    analyser.update(*(analysis for check in checks for analysis in check.needs))
    for check in checks:
        with store.transaction():
            if store.note(f"stamp {check.kinds[0]}") == analyser.stamp():  # another process has just done it
                continue
            with store.scratch() as scratch:
                store.replace(check.kinds, check.run(analyser, scratch))
                gaps = [f"{counted(count, 'URL')} {why}" for why, count in scratch.count_values("unchecked").items()]
            gaps += [line for analysis in check.needs for line in _failures(analyser, analysis)]
            for kind in check.kinds:
                store.set_note(f"stamp {kind}", analyser.stamp())
                store.set_note(f"gaps {kind}", json.dumps([*gaps, *_crawl_gaps(analyser.reader, kind)]))


def _crawl_gaps(crawl: CrawlReader, kind: str) -> Iterator[str]:
    """What the crawl did not gather for a kind, and how to have it gathered."""
    settings, tally = crawl.folder.spec().crawl_settings, crawl.tally()
    if kind == "orphan":
        if not settings.sitemaps:
            yield "orphans, because no sitemap was read: add --preset audit"
        elif not any(found_as(crawl, Found.LISTED)):
            yield "orphans, because no sitemap was found"
        elif tally.outcomes.get("queued"):
            yield "whether pages that are still queued link to the orphans: continue the crawl"
    if kind == "soft_404" and not settings.probe_not_found:
        yield "soft 404s without a telling title, because no not-found page was learnt: add --preset audit"
    if kind in ("broken_link", "broken_asset", "missing_anchor", "invalid_html"):
        if cut := incomplete_pages(crawl):
            yield f"the ends of pages that were cut short ({cut:,}): see `truncated` in `gossamer pages`"
        if tally.empty_shells:
            yield f"what scripts add to nearly empty pages ({tally.empty_shells:,}): add --render auto"


def _failures(analyser: Analyser, analysis: Analysis) -> list[str]:
    failed = analyser.failures(analysis)
    return [f"{len(failed):,} of the pages could not be read, such as {url} ({why})" for url, why in failed[:1]]
