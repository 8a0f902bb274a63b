"""The findings that belong to a place where one URL names another."""

from collections.abc import Iterator
from functools import lru_cache

from gossamer.offline.analyser import Analyser
from gossamer.page.places import Place
from gossamer.reports.audit.findings import Finding, Scratch
from gossamer.reports.audit.queries import found_as, stylesheets
from gossamer.reports.audit.soft_404 import soft_404s
from gossamer.reports.audit.targets import BROKEN, UNKNOWN, Fault, Target, Targets
from gossamer.reports.page_analyses import ANCHORS, REFERENCES
from gossamer.store.reader import Entry
from gossamer.store.rows import Found
from gossamer.web.references import fragment_resolves
from gossamer.web.urls import host_of

_SCRIPT_ROUTES = ("/", "!")  # fragments that a script reads, and that name no element


class LinkCheck:
    """Iterate for the findings. URLs that cannot be judged go into the scratch map "unchecked", with the reason."""

    def __init__(self, analyser: Analyser, scratch: Scratch) -> None:
        self._offline, self._scratch = analyser, scratch
        self._targets = Targets(analyser.reader)
        self._anchors = lru_cache(maxsize=2048)(lambda url: analyser.result(ANCHORS, url))
        self._judge = lru_cache(maxsize=50_000)(self._judge_once)
        self._leave_out = lru_cache(maxsize=50_000)(lambda url, why: scratch.add("unchecked", url, why))
        self._note_link = lru_cache(maxsize=50_000)(lambda url: scratch.add("linked", url))
        self._has_soft_404s = False
        self._checks_assets = (settings := analyser.reader.folder.spec().crawl_settings).assets or settings.check_assets

    def __iter__(self) -> Iterator[Finding]:
        for url, evidence in soft_404s(self._offline):
            self._scratch.add("soft", url, evidence)
            self._has_soft_404s = True
        total = self._offline.count(REFERENCES)
        for done, (_, page, places) in enumerate(self._offline.results(REFERENCES), 1):
            yield from self._on_page(page, places)
            if done % 500 == 0 or done == total:
                self._offline.progress("Checking links", done, total)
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
                fault = Fault(
                    "invalid_url",
                    "not a valid URL",
                    f"not a valid URL: {place.url}",
                    f"invalid URLs on {host_of(page)}",
                )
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
                self._leave_out(
                    place.url, "of images, styles and scripts: add --preset audit" if is_unasked else target.unchecked
                )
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
            self._leave_out(f"{target.final}#{fragment}", "with an anchor in a page that is not stored, or not whole")
            return False
        return True

    def _in_stylesheets(self) -> Iterator[Finding]:
        for sheet, urls in stylesheets(self._offline.reader):
            for url in urls:
                target = self._judge(url)
                if target.unchecked and target.unchecked != UNKNOWN:
                    self._leave_out(url, target.unchecked)
                for fault in target.faults:
                    body, name = self._offline.reader.body(sheet), url.rstrip("/").rpartition("/")[2].encode()
                    line = body.count(b"\n", 0, at) + 1 if (at := body.find(name)) >= 0 else None
                    yield _finding(fault, url, sheet.row.url, Place(url, line, 0, "", asset=True))

    def _never_linked(self) -> Iterator[Finding]:
        """Seeds and sitemap entries, which can be broken or orphaned with no page to blame."""
        for entry in found_as(self._offline.reader, Found.SEED | Found.LISTED):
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
                yield Finding("orphan", target.final, source, None, None, None, detail, cause, family)
        for url, _ in self._scratch.items("soft"):
            if self._scratch.get("linked", url) is None:
                faults = (fault for fault in self._judge(url).faults if fault.kind == "soft_404")
                yield from (_finding(fault, url, None, Place(url, None, 0, "")) for fault in faults)

    def _source_of(self, entry: Entry) -> str | None:
        parent = entry.row.parent
        return self._offline.reader.shards[entry.shard].url(parent).url if parent else None


def _finding(fault: Fault, url: str, page: str | None, place: Place) -> Finding:
    kind = fault.kind if fault.kind != BROKEN else "broken_asset" if place.asset else "broken_link"
    return Finding(kind, url, page, place.line, place.column or None, place.text or None, *fault[1:])
