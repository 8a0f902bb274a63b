"""One page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turbohtml import Document, Element

    from gossamer.web.html import PageReading


@dataclass(frozen=True)
class Page:
    """A page, as callbacks and analyses see it. Each layer is computed once, on demand."""

    url: str
    body: bytes = field(repr=False)
    content_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)
    status: int = 200
    sha1: bytes | None = None
    truncated: str | None = None
    requested_url: str = ""  # the URL that was linked, before any redirects
    depth: int = 0
    _reading: "PageReading | None" = field(default=None, repr=False, compare=False)  # if the crawl has made it

    @cached_property
    def _read(self) -> "PageReading":
        from gossamer.web.html import read_page

        return self._reading or read_page(self.body, self.url, self.content_type)

    @property
    def title(self) -> str | None:
        return self._read.title

    @cached_property
    def links(self) -> list[str]:
        return list(self._read.links)

    @cached_property
    def followed(self) -> list[str]:
        """`links` without the honeypots."""
        return [url for url in self._read.links if url not in self._read.honeypots]

    @cached_property
    def document(self) -> "Document":
        """The parsed page. Every analysis in a pass gets the same tree: `copy.deepcopy` it before changing it."""
        from gossamer.web.html import parse_html

        return self._reading.document if self._reading else parse_html(self.body, self.content_type, positions=True)

    def links_in(self, selector: str) -> list[str]:
        """The URLs of the links that a CSS selector matches, or that lie inside what it matches."""
        from gossamer.web.html import links_in

        return links_in(self.document, self.url, selector)

    @cached_property
    def html(self) -> str:
        """The body, decoded as a browser would."""
        from gossamer.page.text.plain import decoded

        return decoded(self.body, self.document)

    @cached_property
    def text(self) -> str:
        """All the page's text, navigation included."""
        from gossamer.page.text.plain import visible_text

        return visible_text(self.document)

    @cached_property
    def navigation(self) -> "list[Element]":
        """The regions that the markup gives away as menus, headers, footers and sidebars."""
        from gossamer.page.navigation import navigation_regions

        return navigation_regions(self.document)

    @cached_property
    def words(self) -> list[bytes]:
        """The words outside those regions, in UTF-8."""
        from gossamer.page.text.plain import split_words, text_outside

        return split_words(text_outside(self.document, self.navigation))
