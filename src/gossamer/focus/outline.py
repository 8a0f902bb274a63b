"""The parts of a page that steering looks at: its text by place, and its links by the list they stand in."""

import copy

from gossamer.focus.blocks import blocks_of, squeeze, targets_of
from gossamer.page.folding import FoldedText
from gossamer.page.navigation import BREADCRUMBS, FURNITURE
from gossamer.web.html import PageReading
from gossamer.web.plain_text import plain_text

_LONGEST_TEXT = 30_000
_UP = "a[rel~=up i], a[accesskey=u i]"


class Outline:
    def __init__(self, page: PageReading) -> None:
        document, title = page.document, page.title
        content = document.select_one("main, [role=main]") or document.select_one("body")
        heading = content and content.select_one("h1")
        trail = document.select_one(BREADCRUMBS) if page.may_spell(b"readcrumb") else None
        if content and content.tag == "body" and content.select_one(FURNITURE):
            content = copy.deepcopy(content).remove(FURNITURE)
        if heading and (headline := heading.text.strip()) not in title:
            title = f"{title} {headline}"
        self._content = content
        self._whole = plain_text(content) if content else ""
        self._linked: FoldedText | None = None
        self.title = squeeze(title, 300)  # with the first heading
        self.trail = squeeze(plain_text(trail), 300) if trail else ""  # the breadcrumbs
        self.text = self._whole[:_LONGEST_TEXT]  # without navigation
        self.blocks = blocks_of(document, page.targets)
        upward = trail.select("a") if trail else []
        if page.may_spell(b"accesskey") or page.may_spell(b'rel="up"'):
            upward += document.select(_UP)
        self.ups = [url for url, _ in targets_of(upward, page.targets)]  # the pages above it, the nearest last
        translations = document.select("a[hreflang]") if page.may_spell(b"hreflang") else []
        self.languages = {url: link.attr("hreflang") for url, link in targets_of(translations, page.targets)}

    @property
    def passage(self) -> str:
        """How the page begins."""
        return squeeze(f"{self.title}. {self.trail} {self.text[:1000]}", 500)

    def linked_text(self) -> FoldedText:
        """The part of `text` that is in links, and so speaks of other pages."""
        if self._linked is None:
            linked = "\n".join([link.text for link in self._content.iter_elements("a")]) if self._content else ""
            self._linked = FoldedText(linked[: len(linked) * len(self.text) // max(len(self._whole), 1)])
        return self._linked
