"""The URLs in a style sheet (CSS Syntax 3): `url()`, `@import` and `image-set()`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gossamer.web.charsets import decode_text, media_type
from gossamer.web.resolver import resolve_all

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)"""
# Comments and other strings are matched only so that nothing inside them is taken for a URL.
_TOKEN = re.compile(
    rf"""/\*.*?(?:\*/|\Z) | @namespace[^;]*+
    | (?:(?<![\w-])url\(|@import)\s*+(?P<quoted>{_STRING})
    | (?<![\w-])url\(\s*+(?P<bare>(?:\\[0-9a-f]{{1,6}}\s?|\\.|[^\s"'()\\])*+)\s*+(?:\)|\Z)
    | (?P<string>{_STRING}) | (?P<set>image-set\() | (?<![\w-])type\([^()]*+\) | (?P<end>[;{{}}])""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))", re.DOTALL)
_CHARSET_RULE = re.compile(rb'@charset "([\w.:-]{1,40})";')


class Span(NamedTuple):
    """A URL as written, and where it stands in a text."""

    start: int
    end: int
    url: str


def stylesheet_urls(body: bytes, url: str, content_type: str) -> list[str]:
    """The distinct http(s) URLs that the style sheet at `url` loads."""
    return resolve_all(css_urls(stylesheet_text(body, content_type)), url, "utf-8").urls


def stylesheet_text(body: bytes, content_type: str) -> str:
    return decode_text(body, media_type(content_type)[1] or declared_charset(body))


def declared_charset(body: bytes) -> str | None:
    return rule[1].decode() if (rule := _CHARSET_RULE.match(body)) else None


def css_urls(css: str) -> Iterator[str]:
    return (span.url for span in css_spans(css))


def may_name_urls(css: str) -> bool:
    """Few style attributes do, and this is far quicker to ask."""
    lowered = css.lower()
    return "url(" in lowered or "@import" in lowered or "image-set(" in lowered


def css_spans(css: str) -> Iterator[Span]:
    """A span includes its quotes. Its URL has the CSS escapes undone."""
    if not may_name_urls(css):
        return
    in_image_set = False
    for token in _TOKEN.finditer(css):
        kind = token.lastgroup
        if kind in ("set", "end"):
            in_image_set = kind == "set"
        elif kind and (kind != "string" or in_image_set):
            text = token[kind] if kind == "bare" else token[kind][1:].removesuffix(token[kind][0])
            target = _ESCAPE.sub(_unescape, text)
            if target.strip() and not target.startswith("#"):
                yield Span(*token.span(kind), target)


def _unescape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd"
