"""Puts other addresses in the place of the URLs in pages, style sheets and modules. All else stays as it is written."""

import html
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from turbohtml.rewrite import Element, rewrite

from gossamer.web.charsets import decode_text, media_type
from gossamer.web.css import Span, css_spans, stylesheet_text
from gossamer.web.guessed_assets import lazy_spans
from gossamer.web.markup import asset_attributes, base_url, refresh_target, url_spans
from gossamer.web.parsing import is_html, parse_html
from gossamer.web.scripts import import_map, import_spans, is_bare
from gossamer.web.urls import InvalidUrl, normalise, trimmed

HTML, CSS, SCRIPT, SVG = "text/html", "text/css", "text/javascript", "image/svg+xml"

_LINKS = {
    **dict.fromkeys(("a", "area", "link"), ("href", "xlink:href")),
    **dict.fromkeys(("frame", "iframe"), ("src",)),
    **dict.fromkeys(("blockquote", "q", "ins", "del"), ("cite",)),
    **dict.fromkeys(("button", "input"), ("formaction",)),
    "form": ("action",),
}
_MOST_NESTED = 3  # of srcdoc and noscript, which hold markup as text
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|input|link|meta)\b)([\w:-]+)(\s[^<>]*)?/>")
_EMPTY_STYLE = re.compile(r"(<style[^<>]*>)(?=</style)", re.IGNORECASE)
_SVG_TAG = re.compile(r"<[^<>]++>")
_SVG_HREF = re.compile(r"""(?<=[\s:]href=)(["'])(?!#)([^"'<>]+)\1""")
_SVG_STYLE = re.compile(r"(<style[^<>]*+>(?:\s*+<!\[CDATA\[)?)([^<]++)")
_CHARSET_RULE = re.compile(r'\A@charset "[^"]*";')
_SPECIAL_IN_CSS = re.compile(r'["\\<\x00-\x1f]')


class Role(Enum):
    LINK = "link"
    LOAD = "load"
    GUESS = "guess"  # an attribute for scripts, which may hold no URL at all
    BASE = "base"


class Reference(NamedTuple):
    written: str
    url: str  # normalised
    fragment: str  # with its "#"
    role: Role


def rewritten_type(content_type: str, body: bytes | None) -> str | None:
    """HTML, CSS, SCRIPT or SVG, or None for what holds no URLs that we know of."""
    essence = media_type(content_type)[0]
    if essence.endswith(("javascript", "ecmascript")):
        return SCRIPT
    if essence == SVG:  # in another encoding, it would no longer be as it declares
        return SVG if body is None or body.decode(errors="ignore").encode() == body else None
    return CSS if essence == CSS else HTML if is_html(content_type, body) else None


@dataclass(frozen=True)
class Rewriter:
    """For one file. Its text comes out decoded, to be written as UTF-8."""

    base: str
    address: Callable[[Reference], str]  # what to write in a reference's place
    head: str = ""  # markup to come before all that the page has
    scripts: bool = True
    dropped: tuple[str, ...] = ()  # attributes
    encoding: str = "utf-8"
    depth: int = 0

    def text_of(self, body: bytes, content_type: str) -> str:
        essence, label = media_type(content_type)
        kind = rewritten_type(content_type, body)
        if kind == CSS:
            return self.css(_CHARSET_RULE.sub("", stylesheet_text(body, content_type)))
        if kind == SCRIPT:
            return self.script(decode_text(body, label))
        if kind == SVG:
            return self.svg(body.decode())
        document = parse_html(body, content_type)
        text = decode_text(body, document.encoding)
        if essence == "application/xhtml+xml":
            text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
        return replace(self, base=base_url(document, self.base), encoding=document.encoding or "utf-8").html(text)

    def html(self, text: str) -> str:
        page = _Markup(self)
        # Text is taken to belong to the element before it, so a style element must have some.
        return rewrite(_EMPTY_STYLE.sub(r"\1 ", text), elements=[("*", page.element)], text=page.text) + page.head

    def css(self, text: str) -> str:
        return self.spliced(text, css_spans(text), Role.LOAD, _css_string)

    def svg(self, text: str) -> str:
        """It is XML, which an HTML rewriter would not leave well formed."""

        def href(found: re.Match[str]) -> str:
            new = self.url(written := html.unescape(found[2]), Role.LOAD)
            return found[0] if new == written else f'"{html.escape(new)}"'

        def style(found: re.Match[str]) -> str:
            if found[1].endswith("["):
                return found[1] + self.css(found[2])
            new = self.css(written := html.unescape(found[2]))
            return found[0] if new == written else found[1] + html.escape(new, quote=False)

        return _SVG_STYLE.sub(style, _SVG_TAG.sub(lambda tag: _SVG_HREF.sub(href, tag[0]), text))

    def script(self, code: str) -> str:
        spans = (span for span in import_spans(code) if not is_bare(span.url))
        return self.spliced(code, spans, Role.LOAD, _specifier)

    def import_map(self, text: str) -> str:
        for target in {target for _, target in import_map(text)}:
            new = json.dumps(_specifier(self.url(target, Role.GUESS)))
            for old in (json.dumps(target), json.dumps(target).replace("/", r"\/")):
                text = text.replace(old, new)
        return text

    def spliced(self, text: str, spans: Iterable[Span], role: Role, spelt: Callable[[str], str] = str) -> str:
        pieces, position = [], 0
        for start, end, written in spans:
            if start >= position and (new := self.url(written, role)) != written:
                pieces += [text[position:start], spelt(new)]
                position = end
        return "".join([*pieces, text[position:]])

    def url(self, written: str, role: Role) -> str:
        try:
            url = normalise(written, self.base, self.encoding)
        except InvalidUrl:
            return written
        return self.address(Reference(written, url, "".join(trimmed(written).partition("#")[1:]), role))


def _css_string(text: str) -> str:
    return '"' + _SPECIAL_IN_CSS.sub(lambda special: f"\\{ord(special[0]):x} ", text) + '"'


def _specifier(address: str) -> str:
    return ("./" * is_bare(address) + address).replace("'", "%27")


class _Markup:
    """The handlers of one pass over a page."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter, self.head = rewriter, rewriter.head
        self._content: Callable[[str], str] | None = None  # for the text of the element that has just begun

    def element(self, element: Element) -> None:
        tag = element.tag
        if self.head and tag != "html":
            (element.prepend if tag == "head" else element.before)(self.head, html=True)
            self.head = ""
        self._content = self._content_of(element)
        if tag == "meta":
            self._meta(element)
        elif tag == "script" and not self._rewriter.scripts and "json" not in (element.get("type") or ""):
            element.remove()
        elif element.attrs:
            self._attributes(element)

    def text(self, text: Element) -> None:
        change, self._content = self._content, None
        if change and (new := change(text.text)) != text.text:
            text.set_text(new)

    def _content_of(self, element: Element) -> Callable[[str], str] | None:
        if element.tag == "script" and self._rewriter.scripts and not element.has_attribute("src"):
            kind = (element.get("type") or "").strip().lower()
            if kind == "importmap":
                return self._rewriter.import_map
            return None if "json" in kind else self._rewriter.script
        return self._rewriter.css if element.tag == "style" else self._nested if element.tag == "noscript" else None

    def _nested(self, markup: str) -> str:
        outer = self._rewriter
        return replace(outer, head="", depth=outer.depth + 1).html(markup) if outer.depth < _MOST_NESTED else markup

    def _attributes(self, element: Element) -> None:
        tag, rewriter = element.tag, self._rewriter
        loading = asset_attributes(tag, element.get)
        for name, value in element.attrs:
            if not value:
                continue
            if name in loading:
                spans, role = url_spans(name, value), Role.LOAD
            elif name in _LINKS.get(tag, ()):
                spans, role = iter([Span(0, len(value), value)]), Role.LINK
            else:
                spans, role = lazy_spans(name, value), Role.GUESS
            is_css = name == "style" or (role is Role.GUESS and "url(" in value)
            if (new := rewriter.spliced(value, spans, role, _css_string if is_css else str)) != value:
                element.set_attribute(name, new)
        if tag == "base" and element.has_attribute("href"):
            element.set_attribute("href", rewriter.url(rewriter.base, Role.BASE))
        elif tag == "iframe" and (markup := element.get("srcdoc")):
            element.set_attribute("srcdoc", self._nested(markup))
        for name in ("integrity", "ping", *rewriter.dropped):  # a rewritten file has another hash
            if element.has_attribute(name):
                element.remove_attribute(name)

    def _meta(self, element: Element) -> None:
        header, content = (element.get("http-equiv") or "").strip().lower(), element.get("content") or ""
        if element.has_attribute("charset"):
            element.set_attribute("charset", "utf-8")
        elif header == "content-type":
            element.set_attribute("content", "text/html; charset=utf-8")
        elif header == "content-security-policy":  # it names the live site's hosts
            element.remove()
        elif header == "refresh" and (target := refresh_target(content)):
            before, _, after = content.rpartition(target)
            element.set_attribute("content", before + self._rewriter.url(target, Role.LINK) + after)
