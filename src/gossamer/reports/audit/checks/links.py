"""The findings that belong to a place where one URL names another."""

from collections.abc import Iterator
from functools import lru_cache

from gossamer.page.facts import FACTS
from gossamer.page.places import ANCHORS, REFERENCES, Place, fragment_resolves
from gossamer.reports.audit.check import Check, CheckRun, Finding, Gaps, Kind, Severity, no_gaps
from gossamer.reports.audit.gaps import AUDIT_PRESET, CONTINUE, UNKNOWN, Gap
from gossamer.reports.audit.queries import found_as, stylesheets
from gossamer.reports.audit.soft_404 import soft_404s
from gossamer.reports.audit.targets import BROKEN, Fault, Target, Targets
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Found
from gossamer.web.urls import host_of

_SCRIPT_ROUTES = ("/", "!")  # fragments that a script reads, and that name no element
_UNASKED_ASSETS = Gap("unasked_assets", "{urls} of images, styles and scripts", AUDIT_PRESET)
_UNSEEN_ANCHORS = Gap("unseen_anchors", "{urls} with an anchor in a page that is not stored, or not whole")


class LinkCheck:
    """Iterate for the findings."""

    def __init__(self, run: CheckRun) -> None:
        analyser, scratch = run.analyser, run.scratch
        self._analyser, self._scratch, self._leave_out = analyser, scratch, run.leave_out
        self._targets = Targets(analyser.reader)
        self._anchors = lru_cache(maxsize=2048)(lambda url: analyser.result(ANCHORS, url))
        self._judge = lru_cache(maxsize=50_000)(self._judge_once)
        self._note_link = lru_cache(maxsize=50_000)(lambda url: scratch.add("linked", url))
        self._has_soft_404s = False
        self._checks_assets = (settings := analyser.reader.folder.spec().crawl_settings).assets or settings.check_assets

    def __iter__(self) -> Iterator[Finding]:
        for url, evidence in soft_404s(self._analyser):
            self._scratch.add("soft", url, evidence)
            self._has_soft_404s = True
        total = self._analyser.count(REFERENCES)
        for done, (_, page, places) in enumerate(self._analyser.results(REFERENCES), 1):
            yield from self._on_page(page, places)
            if done % 500 == 0 or done == total:
                self._analyser.progress("Checking links", done, total)
        yield from self._in_stylesheets()
        yield from self._never_linked()

    def _judge_once(self, url: str) -> Target:
        target = self._targets.judge(url)
        scratch = self._scratch
        if self._has_soft_404s and (evidence := scratch.get("soft", url) or scratch.get("soft", target.final)):
            fault = Fault(
                "soft_404", evidence, f"{url}: {evidence}", f"{host_of(url)}: pages that are not really there"
            )
            return target._replace(faults=(*target.faults, fault), html=False, page=False)
        return target

    def _on_page(self, page: str, places: list[Place]) -> Iterator[Finding]:
        judge = self._judge
        for place in places:
            if place.invalid:
                detail = "not a valid URL"
                fault = Fault("invalid_url", detail, f"{detail}: {place.url}", f"invalid URLs on {host_of(page)}")
                yield _finding(fault, place.url, page, place)
                continue
            target = judge(place.url)
            if target.faults or (target.found & Found.LISTED and target.final != page):
                self._note_link(place.url)
                self._note_link(target.final)
            for fault in target.faults:
                yield _finding(fault, place.url, page, place)
            if place.honeypot and target.found & Found.HONEYPOT:
                detail = "hidden from people and marked nofollow"
                fault = Fault("honeypot", detail, f"{detail}: {place.url}", f"{detail}, on {host_of(page)}")
                yield _finding(fault, place.url, page, place)
            elif target.unchecked:
                is_unasked = place.asset and not self._checks_assets
                self._leave_out(place.url, _UNASKED_ASSETS if is_unasked else target.unchecked)
            elif place.fragment and not place.asset and self._lacks_anchor(target, place.fragment):
                url, detail = f"{place.url}#{place.fragment}", f'no element has the id or name "{place.fragment}"'
                family = f"anchors missing from {target.final}"
                fault = Fault("missing_anchor", detail, f"no such anchor: {target.final}#{place.fragment}", family)
                yield _finding(fault, url, page, place)

    def _lacks_anchor(self, target: Target, fragment: str) -> bool:
        if not (target.page or target.html) or fragment.startswith(_SCRIPT_ROUTES):
            return False
        names = self._anchors(target.final) if target.page else None
        if (names is not None and fragment in names) or fragment_resolves(fragment, names or set()):
            return False
        if names is None or not target.whole:
            self._leave_out(f"{target.final}#{fragment}", _UNSEEN_ANCHORS)
            return False
        return True

    def _in_stylesheets(self) -> Iterator[Finding]:
        for sheet, urls in stylesheets(self._analyser.reader):
            for url in urls:
                target = self._judge(url)
                if target.unchecked and target.unchecked != UNKNOWN:
                    self._leave_out(url, target.unchecked)
                for fault in target.faults:
                    body, name = self._analyser.reader.body(sheet), url.rstrip("/").rpartition("/")[2].encode()
                    line = body.count(b"\n", 0, at) + 1 if (at := body.find(name)) >= 0 else None
                    yield _finding(fault, url, sheet.row.url, Place(url, line, 0, "", asset=True))

    def _never_linked(self) -> Iterator[Finding]:
        """Seeds and sitemap entries, which can be broken or orphaned with no page to blame."""
        for entry in found_as(self._analyser.reader, Found.SEED | Found.LISTED):
            url, row = entry.row.url, entry.row
            if row.hops or not url.startswith("http"):  # it is only a redirect's target, judged with its source
                continue
            target = self._judge(url)
            source = self._source_of(entry)
            if target.faults and self._scratch.add("linked", url):
                yield from (_finding(fault, url, source, Place(url, None, 0, "")) for fault in target.faults)
            unlinked = self._scratch.get("linked", target.final) is None
            if target.page and unlinked and not target.found & Found.SEED and self._scratch.add("orphan", target.final):
                detail = "in a sitemap, but no page links to it"
                cause, family = f"nothing links to {target.final}", f"{host_of(url)}: pages that nothing links to"
                yield Finding("orphan", source, detail, cause, family, target.final)
        for url, _ in self._scratch.items("soft"):
            if self._scratch.get("linked", url) is None:
                faults = (fault for fault in self._judge(url).faults if fault.kind == "soft_404")
                yield from (_finding(fault, url, None, Place(url, None, 0, "")) for fault in faults)

    def _source_of(self, entry: Entry) -> str | None:
        parent = entry.row.parent
        return self._analyser.reader.shards[entry.shard].url(parent).url if parent else None


def _finding(fault: Fault, url: str, page: str | None, place: Place) -> Finding:
    check = fault.kind if fault.kind != BROKEN else "broken_asset" if place.asset else "broken_link"
    return Finding(check, page, *fault[1:], url, place.line, place.column or None, place.text or None)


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


def _check(kind: Kind, severity: Severity, fix: str, gaps: Gaps = no_gaps) -> Check:
    return Check(kind.name, kind, severity, fix, LinkCheck, (REFERENCES, ANCHORS, FACTS), gaps)


BROKEN_LINK = Kind("broken_link", "Links that lead to an error", 1)
BROKEN_ASSET = Kind("broken_asset", "Images, styles and scripts that fail to load", 2)
MISSING_ANCHOR = Kind("missing_anchor", "Links to a part of a page that is not there", 3)
SOFT_404 = Kind("soft_404", "Missing pages that answer as if all were well", 6)
UNVERIFIED = Kind("unverified", "Rate-limited, forbidden or timed out: not known to be broken", 8)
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
]
