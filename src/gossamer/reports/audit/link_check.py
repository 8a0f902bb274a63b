"""Judges each place where one URL names another. All the checks of links share this one pass."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial

from gossamer.page.analysis import Analysis
from gossamer.page.excerpt import EXCERPT, Mentions
from gossamer.page.places import Place, places_of
from gossamer.reports.audit.check import CheckRun, Finding
from gossamer.reports.audit.fragments import Fragments
from gossamer.reports.audit.gaps import AUDIT_PRESET, UNKNOWN, Gap
from gossamer.reports.audit.queries import (
    excerpt_for,
    excerpts,
    found_as,
    sitemap_entries,
    sitemap_translations,
    stylesheets,
)
from gossamer.reports.audit.soft_404 import soft_404s
from gossamer.reports.audit.standing import Standing, standing_of, viewed_page
from gossamer.reports.audit.suggestions import Suggester
from gossamer.reports.audit.targets import BROKEN, Fault, Target, Targets, folders_of
from gossamer.store.reader import Entry
from gossamer.store.rows import Found
from gossamer.web.urls import host_of

NEEDS = (EXCERPT,)
_MOST_CLEARED = 50_000
_UNASKED_ASSETS = Gap("unasked_assets", "{urls} of images, styles and scripts", AUDIT_PRESET)


class LinkCheck:
    """Iterate for the findings."""

    def __init__(self, run: CheckRun) -> None:
        analyser, scratch = run.analyser, run.scratch
        self._analyser, self._scratch, self._leave_out = analyser, scratch, run.leave_out
        self._targets = Targets(analyser.reader)
        self._judge = lru_cache(maxsize=50_000)(self._judge_once)
        self._fragments = Fragments(run, self._judge)
        self._note_link = lru_cache(maxsize=50_000)(lambda url: scratch.add("linked", url))
        self._has_soft_404s = False
        self._cleared_links, self._cleared_assets = set[str](), set[str]()
        self._checks_assets = (settings := analyser.reader.folder.spec().crawl_settings).assets or settings.check_assets

    def __iter__(self) -> Iterator[Finding]:
        for url, evidence in soft_404s(self._analyser):
            self._scratch.add("soft", url, evidence)
            self._has_soft_404s = True
        total = self._analyser.count(EXCERPT)
        for done, (page, excerpt) in enumerate(excerpts(self._analyser), 1):
            yield from self._on_page(page, excerpt.mentions())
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

    def _on_page(self, page: str, mentions: Mentions) -> Iterator[Finding]:
        """Only a page on which something may be wrong is read again, for lines and texts."""
        doubts = {place.url for place in self._uncleared(mentions) if self._is_in_doubt(page, place)}
        if not (doubts or mentions.has_invalid):
            return
        if original := viewed_page(self._analyser, page):  # what they share is the original's fault
            shared = (theirs := excerpt_for(self._analyser, original)) and theirs.mentions()
            doubts -= {page, *(shared.links + shared.assets if shared else ())}
        in_original: set[str] | None = None  # read once, and only for a page that needs it
        for place in self._places(page, doubts):
            if not place.invalid:
                yield from self._at(page, place)
                continue
            if in_original is None:
                in_original = {each.url for each in self._places(original, set())} if original else set()
            if place.url not in in_original:
                detail = "not a valid URL"
                yield _finding(Fault("invalid_url", detail, f"{detail}: {place.url}"), place.url, page, place)

    def _places(self, page: str, urls: set[str]) -> list[Place]:
        return self._analyser.of_page(Analysis("", partial(places_of, urls=urls), result=list[Place]), page) or []

    def _uncleared(self, mentions: Mentions) -> Iterator[Place]:
        """Stand-ins for a page's places, at their worst."""
        yield from (Place(url, None, 0, "") for url in mentions.links if url not in self._cleared_links)
        yield from (Place(url, None, 0, "", asset=True) for url in mentions.assets if url not in self._cleared_assets)
        yield from (Place(url, None, 0, "", rel="nofollow", honeypot=True) for url in mentions.nofollow)
        for url, fragments in mentions.fragments.items():
            for fragment in self._fragments.not_plainly_in(self._judge(url), fragments):
                yield Place(url, None, 0, "", fragment=fragment)

    def _is_in_doubt(self, page: str, place: Place) -> bool:
        target = self._judge(place.url)
        if target.faults or any(self._at(page, place)):
            return True
        if not (place.fragment or place.rel) and target.final != page:  # then it is as good on any other page
            cleared = self._cleared_assets if place.asset else self._cleared_links
            if len(cleared) > _MOST_CLEARED:
                cleared.clear()
            cleared.add(place.url)
        return False

    def _at(self, page: str, place: Place) -> Iterator[Finding]:
        target = self._judge(place.url)
        if target.faults or (target.found & Found.LISTED and target.final != page):
            self._note_link(place.url)
            self._note_link(target.final)
        for fault in () if place.invitation else target.faults:
            if fault.kind in (BROKEN, "soft_404") and not (place.asset or target.outside):
                fault = fault._replace(suggestion=self._meant(place, page))
            if fault.kind == BROKEN and (relative := self._written_for_the_top(place.url, page)):
                fault = fault._replace(family=f'"{relative}" is relative, and works only from a folder higher up')
            yield _finding(fault, place.url, page, place)
        if place.honeypot and target.found & Found.HONEYPOT:
            detail = "hidden from people and marked nofollow"
            fault = Fault("honeypot", detail, f"{detail}: {place.url}", f"{detail}, on {host_of(page)}")
            yield _finding(fault, place.url, page, place)
        elif target.unchecked:
            is_unasked = place.asset and not self._checks_assets
            self._leave_out(place.url, _UNASKED_ASSETS if is_unasked else target.unchecked)
        elif not place.asset and (place.fragment or place.rel or target.detour):
            yield from self._working_link(page, place, target)

    def _working_link(self, page: str, place: Place, target: Target) -> Iterator[Finding]:
        if place.fragment and (fault := self._fragments.fault(target, place.fragment)):
            if place.url == page:  # on several pages, it is a template's, such as "skip to content"
                fault = fault._replace(family=f"{host_of(page)}: no such anchor on the link's page: #{place.fragment}")
            yield _finding(fault, f"{place.url}#{place.fragment}", page, place)
        if "nofollow" not in place.rel:
            if target.detour and not target.faults:
                yield _finding(target.detour, place.url, page, place)
            return
        is_meant = not target.page or target.redirected or "ugc" in place.rel or "?" in place.url or place.url == page
        if not is_meant and standing_of(self._analyser, target.final) is Standing.COMPETES:
            detail = "a link marked nofollow to a page that may be indexed"
            yield _finding(Fault("internal_nofollow", detail, f"nofollow: {place.url}"), place.url, page, place)

    def _written_for_the_top(self, url: str, page: str) -> str | None:
        """A template's relative link breaks on each deeper page, every time as another URL."""
        *higher, own = folders_of(page)
        if not url.startswith(own):
            return None
        relative = url.removeprefix(own)
        targets = (self._judge(folder + relative) for folder in higher if relative)
        return relative if any(not (target.faults or target.unchecked) for target in targets) else None

    @cached_property
    def _suggester(self) -> Callable[[str, str], str | None]:
        pages = ((page.row.url, page.capture.title) for page in self._analyser.reader.pages())
        return lru_cache(maxsize=4096)(Suggester(pages).meant)

    def _meant(self, place: Place, page: str) -> str | None:
        meant = self._suggester(place.url, "" if place.fragment else place.text)  # that text would name a section
        return meant if meant and meant != page and not self._judge(meant).faults else None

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
        has_unlinked = False
        for entry in found_as(self._analyser.reader, Found.SEED | Found.LISTED):
            url, row = entry.row.url, entry.row
            if row.hops or not url.startswith("http"):  # it is only a redirect's target, judged with its source
                continue
            target = self._judge(url)
            source = self._source_of(entry)
            if target.faults and url not in self._only_translations and self._scratch.add("linked", url):
                yield from (_finding(fault, url, source, Place(url, None, 0, "")) for fault in target.faults)
            if target.page and not target.found & Found.SEED and self._scratch.get("linked", target.final) is None:
                has_unlinked |= self._scratch.add("unlinked", url, target.final)
        for sitemap, url in sitemap_entries(self._analyser.reader) if has_unlinked else ():
            final = self._scratch.get("unlinked", self._targets.cleaned(url))
            if final and self._scratch.add("orphan", final):
                detail = "in a sitemap, but no page links to it"
                yield Finding("orphan", sitemap, detail, f"nothing links to {final}", url=final)
        for url, _ in self._scratch.items("soft"):
            if self._scratch.get("linked", url) is None:
                faults = (fault for fault in self._judge(url).faults if fault.kind == "soft_404")
                yield from (_finding(fault, url, None, Place(url, None, 0, "")) for fault in faults)

    @cached_property
    def _only_translations(self) -> set[str]:
        """Their faults are the hreflang check's."""
        crawl = self._analyser.reader
        named = {url for _, url in sitemap_translations(crawl)}
        return named.difference(url for _, url in sitemap_entries(crawl)) if named else named

    def _source_of(self, entry: Entry) -> str | None:
        parent = entry.row.parent
        return self._analyser.reader.shards[entry.shard].url(parent).url if parent else None


def _finding(fault: Fault, url: str, page: str | None, place: Place) -> Finding:
    check = fault.kind if fault.kind != BROKEN else "broken_asset" if place.asset else "broken_link"
    where = place.line, place.column or None, place.text or None
    return Finding(check, page, fault.detail, fault.cause, fault.family, url, *where, fault.suggestion)
