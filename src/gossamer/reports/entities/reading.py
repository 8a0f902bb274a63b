"""What is stored of a page for the reports on names."""

from msgspec import Struct

from gossamer.page.analysis import Analysis
from gossamer.page.blocks import Block, Kind, plain_text
from gossamer.page.layout.walk import lay_out
from gossamer.page.names.markup import Declared, declared_names
from gossamer.page.names.spotting import Spotted, ordinary_words, spelling_of, spot_names
from gossamer.page.page import Page

LONGEST_TEXT = 2_000_000


class PageNames(Struct, array_like=True, gc=False):
    title: str
    text: str  # a line for each block outside the navigation
    is_cut: bool
    language: str | None
    declared: list[Declared]
    spotted: list[Spotted]
    ordinary: list[str]


def read_names(page: Page) -> PageNames:
    blocks = lay_out(page.document, without=page.navigation).blocks
    text = plain_text(blocks)
    # Headings capitalise any word, and so do the links that repeat them.
    prose = plain_text([each for each in blocks if each.kind not in (Kind.CODE, Kind.HEADING)])[:LONGEST_TEXT]
    unlinked = (each.text for each in blocks if each.kind not in (Kind.CODE, Kind.HEADING) and not _is_entry(each))
    language = spelling_of(prose)
    return PageNames(
        page.title or "",
        text[:LONGEST_TEXT],
        len(text) > LONGEST_TEXT,
        language,
        declared_names(page.document, page.url),
        spot_names("\n".join(unlinked)[:LONGEST_TEXT], language),
        ordinary_words(prose, language),
    )


def _is_entry(block: Block) -> bool:
    return block.linked > 0.8 * len(block.text) and block.text.count(" ") > 2


NAMES = Analysis("names", read_names, "2", PageNames, documents=True)
