"""One page, in layers: bytes, tree, blocks, text. Importing it loads no parser."""

# ruff: noqa: RUF009
from collections.abc import Callable, Mapping
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from turbohtml import Document, Element

    from gossamer.page.layout.walk import Layout
    from gossamer.page.requests import Handler, Link, Request
    from gossamer.web.forms import Fields
    from gossamer.web.html import PageReading
    from gossamer.web.scan.tags import Markup


def _on_demand(compute: "Callable[[Page], Any]") -> Any:
    """A field that, unless it is given, is computed when first read."""
    return field(default=cached_property(compute), compare=False)


def _parse(page: "Page") -> "Document":
    from gossamer.web.data import data_tree
    from gossamer.web.parsing import parse_html

    tree = data_tree(page.body, page.content_type)
    return parse_html(page.body, page.content_type) if tree is None else tree


def _title(page: "Page") -> str:
    from gossamer.web.html import read_head

    return read_head(page.document, page.headers).title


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
    title: str | None = _on_demand(_title)
    links: list[str] = _on_demand(lambda page: list(page._read.links))
    followed: list[str] = _on_demand(lambda page: page._read.followed)  # `links` without the honeypots

    def __post_init__(self, _reading: "PageReading | None") -> None:
        known = vars(self)
        known["url"] = str(self.url)  # compiled code takes no subclass
        for name in [name for name, value in known.items() if isinstance(value, cached_property)]:
            del known[name]
        if _reading:
            known.update(document=_reading.document, _read=_reading)

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("url", "requested_url", "status", "depth", "title"))
        return f"Page({', '.join(shown)})"

    def __getstate__(self) -> dict[str, Any]:
        """A copied tree forgets its encoding, and copied elements their tree."""
        left_out = ("navigation", "_layout", "_markup")
        return {"html": self.html} | {name: value for name, value in vars(self).items() if name not in left_out}

    @cached_property
    def _read(self) -> "PageReading":
        from gossamer.web.data import is_json, read_json
        from gossamer.web.html import read_document

        if is_json(self.content_type):
            return read_json(self.body, self.url, self.content_type, self.headers)
        return read_document(self.document, self.body, self.url, self.headers)

    @cached_property
    def _markup(self) -> "Markup":
        """For what a scan can answer. The tree serves if it is there anyway."""
        from gossamer.web.data import is_json, is_xml
        from gossamer.web.parsing import scan_markup

        needs_no_scan = "document" in vars(self) or is_json(self.content_type) or is_xml(self.content_type)
        return (None if needs_no_scan else scan_markup(self.body, self.content_type)) or self.document

    @cached_property
    def _layout(self) -> "Layout":
        from gossamer.page.layout.walk import lay_out

        return lay_out(self.document)

    def links_in(self, selector: str) -> list[str]:
        """The URLs of the links that a CSS selector matches, or that lie inside what it matches."""
        from gossamer.web.html import links_in

        return links_in(self.document, self.url, selector)

    @cached_property
    def json(self) -> Any:
        """The body, read as JSON. Raises ValueError if it is none."""
        import json

        from gossamer.web.data import data_text

        text = data_text(self.body, self.content_type)
        try:
            return json.loads(text, strict=False)
        except ValueError as error:
            raise ValueError(f"the body is not JSON ({error}); it begins {text[:40]!r}") from None

    @cached_property
    def next_url(self) -> str | None:
        """The next page of a list, by `rel="next"` in the Link header or else in the markup."""
        from gossamer.web.data import is_json, next_in_headers

        named = next_in_headers(self.headers, self.url)
        if not (named or is_json(self.content_type)) and (link := self.document.select_one("[rel~=next i][href]")):
            request = self.follow(link)
            return None if request.fault else request.url
        return named[0] if named else None

    @cached_property
    def data(self) -> dict[str, Any]:
        """In a scraper, what came with the request."""
        return {}

    @cached_property
    def _base(self) -> tuple[str, str]:
        """What its links are relative to, and the encoding of their queries."""
        from gossamer.web.data import is_json
        from gossamer.web.markup import base_url

        if is_json(self.content_type):
            return self.url, "utf-8"
        return base_url(self.document, self.url), self.document.encoding or "utf-8"

    def follow(
        self,
        link: "Link",
        /,
        handler: "Handler | None" = None,
        *,
        headers: Mapping[str, str] | None = None,
        again: bool = False,
        **data: Any,
    ) -> "Request":
        """A request for a scraper to yield. `handler`, by default the present one, gets the answer, with `data`.

        A handler gets each answer once. With `again` it gets it once for each different `data`.
        """
        from gossamer.page.requests import Request

        return Request("", handler, data, dict(headers or ()), again).leading_to(link, *self._base)

    def post(
        self,
        link: "Link",
        /,
        handler: "Handler | None" = None,
        *,
        form: "Fields | str | bytes | None" = None,
        json: Any = None,
        **more: Any,
    ) -> "Request":
        """As `follow`, but a POST of a form's fields, of a body given as text or bytes, or of JSON."""
        return self.follow(link, handler, **more).posting(form, json, self.url, self._base[1])

    def submit(
        self, selector: "str | Element", /, handler: "Handler | None" = None, *, form: "Fields" = (), **more: Any
    ) -> "Request":
        """As `follow`, but it sends one of the page's forms, with its hidden fields. `form` fills in others."""
        from gossamer.page.requests import submitted

        sent = submitted(self.document, selector, form)
        return self.follow(sent.action or self.url, handler, **more).sending(sent, self.url)

    @cached_property
    def html(self) -> str:
        """The body, decoded as a browser would."""
        import turbohtml.detect  # noqa: F401  (registers the whatwg-* codecs)

        from gossamer.web.data import data_text, is_json, is_xml

        if is_json(self.content_type) or is_xml(self.content_type):
            return data_text(self.body, self.content_type)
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
