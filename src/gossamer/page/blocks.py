"""The blocks of text that a page is made of."""

import re
from enum import IntEnum
from typing import Final

from msgspec import Struct
from turbohtml.detect import normalize

# Among a block's parts. They are Unicode noncharacters, which are meant for a program's internal use.
LINE_BREAK: Final = "\ufdd2"
CELL_END: Final = "\ufdd3"

LINK_SCHEMES = ("https://", "http://", "mailto:", "tel:")
UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff\ufdd0-\ufdef]")


class Kind(IntEnum):
    PARAGRAPH = 0
    HEADING = 1
    CODE = 2
    ROW = 3  # cells are separated by tabs


PARAGRAPH, HEADING, CODE, ROW = Kind  # for hot loops: an enum's members are slow to look up


class Span(Struct, array_like=True, omit_defaults=True, gc=False):
    """An inline element, and the slice of its block's parts inside it."""

    tag: str  # a, img, em, strong, del, code or math
    start: int
    end: int
    target: str = ""  # as written in a layout; absolute in a page's text
    alt: str = ""


class Block(Struct, array_like=True, omit_defaults=True, gc=False):
    text: str
    kind: Kind = Kind.PARAGRAPH
    language: str | None = None
    linked: int = 0  # characters inside links
    rank: int = 0  # of a heading; for a row, the number of its table
    indent: int = 0  # how many list items hold it
    bullet: str = ""  # "-" or "3." on the first block of an item
    quotes: tuple[int, ...] = ()  # for each quotation that holds it, the indent at which that began
    # If it has inline markup: that, inner before outer, and the text before its white space was shaped.
    # They stay as the walk met them, since placing them in `text` would make every page a third slower.
    spans: tuple[Span, ...] = ()
    parts: tuple[str, ...] = ()
    syntax: str = ""  # the language of code
    # Images that stand alone, as blocks without text.
    before: "tuple[Block, ...]" = ()
    after: "tuple[Block, ...]" = ()
    # Only in a page's text, not in a layout.
    anchor: str = ""  # the fragment of a URL that leads to it
    boxed: bool = False  # it is in a note, an example or the like, whose heading ends with it


def plain_text(blocks: list[Block]) -> str:
    """A line for each block."""
    return "\n".join([block.text for block in blocks])


def tidy(text: str) -> str:
    """One line, in NFC, without control characters."""
    text = text.replace("\n", " ").strip(" ")
    if "  " in text or not text.isprintable():  # no other white space is printable
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(UNSEEN.sub("", text).split())
    # unicodedata takes quadratic time on a pile of combining marks.
    return text if text.isascii() else normalize("NFC", text)
