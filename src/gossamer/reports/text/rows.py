"""A page's text as rows of a corpus."""

from collections import Counter
from collections.abc import Callable, Iterator
from hashlib import blake2b

from gossamer.output.rows import Row
from gossamer.page.blocks import Block, plain_text
from gossamer.page.text.chunks import chunks_of
from gossamer.page.text.markdown import to_markdown
from gossamer.page.words import count_words
from gossamer.reports.text.reading import Text

COLUMNS: dict[str, type] = {
    "url": str, "title": str, "text": str, "language": str, "words": int, "date": str, "author": str, "comments": str,
    "content_type": str, "truncated": bool,
}  # fmt: skip
CHUNK_COLUMNS: dict[str, type] = {
    "id": str, "url": str, "title": str, "headings": list, "text": str, "words": int, "truncated": bool,
}  # fmt: skip


def text_row(url: str, page: Text, words: int, render: Callable[[list[Block]], str]) -> Row:
    text, comments = render(page.blocks), render(page.comments)
    values = (url, page.title, text, page.language, words, page.date, page.author, comments)
    return dict(zip(COLUMNS, (*values, page.content_type, page.truncated), strict=True))


def chunk_rows(url: str, page: Text, most: int, links: bool = False) -> Iterator[tuple[Row, str]]:
    """Each with its plain text. An id comes from the page's URL and the chunk's text, and from nothing around it."""
    repeats: Counter[str] = Counter()
    for blocks, above in ((page.blocks, []), (page.comments, ["Comments"])):
        for chunk in chunks_of(blocks, most):
            text, plain = to_markdown(chunk.blocks, links), plain_text(chunk.blocks)
            repeats[text] += 1
            name = blake2b(f"{url} {repeats[text]} {text}".encode(errors="replace"), digest_size=12).hexdigest()
            place = f"{url}#{chunk.anchor}" if chunk.anchor and "#" not in url else url  # a route takes no anchor
            values = (name, place, page.title, above + chunk.headings, text, count_words(plain), page.truncated)
            yield dict(zip(CHUNK_COLUMNS, values, strict=True)), plain
