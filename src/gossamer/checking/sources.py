"""How a check's findings and gaps are put to its user, who has named a folder or a site and knows of no crawl."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from gossamer.checking.addresses import UNNAMED
from gossamer.checking.sieve import Sieve
from gossamer.checking.static_site import MAX_FILE_BYTES, Answer, StaticSite, is_markdown
from gossamer.checking.strays import Stray, strays
from gossamer.checking.tree import Kind
from gossamer.page.excerpt import excerpt_of
from gossamer.page.places import written_urls
from gossamer.reports.audit.by_design import fails_by_design
from gossamer.reports.audit.check import CheckRun, Finding
from gossamer.reports.audit.gaps import UNFETCHED, Gap, Remedy
from gossamer.reports.audit.source import Source
from gossamer.store.rows import Outcome
from gossamer.web.patterns import UrlPattern
from gossamer.web.routes import document_of
from gossamer.web.urls import host_of, origin_of

_NOT_FOUND = "HTTP 404 Not Found"
_UNVERIFIED = Gap("unverified", "{urls} that timed out or turned the checker away", Remedy("kind", "unverified"))
_LEFT_OUT = {
    "large_files": f"files of more than {MAX_FILE_BYTES // 1_000_000} MB ({{count}}), such as {{}}",
    "above_folder": "Markdown links that lead out of the folder ({count}), such as {}",
    "templates": "Markdown links that a template fills in ({count}), such as {}",
    "unsearched": "hidden folders and node_modules ({count}), such as {}, but for what links lead to",
    "symlinks": "symlinks that lead out of the folder ({count}), such as {}",
}
_CERTIFICATES = "unseen_certificates"
_REMEDIES = {"unrendered": Remedy("render", "auto")}
_ELSEWHERE = Gap("listed_elsewhere", "{urls} that sitemaps and feeds list under another address")


class CheckedSite(Source):
    def __init__(self, checks: Collection[str]) -> None:
        self._hides_unverified, self._unverified = "unverified" not in checks, set[str | None]()

    def reword(self, finding: Finding) -> Finding | None:
        if finding.check == "unverified" and self._hides_unverified:
            self._unverified.add(finding.url)
        return finding

    def gaps(self, gaps: Iterable[Gap]) -> Iterator[Gap]:
        said: dict[str, Gap] = {}
        for gap in map(_without_a_crawl, gaps):  # the crawl's count of its queue comes first, and holds the others
            said.setdefault(gap.kind if gap.kind == Outcome.QUEUED else gap.description, gap)
        yield from said.values()
        if self._unverified:
            yield _UNVERIFIED.of(len(self._unverified))


class CheckedFolder(CheckedSite):
    """Pages are named by their files. Without a base URL, other URLs are named by their paths."""

    def __init__(self, checks: Collection[str], site: StaticSite, sieve: Sieve | None = None) -> None:
        super().__init__(checks)
        self._sieve = sieve
        self._site, self.folder = site, site.tree.root
        self.name = site.tree.root.absolute().name

    def findings(self, run: CheckRun) -> Iterator[Finding]:
        excluded = list(map(UrlPattern, run.analyser.reader.folder.spec().crawl_settings.exclude))
        for page, found in self._sieve.strays.items() if self._sieve else self._find_strays(run):
            for url, fault, is_asset, line, column, text in found:
                if not (fails_by_design(url) or any(pattern.matches(url) for pattern in excluded)):
                    check = "broken_asset" if is_asset else "broken_link"
                    yield Finding(check, page, fault, f"{fault}: {url}", None, url, line, column, text)

    def _find_strays(self, run: CheckRun) -> Iterator[tuple[str, list[Stray]]]:
        for url in {document_of(each.row.url) for each in run.analyser.reader.pages() if self._file_at(each.row.url)}:
            yield url, strays(self._site, page := self._site.page(url), written_urls(page._markup))

    def reword(self, finding: Finding) -> Finding | None:
        if finding.page is None and finding.url == self._site.base.url and finding.check == "broken_link":
            return None  # the crawl had to start there, but a folder need not have a home page
        file, target = self._file_at(finding.page), self._answer(finding.url)
        if is_markdown(file) and not (finding.line and finding.url):
            return None  # its head, and whatever surrounds it, is another program's work
        if finding.check == "missing_anchor" and target and is_markdown(target.file) and self._github_finds(finding):
            return None
        why, url = target and target.fault, finding.url
        super().reword(finding)
        return finding._replace(
            page=_printable(file) or finding.page,
            url=_printable(file) if file and url == finding.page else url and self._plain(url),
            column=None if is_markdown(file) else finding.column,
            detail=self._plain(finding.detail, why),
            cause=self._plain(finding.cause, why),
            family=finding.family and self._plain(finding.family, why and Kind.ABSENT.value),
            suggestion=finding.suggestion and self._plain(finding.suggestion),
        )

    def _github_finds(self, finding: Finding) -> bool:
        """It also tries a fragment in lower case, and has each anchor with a prefix."""
        url, _, fragment = (finding.url or "").partition("#")
        name = unquote(fragment).removeprefix("user-content-")
        page = self._site.page(self._site.same_as(url) or url)
        return not excerpt_of(page._markup, url).anchors().isdisjoint({name, name.lower()})

    def restate(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        file = _printable(self._file_at(page := row.get("page")))
        return {**row, "page": file, "url": file if row["url"] == page else row["url"]} if file else row

    def _answer(self, url: object) -> Answer | None:
        """It may be text that is no valid URL."""
        is_url = isinstance(url, str) and re.match("https?://[^/#]+/", url)
        return self._site.answer(document_of(str(url))) if is_url else None

    def _file_at(self, url: object) -> str:
        return answer.file if (answer := self._answer(url)) else ""

    def _plain(self, text: str, why: str | None = None) -> str:
        text = text.replace(_NOT_FOUND, why) if why else text
        return _printable(text.replace(UNNAMED, "/").replace(host_of(UNNAMED), self.name or ""))

    def gaps(self, gaps: Iterable[Gap]) -> Iterator[Gap]:
        for gap in super().gaps(gaps):
            yield replace(gap, wording="the certificate, as a folder has none") if gap.kind == _CERTIFICATES else gap
        if self._sieve and (count := sum(not fails_by_design(url, is_outside=True) for url in self._sieve.outside)):
            yield UNFETCHED[Outcome.OUT_OF_SCOPE].of(count)
        site = self._site
        left_out = {"unsearched": site.tree.unsearched, "symlinks": site.tree.leading_out, **site.left_out}
        for kind, names in left_out.items():
            if names:
                yield Gap(kind, _LEFT_OUT[kind]).of(len(names), _printable(min(names)))
        if elsewhere := {url for urls in site.listings.values() for url in urls if site.answer(url) is None}:
            commonest = Counter(map(origin_of, sorted(elsewhere))).most_common(1)[0][0]
            remedy = Remedy("base_url", f"{commonest}/") if site.base.url == UNNAMED else None
            yield replace(_ELSEWHERE.of(len(elsewhere)), remedy=remedy)


def _without_a_crawl(gap: Gap) -> Gap:
    """None is left to continue or to look into."""
    if gap.remedy is None or gap.remedy.option:
        return gap
    return replace(gap, wording=gap.wording.removeprefix("what the crawl lacks, with "), remedy=_REMEDIES.get(gap.kind))


def _printable(name: str) -> str:
    """A file's name need not be UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="replace")
