"""One page's main text, with its metadata, its comments and the language of each paragraph."""

from collections import Counter

from msgspec import Struct, structs

from gossamer.errors import UsageError
from gossamer.page.analysis import Analysis
from gossamer.page.blocks import Block, Kind, plain_text
from gossamer.page.json_ld import json_ld_things
from gossamer.page.layout.walk import lay_out
from gossamer.page.metadata import read_metadata
from gossamer.page.page import Page
from gossamer.page.text.bylines import with_byline
from gossamer.page.text.content import Content, find_content
from gossamer.page.text.landmarks import mark_landmarks
from gossamer.page.text.language import language_of, languages_of
from gossamer.page.text.references import make_absolute, with_pictures
from gossamer.page.text.signs import Signs
from gossamer.page.words import count_words
from gossamer.spec.types import css_selector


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
        blocks = self.blocks or self.comments
        if len(named := {block.language for block in blocks}) == 1:
            return named.pop() or None
        sizes: Counter[str] = Counter()
        for block in blocks:
            if block.language:
                sizes[block.language] += 1 if block.kind is Kind.CODE else len(block.text)
        return max(sizes, key=sizes.__getitem__, default=None)


def main_text(page: Page) -> str:
    """The page's own text, a line for each paragraph. The document is left as it is."""
    layout = page._layout
    chosen = find_content(Signs(page, layout, json_ld_things(page.document))).text
    return plain_text([layout.blocks[number] for number in chosen])


def read_text(page: Page, *, select: str | None = None, drop: str | None = None) -> PageText:
    """`drop` is a CSS selector for what to leave out. With `select`, the text is all that lies inside its matches."""
    document = page.document
    whole = layout = page._layout
    signs = Signs(page, whole, json_ld_things(document))
    own, comments = find_content(signs)
    metadata = with_byline(read_metadata(document, signs.things), signs, own)
    if select or drop:
        only = document.select(f":is({select}):not(:is({select}) *)") if select else None
        layout = lay_out(document, only, document.select(f":is({drop}), :is({drop}) *") if drop else ())
        everything = Content(list(range(len(layout.blocks))), [])
        own, comments = everything if select else find_content(Signs(page, layout, signs.things))
    root = document.root
    declared = root and (root.attr("lang") or root.attr("xml:lang"))
    blocks = with_languages(with_pictures(layout, own) + with_pictures(layout, comments), declared or None)
    make_absolute(blocks, page)
    mark_landmarks(page, layout, own, blocks[: len(own)])
    mark_landmarks(page, layout, comments, blocks[len(own) :])
    kept = {id(layout.blocks[number]) for number in own + comments}
    boilerplate = count_words(plain_text([block for block in whole.blocks if id(block) not in kept]))
    if layout is not whole:
        boilerplate = max(0, boilerplate - count_words(plain_text(blocks)))
    return PageText(*metadata, blocks[: len(own)], blocks[len(own) :], boilerplate)


def check_selector(selector: str) -> None:
    try:
        css_selector(selector)
    except ValueError as error:
        raise UsageError(str(error)) from None


def with_languages(blocks: list[Block], declared: str | None = None) -> list[Block]:
    """Copies of one page's blocks, each with its language."""
    languages = languages_of(blocks, declared)
    return [structs.replace(block, language=language) for block, language in zip(blocks, languages, strict=True)]


def page_language(page: Page) -> str | None:
    """Of all the text outside the navigation, which is much cheaper to find than the main text."""
    root = page.document.root
    return language_of(page._own_text, root.attr("lang") if root else None)


TEXT = Analysis("text", read_text, "6", result=PageText)
LANGUAGE = Analysis("language", page_language, "3", result=str | None)
