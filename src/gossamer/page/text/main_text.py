"""One page's main text, with its metadata, its comments and the language of each paragraph."""

import re
from collections import Counter
from functools import partial

from msgspec import Struct, structs

from gossamer.page.analysis import Analysis
from gossamer.page.blocks import CODE_END, CODE_START, Block, Kind, plain_text
from gossamer.page.metadata import read_metadata
from gossamer.page.page import Page
from gossamer.page.text.content import find_content
from gossamer.page.text.language import language_of, languages_of
from gossamer.page.words import count_words

_INLINE_CODE = re.compile(f"{CODE_START}[^{CODE_START}{CODE_END}]*{CODE_END}")


class PageText(Struct, array_like=True, gc=False):
    title: str | None
    date: str | None
    author: str | None
    blocks: list[Block]
    comments: list[Block]
    boilerplate: int = 0  # words on the page that are in neither

    @property
    def text(self) -> str:
        return plain_text(self.blocks)

    @property
    def language(self) -> str | None:
        """The language of most of the prose."""
        sizes: Counter[str] = Counter()
        for block in self.blocks or self.comments:
            if block.language:
                sizes[block.language] += 1 if block.kind is Kind.CODE else len(block.text)
        return max(sizes, key=sizes.__getitem__, default=None)


def main_text(page: Page, fast: bool = False) -> str:
    """The page's own text, a line for each paragraph. The document is left as it is."""
    return plain_text(find_content(page, fast=fast).blocks)


def read_text(page: Page, fast: bool = False) -> PageText:
    document = page.document
    content = find_content(page, fast=fast)
    title, date, author = read_metadata(document)
    if content.is_article and not fast:
        from gossamer.page.text.article import date_and_author

        found = date_and_author(document) if not (date and author) else (date, author)
        date, author = date or found[0], author or found[1]
    root = document.root
    declared = root and (root.attr("lang") or root.attr("xml:lang"))
    blocks = content.blocks + content.comments
    languages = languages_of(list(map(_prose, blocks)), declared or None)
    # Copies, since the page's blocks are shared. No report reads their spans, which would swell the cache by a quarter.
    pairs = zip(blocks, languages, strict=True)
    blocks = [structs.replace(block, language=language, spans=(), parts=()) for block, language in pairs]
    own = len(content.blocks)
    return PageText(title, date, author, blocks[:own], blocks[own:], count_words(plain_text(content.rest)))


def _prose(block: Block) -> str:
    """Code has no language of its own: it goes with the paragraph that introduces it."""
    if block.kind is Kind.CODE:
        return ""
    return _INLINE_CODE.sub("", block.marked) if block.marked else block.text


def page_language(page: Page) -> str | None:
    """Of all the text outside the navigation, which is much cheaper to find than the main text."""
    root = page.document.root
    return language_of(page._own_text, root.attr("lang") if root else None)


TEXT = Analysis("text", read_text, result=PageText)
FAST_TEXT = Analysis("text-fast", partial(read_text, fast=True), result=PageText)
LANGUAGE = Analysis("language", page_language, "2", result=str | None)
