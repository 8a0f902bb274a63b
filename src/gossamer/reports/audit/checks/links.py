"""The findings that belong to a place where one URL names another."""

from collections.abc import Iterator

from gossamer.reports.audit.check import Check, Gaps, Kind, Severity, no_gaps
from gossamer.reports.audit.gaps import AUDIT_PRESET, CONTINUE, Gap
from gossamer.reports.audit.link_check import NEEDS, LinkCheck
from gossamer.reports.audit.queries import found_as
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Found


def _orphan_gaps(crawl: CrawlReader) -> Iterator[Gap]:
    if not crawl.folder.spec().crawl_settings.sitemaps:
        yield Gap("unread_sitemaps", "orphans, because no sitemap was read", AUDIT_PRESET)
    elif not any(found_as(crawl, Found.LISTED)):
        yield Gap("no_sitemap", "orphans, because no sitemap was found")
    elif queued := crawl.tally().outcomes.get("queued"):
        yield Gap("queued_links", "whether pages that are still queued link to the orphans", CONTINUE, queued)


def _soft_404_gaps(crawl: CrawlReader) -> Iterator[Gap]:
    if not crawl.folder.spec().crawl_settings.probe_not_found:
        yield Gap("no_probe", "soft 404s without a telling title, because no not-found page was learnt", AUDIT_PRESET)


def _check(kind: Kind, severity: Severity, fix: str, gaps: Gaps = no_gaps, name: str = "") -> Check:
    return Check(name or kind.name, kind, severity, fix, LinkCheck, NEEDS, gaps)


BROKEN_LINK = Kind("broken_link", "Links that lead to an error", 1)
BROKEN_ASSET = Kind("broken_asset", "Images, styles and scripts that fail to load", 2)
MISSING_ANCHOR = Kind("missing_anchor", "Links to a part of a page that is not there", 3)
SOFT_404 = Kind("soft_404", "Missing pages that answer as if all were well", 6)
UNVERIFIED = Kind("unverified", "Rate-limited, forbidden or timed out: not known to be broken", 8)
OUTSIDE_ANCHOR = Kind("outside_anchor", "Links to a part of another site's page that is not there", 18)
INTERNAL_LINK = Kind("internal_link", "Links within the site that redirect or are nofollow", 19)
CHECKS = [
    _check(BROKEN_LINK, "error", "Correct or remove the link, or restore its target."),
    _check(BROKEN_ASSET, "error", "Correct the address, or restore the file."),
    _check(MISSING_ANCHOR, "error", "Correct the fragment, or give the element that id."),
    _check(Kind("invalid_url", "URLs that cannot be parsed", 4, "Invalid URL"), "error", "Correct the URL."),
    _check(Kind("redirect_loop", "Redirects that never end", 5), "error", "Make the redirects end at a page."),
    _check(SOFT_404, "error", "Correct the link, and have missing pages answer 404.", _soft_404_gaps),
    _check(UNVERIFIED, "notice", "Try the link in a browser."),
    _check(Kind("redirect_chain", "Links that take two or more redirects", 9), "warning", "Link to the last URL."),
    _check(Kind("orphan", "Pages in a sitemap that nothing links to", 10), "warning", "Link to it.", _orphan_gaps),
    _check(Kind("trap", "Links into an endless space of URLs", 11), "warning", "End it, or bar it in robots.txt."),
    _check(Kind("honeypot", "Hidden links laid for robots", 12), "notice", "Remove the link, unless it is meant."),
    _check(OUTSIDE_ANCHOR, "warning", "Look at the page, and correct the fragment.", name="missing_external_anchor"),
    _check(INTERNAL_LINK, "notice", "Link to the URL that it redirects to.", name="internal_redirect"),
    _check(INTERNAL_LINK, "notice", "Remove nofollow, or mark the target noindex.", name="internal_nofollow"),
]
