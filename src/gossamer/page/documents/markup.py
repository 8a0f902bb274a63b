"""What the readers of all types share: their result, their failure, and the HTML that they write."""

import re
from html import escape
from typing import NamedTuple

from gossamer.errors import GossamerError
from gossamer.reasons import Reason

READY = b"ready\n"  # the converting process says so once it has started

_ADDRESS = re.compile(r"https?://[^\s<>\"]+")
_TRAILING = ".,;:!?'”’*]>"
# What programs put where the author gave no title.
_NO_TITLE = re.compile(
    r"|untitled.*|microsoft \w+ - .*|(?:word )?document\d*|\S+\.(?:docx?|pdf|html?|dvi|tex|indd|odt|rtf|p?ps)"
)


class Converted(NamedTuple):
    html: bytes  # empty if it could not be read
    fault: Reason | None = None  # what is missing from it


class UnreadableDocument(GossamerError):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def as_html(body: str, title: str = "", date: str = "", author: str = "", language: str = "") -> bytes:
    """Without a title, the first heading stands for it."""
    head = f"<title>{escape(title)}</title>" if title else ""
    head += f'<meta name="date" content="{escape(date)}"><meta name="author" content="{escape(author)}">'
    page = f'<!doctype html><html lang="{escape(language)}"><head><meta charset="utf-8">{head}</head><body>{body}'
    return page.encode(errors="replace")


def real_title(declared: str) -> str:
    return "" if _NO_TITLE.fullmatch(declared.strip().lower()) else declared


def linked(text: str) -> str:
    """Text as HTML, in which each web address is a link."""
    pieces, place = [], 0
    for match in _ADDRESS.finditer(text):
        url = match[0].rstrip(_TRAILING)
        if url.endswith(")") and "(" not in url:
            url = url.rstrip(_TRAILING + ")")
        pieces += [escape(text[place : match.start()]), f'<a href="{escape(url)}">{escape(url)}</a>']
        place = match.start() + len(url)
    return "".join(pieces) + escape(text[place:])
