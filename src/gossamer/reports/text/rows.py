"""A page's text as a row of a corpus."""

from collections.abc import Callable

from gossamer.output.rows import Row
from gossamer.page.blocks import Block
from gossamer.reports.text.reading import Text

COLUMNS: dict[str, type] = {
    "url": str, "title": str, "text": str, "language": str, "words": int, "date": str, "author": str, "comments": str,
    "content_type": str, "truncated": bool,
}  # fmt: skip


def text_row(url: str, page: Text, words: int, render: Callable[[list[Block]], str]) -> Row:
    text, comments = render(page.blocks), render(page.comments)
    values = (url, page.title, text, page.language, words, page.date, page.author, comments)
    return dict(zip(COLUMNS, (*values, page.content_type, page.truncated), strict=True))
