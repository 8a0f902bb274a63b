"""The Link header field (RFC 8288)."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from gossamer.web.urls import PRINTABLE_ASCII

_QUOTED = r'"(?:[^"\\]|\\.)*+"?'
_LINK = re.compile(rf'<([^<>]*+)>((?:[^,"<]|{_QUOTED})*+)')
_PARAMETER = re.compile(rf";\s*+([\w*-]++)\s*+=\s*+({_QUOTED}|[^;]*+)")


class TypedLink(NamedTuple):
    """What a `<link>` element or a Link header says of a URL."""

    href: str  # as written
    relations: list[str]  # in lower case
    type: str = ""
    media: str = ""
    hreflang: str = ""


def header_links(value: str) -> Iterator[TypedLink]:
    """The links that start from the response itself: one with an `anchor` speaks of something else."""
    for href, rest in _LINK.findall(value):
        named = {name.lower(): text.strip().strip('"') for name, text in reversed(_PARAMETER.findall(rest))}
        if not named.get("anchor"):
            relations = named.get("rel", "").lower().split()
            yield TypedLink(
                header_url(href), relations, *(named.get(name, "") for name in ("type", "media", "hreflang"))
            )


def header_url(text: str) -> str:
    """A field's bytes beyond ASCII are opaque: they are escaped, never recoded."""
    return text if text.isascii() else quote(text, PRINTABLE_ASCII, "latin-1", "replace")
