"""Markdown, with tables, strike-through and front matter."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference

from gossamer.page.documents.markup import Converted, as_html

FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\w[\w-]*[ \t]*[:=].*?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"""^(\w+)[ \t]*[:=][ \t]*(["']?)(.*)\2$""", re.MULTILINE)


def _reference_unless_footnote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark takes a footnote of one word for a link's address, and shows nothing of it."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, end, silent)


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.block.ruler.at("reference", _reference_unless_footnote)
    return parser


def convert(text: str) -> Converted:
    fields: dict[str, str] = {}
    if front := FRONT_MATTER.match(text):
        fields = {name.lower(): value for name, _, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    body = markdown_parser().render(text)
    title, date, author = (fields.get(name, "") for name in ("title", "date", "author"))
    return Converted(as_html(body, title, date, author, fields.get("language") or fields.get("lang", "")))
