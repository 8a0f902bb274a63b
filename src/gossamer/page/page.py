"""One page, in layers: bytes, tree, blocks, text. Importing it loads no parser."""

# ruff: noqa: RUF009
from collections.abc import Callable, Mapping
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from turbohtml import Document, Element

    from gossamer.page.layout.walk import Layout
    from gossamer.web.html import PageReading


def _on_demand(compute: "Callable[[Page], Any]") -> Any:
    """A field that, unless it is given, is computed when first read."""
    return field(default=cached_property(compute), compare=False)


def _parse(page: "Page") -> "Document":
    from gossamer.web.html import parse_html

    return parse_html(page.body, page.content_type)


@dataclass(frozen=True)
class Page:
    """A page, as callbacks and analyses see it. Each layer is computed once, on demand.

    Every analysis in a pass gets the same `document`: `copy.deepcopy` it before changing it.
    """

    url: str
    body: bytes
    content_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)
    status: int = 200
    sha1: bytes | None = None
    truncated: str | None = None
    requested_url: str = _on_demand(lambda page: page.url)  # the URL that was linked, before any redirects
    depth: int = 0
    _reading: "InitVar[PageReading | None]" = None  # if the crawl has made it
    document: "Document" = _on_demand(_parse)
    title: str | None = _on_demand(lambda page: page._read.title)
    links: list[str] = _on_demand(lambda page: list(page._read.links))
    followed: list[str] = _on_demand(lambda page: page._read.followed)  # `links` without the honeypots

    def __post_init__(self, _reading: "PageReading | None") -> None:
        known = vars(self)
        for name in [name for name, value in known.items() if isinstance(value, cached_property)]:
            del known[name]
        if _reading:
            known.update(_read=_reading, document=_reading.document)

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("url", "requested_url", "status", "depth", "title"))
        return f"Page({', '.join(shown)})"

    def __getstate__(self) -> dict[str, Any]:
        """A copied tree forgets its encoding, and copied elements their tree."""
        return {"html": self.html} | {k: v for k, v in vars(self).items() if k not in ("navigation", "_layout")}

    @cached_property
    def _read(self) -> "PageReading":
        from gossamer.web.html import read_document

        return read_document(self.document, self.body, self.url, self.headers)

    @cached_property
    def _layout(self) -> "Layout":
        from gossamer.page.layout.walk import lay_out

        return lay_out(self.document)

    def links_in(self, selector: str) -> list[str]:
        """The URLs of the links that a CSS selector matches, or that lie inside what it matches."""
        from gossamer.web.html import links_in

        return links_in(self.document, self.url, selector)

    @cached_property
    def html(self) -> str:
        """The body, decoded as a browser would."""
        import turbohtml.detect  # noqa: F401  (registers the whatwg-* codecs)

        name = (self.document.encoding or "utf-8").lower()
        return self.body.decode(name if name == "utf-8" else f"whatwg-{name}", "replace").removeprefix("\ufeff")

    @cached_property
    def text(self) -> str:
        """All the page's text, navigation included."""
        from gossamer.page.navigation import text_outside

        return text_outside(self.document, [])

    @cached_property
    def navigation(self) -> "list[Element]":
        """The regions that the markup gives away as menus, headers, footers and sidebars."""
        from gossamer.page.navigation import navigation_regions

        return navigation_regions(self.document)

    @cached_property
    def _own_text(self) -> str:
        from gossamer.page.navigation import text_outside

        return text_outside(self.document, self.navigation)

    @cached_property
    def words(self) -> list[bytes]:
        """The words outside those regions, in UTF-8."""
        from gossamer.page.words import rough_words

        return rough_words(self._own_text)
