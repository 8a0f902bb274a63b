"""Markdown, with tables, strike-through and front matter."""

import re

from markdown_it import MarkdownIt

from gossamer.page.documents.markup import Converted, as_html

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(\w[\w-]*[ \t]*[:=].*?)\n\1[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"""^(\w+)[ \t]*[:=][ \t]*(["']?)(.*)\2\r?$""", re.MULTILINE)


def convert(text: str) -> Converted:
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value for name, _, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    body = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    title, date, author = (fields.get(name, "") for name in ("title", "date", "author"))
    return Converted(as_html(body, title, date, author, fields.get("language") or fields.get("lang", "")))
