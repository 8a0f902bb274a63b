"""What a page's markup says about its parts: navigation, side matter, readers' comments."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

from turbohtml import Element

from gossamer.page.blocks import CODE, HEADING, Block
from gossamer.page.layout.walk import Layout
from gossamer.page.navigation import FURNITURE_NAMES, FURNITURE_ROLES, FURNITURE_TAGS


class Zone(IntEnum):
    """Where zones nest, the higher one holds."""

    BODY = 0
    ASIDE = 1  # notes, captions and bylines: part of a manual, but not of an article's running text
    COMMENTS = 2
    FURNITURE = 3


_TAGS = dict.fromkeys(FURNITURE_TAGS, Zone.FURNITURE) | dict.fromkeys(("header", "aside", "figcaption"), Zone.ASIDE)
_COMMENT_NAMES = re.compile(r"(?:^| )comment\b|\b(?:comments|commentlist|disqus|replies)\b")
_ASIDE_NAMES = re.compile(
    r"\b(?:sidebar|aside|widget|caption|credits?|byline|author|bio|meta|tags|dateline|timestamp|gallery|teaser)\b"
)
# Such classes describe the state or subject of their element, not its purpose: "has-sidebar", "tag-social".
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|no|with|is|tag|category|topic|language)[-_]\S*")
_WORD_BREAK = re.compile(r"[-_]|(?<=[a-z])(?=[A-Z])")
_NEVER_NAMED = ("body", "main", "pre")
_NAMED_AFTER_CONTENT = frozenset({"section", "dt", "dl", "tr", "h1", "h2", "h3", "h4", "h5", "h6"})
_SEPARATOR = re.compile(r" [|>»›·•/-] |, ")
_SHORT = 25


def prose_size(block: Block) -> int:
    """Characters of running text. Labels and lists of links have none."""
    size = len(block.text)
    return 0 if size < _SHORT or is_link(block) else size - block.linked


def is_link(block: Block) -> bool:
    if not block.linked or block.kind is CODE:
        return False
    text = block.text
    if 0.3 * len(text) < block.linked <= 0.7 * len(text):
        text = _SEPARATOR.sub("", text)
    return block.linked > 0.7 * len(text)


def zones_of(layout: Layout) -> list[Zone]:
    """The zone of each block."""
    zones = [Zone.BODY] * len(layout.blocks)
    prose = [0, *accumulate(map(prose_size, layout.blocks))]
    for region in layout.regions:
        element, start, end = region.element, region.start, region.end
        zone = _declared(element, layout.blocks[start])
        if zone and not _wraps_page(element, zone, (prose[end] - prose[start]) / (prose[-1] or 1)):
            zones[start:end] = [max(zone, inner) for inner in zones[start:end]]
    return zones


def _declared(element: Element, first: Block) -> Zone:
    zone = _declared_by(element.tag, element.attr("role"), element.attr("class"))
    if (name := element.attr("id")) and (by_id := _named(name)) > zone and element.tag not in _NEVER_NAMED:
        return zone if _is_anchor(element, name, first) else by_id
    return zone


@lru_cache(maxsize=8192)
def _declared_by(tag: str, role: str | None, classes: str | None) -> Zone:
    if tag in _NEVER_NAMED:
        return Zone.BODY
    return Zone.FURNITURE if role in FURNITURE_ROLES else max(_TAGS.get(tag, Zone.BODY), _named(classes or ""))


def _is_anchor(element: Element, name: str, first: Block) -> bool:
    """Manuals name a section after its subject, and that may well be cookies or comments."""
    if _named(name) is Zone.COMMENTS and element.select_one("form, ol, ul, article, [class*=comment]") is not None:
        return False
    return (
        element.tag in _NAMED_AFTER_CONTENT
        or (first.kind is HEADING and "sect" in (element.attr("class") or ""))
        or name.isupper()
    )


@lru_cache(maxsize=8192)
def _named(names: str) -> Zone:
    words = _WORD_BREAK.sub("-", _DESCRIPTIVE.sub("", names)).lower()
    if FURNITURE_NAMES.search(words):
        return Zone.FURNITURE
    if _COMMENT_NAMES.search(words):
        return Zone.COMMENTS
    return Zone.ASIDE if _ASIDE_NAMES.search(words) else Zone.BODY


def _wraps_page(element: Element, zone: Zone, share_of_prose: float) -> bool:
    """A name like "page-with-ads", or a form around everything, says nothing about what is inside."""
    if share_of_prose < 0.15:
        return False
    if element.select_one("main, h1, [role=main], [itemprop=articleBody]") is not None:
        return True
    if element.tag in ("nav", "footer") or element.attr("role") in FURNITURE_ROLES or zone is Zone.COMMENTS:
        return False
    return share_of_prose > 0.5
