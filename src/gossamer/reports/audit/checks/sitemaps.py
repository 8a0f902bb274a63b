"""Sitemap entries that ask a search engine to list what it cannot."""

from collections.abc import Iterator

from gossamer.page.facts import FACTS
from gossamer.reasons import Why
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.gaps import AUDIT_PRESET, Gap
from gossamer.reports.audit.indexing import Indexing
from gossamer.reports.audit.queries import sitemap_entries
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Found

_FAULTS = {  # by what keeps the URL out: the check, the wider cause, and the fix
    "broken": ("broken_in_sitemap", "are broken", "Take it out of the sitemap, or restore the page."),
    "redirect": ("redirect_in_sitemap", "redirect", "List the URL that it redirects to instead."),
    "noindex": ("noindex_in_sitemap", "are noindex", "Take it out of the sitemap, or remove its noindex."),
    "canonical": ("non_canonical_in_sitemap", "are not canonical", "List its canonical URL instead."),
    "blocked": ("blocked_in_sitemap", "robots.txt forbids", "Take it out of the sitemap, or allow it in robots.txt."),
}


def find(run: CheckRun) -> Iterator[Finding]:
    indexing = Indexing(run)
    for sitemap, url in sitemap_entries(run.analyser.reader):
        if not run.scratch.add("listed", f"{sitemap} {url}"):
            continue
        entry = run.analyser.reader.find(url)
        if entry and (reason := run.analyser.reader.original(entry).row.reason) and reason.kind is Why.ROBOTS_RULE:
            obstacle: tuple[str, str] | None = "blocked", f"is forbidden by {reason}"
        else:
            obstacle = indexing.obstacle(url)
        # A broken URL that only the sitemap names is a broken link from there already.
        if obstacle and (obstacle[0] != "broken" or (entry and entry.row.found & Found.LINK)):
            (check, wider, _), detail = _FAULTS[obstacle[0]], f"in a sitemap, but it {obstacle[1]}"
            yield Finding(check, sitemap, detail, f"{url} is {detail}", f"{sitemap} lists URLs that {wider}", url)


def _gaps(crawl: CrawlReader) -> Iterator[Gap]:
    if not crawl.folder.spec().crawl_settings.reads_listings:
        yield Gap("unread_sitemap_entries", "the entries of sitemaps, because none was read", AUDIT_PRESET)


KIND = Kind("sitemap", "Sitemap entries that a search engine cannot list", 20)
CHECKS = [Check(name, KIND, "warning", fix, find, (FACTS,), _gaps) for name, _, fix in _FAULTS.values()]
