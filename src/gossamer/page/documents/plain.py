"""Plain text. Lines that were only wrapped are joined again, and all others stay lines."""

import re
from itertools import pairwise
from textwrap import dedent

from gossamer.page.documents.markup import Converted, as_html, linked

_LONGEST_TITLE = 120
_WRAPPED_AT = range(45, 121)
_UNDERLINE = re.compile(r"([=\-~*])\1{2,}")
_ITEM = re.compile(r"[-*+•] |\d{1,3}[.)] ")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # a terminal's, as in a saved log
_COLUMNS = re.compile(r"[^\s.:!?](?: {3,}|\t)\S")


def convert(text: str) -> Converted:
    text = _COLOUR.sub("", text).replace("\f", "\n")
    paragraphs = [lines.split("\n") for each in re.split(r"\n\s*\n", text) if (lines := dedent(each).strip("\n"))]
    first = paragraphs[0][0].strip() if paragraphs else ""
    return Converted(as_html("".join(map(_block, paragraphs)), first if len(first) <= _LONGEST_TITLE else ""))


def _block(lines: list[str]) -> str:
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1].strip()):
        tag = "h1" if "=" in lines[1] else "h2"
        return f"<{tag}>{linked(lines[0])}</{tag}>{_paragraph(lines[2:])}"
    if len(lines) > 1 and 2 * sum(bool(_COLUMNS.search(line)) for line in lines) > len(lines):
        return "<pre>{}</pre>".format(linked("\n".join(lines)))
    return _paragraph(lines)


def _paragraph(lines: list[str]) -> str:
    width, pieces = max(map(len, lines), default=0), lines[:1]
    for line, following in pairwise(lines):
        words = following.lstrip()
        is_full = width in _WRAPPED_AT and len(line) + len(words.partition(" ")[0]) >= width - 4
        pieces += [" " if is_full and not _ITEM.match(words) else "\n", words]
    return "<p>{}</p>".format(linked("".join(pieces)).replace("\n", "<br>"))
