"""Links between a page's translations, which a search engine heeds only if both ends agree."""

from collections.abc import Iterator
from functools import lru_cache

from gossamer.output.escaping import clip
from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.indexing import Indexing
from gossamer.reports.audit.queries import result_for, sitemap_translations
from gossamer.reports.audit.standing import Standing, standing_of
from gossamer.web.citations import Translation, translations
from gossamer.web.language_tags import fault_in_tag
from gossamer.web.urls import host_of


def translations_of(page: Page) -> list[Translation]:
    return translations(page.document, page.url, page.headers)


def find(run: CheckRun) -> Iterator[Finding]:
    analyser, indexing = run.analyser, Indexing(run)
    theirs = lru_cache(maxsize=1024)(lambda url: result_for(analyser, TRANSLATIONS, url))
    for _, page, links in analyser.results(TRANSLATIONS):
        if not links or (standing := standing_of(analyser, page)) is Standing.REPEATS:
            continue
        yield from _invalid(page, links)
        for url, link in {link.url: link for link in reversed(links) if link.url and link.url != page}.items():
            target, obstacle = indexing.judge(url), indexing.obstacle(url)
            if obstacle and obstacle[0] == "redirect" and link.code.lower() == "x-default":
                continue  # it may well choose the reader's language
            if obstacle and (obstacle[0] == "broken" or standing is not Standing.UNLISTED):
                detail = f'the "{link.code}" translation {obstacle[1]}'
                yield _finding("broken_hreflang", page, link, detail, f"the translation {url} {obstacle[1]}")
            elif standing is not Standing.UNLISTED and target.final != page:
                back = theirs(target.final)
                if back is not None and not any(indexing.is_same(each.url, page) for each in back):
                    detail = f'the "{link.code}" translation has no hreflang link back to this page'
                    cause = f"{url} has no hreflang link back to {page}"
                    yield _finding("hreflang_without_return", page, link, detail, cause, f"{url} lacks hreflang links")
    for sitemap, url in sitemap_translations(analyser.reader):
        if (obstacle := indexing.obstacle(url)) and obstacle[0] != "redirect":  # it may be the x-default
            detail, cause = f"a translation that {obstacle[1]}", f"the translation {url} {obstacle[1]}"
            yield Finding("broken_hreflang", sitemap, detail, cause, url=url)


def _invalid(page: str, links: list[Translation]) -> Iterator[Finding]:
    by_code: dict[str, str] = {}
    for link in links:
        if link.code.lower() != "x-default" and (fault := fault_in_tag(link.code)):
            detail = f'hreflang "{link.code}": {fault}'
        elif link.url is None:
            detail = f'hreflang "{link.code}": "{clip(link.raw, 100)}" is not a valid http(s) URL'
        elif by_code.setdefault(link.code.lower(), link.url) != link.url:
            detail = f'hreflang "{link.code}" is given to two URLs'
        else:
            continue
        yield _finding("invalid_hreflang", page, link, detail, f"{host_of(page)}: {detail}")


def _finding(check: str, page: str, link: Translation, detail: str, cause: str, family: str | None = None) -> Finding:
    return Finding(check, page, detail, cause, family, link.url, link.line, text=link.code or None)


TRANSLATIONS = Analysis("translations", translations_of, result=list[Translation])
KIND = Kind("hreflang", "Translations with a bad code or target, or no link back", 21, "hreflang")
_NEEDS = (TRANSLATIONS, FACTS)
CHECKS = [
    Check("broken_hreflang", KIND, "warning", "Name a URL that answers and may be indexed, or drop it.", find, _NEEDS),
    Check("invalid_hreflang", KIND, "warning", "Give each code, such as de or en-GB, one full URL.", find, _NEEDS),
    Check("hreflang_without_return", KIND, "warning", "Have the translation name this page too.", find, _NEEDS),
]
