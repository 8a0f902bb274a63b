"""Faults that only a folder shows: a crawl follows no `file:` URL, sends no form, and knows no top folder."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from gossamer.checking.addresses import UNNAMED
from gossamer.checking.static_site import StaticSite
from gossamer.page.page import Page
from gossamer.page.places import Written
from gossamer.web.markup import base_url, is_inert
from gossamer.web.resolver import resolve_all
from gossamer.web.scan.tags import AnyElement

_MAX_TEXT = 200


class Stray(NamedTuple):
    url: str
    fault: str
    is_asset: bool
    line: int | None
    column: int
    text: str


def strays(site: StaticSite, page: Page, written: list[Written]) -> list[Stray]:
    return [*_off_the_site(site, page, written), *_forms(site, page)]


def _off_the_site(site: StaticSite, page: Page, written: list[Written]) -> Iterator[Stray]:
    path = page.url.removeprefix(site.base.url)
    # Under a base URL it is known what lies above the folder.
    above = "../" * path.count("/") + ".." if site.base.url == UNNAMED else "file:"
    for element, href, is_asset in [each for each in written if each[1].startswith((above, "file:", "FILE:"))]:
        if not href.startswith("."):
            yield _stray(element, href, "a file on its author's computer", is_asset)
        elif base_url(page._markup, page.url) == page.url and not _fault(site, page, href)[1]:  # or the audit has it
            beyond = posixpath.normpath(posixpath.join(posixpath.dirname(path), href.partition("#")[0]))
            if beyond.partition("/")[0] == "..":
                yield _stray(element, f"/{beyond}", "above the folder", is_asset)


def _forms(site: StaticSite, page: Page) -> Iterator[Stray]:
    """One that is sent by GET is a link. Others are for a service that the host may add."""
    for form in page._markup.select("form"):
        if (form.attr("method") or "get").lower() == "get" and (action := form.attr("action")) and not is_inert(form):
            url, fault = _fault(site, page, action)
            if fault:
                yield _stray(form, url, fault, False)


def _fault(site: StaticSite, page: Page, href: str) -> tuple[str, str]:
    urls = resolve_all([href], base_url(page._markup, page.url), page._markup.encoding or "utf-8").urls
    return (urls[0], answer.fault) if urls and (answer := site.answer(urls[0])) else ("", "")


def _stray(element: AnyElement, url: str, fault: str, is_asset: bool) -> Stray:
    text = " ".join(element.text[:_MAX_TEXT].split()) if element.tag == "a" else element.tag
    return Stray(url[:2000], fault, is_asset, element.source_line, (element.source_col or 0) + 1, text)
