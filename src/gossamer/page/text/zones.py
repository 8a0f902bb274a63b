"""What a page's markup says about its parts: navigation, side matter, readers' comments."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

from turbohtml import Element

from gossamer.page.blocks import CODE, HEADING, ROW, Block
from gossamer.page.layout.walk import Layout, Region
from gossamer.page.navigation import FURNITURE_NAMES, FURNITURE_ROLES, FURNITURE_TAGS
from gossamer.page.words import fold, split_words


class Zone(IntEnum):
    """Where zones nest, the higher one holds."""

    BODY = 0
    ASIDE = 1  # notes, captions and bylines: part of a manual, but not of an article's running text
    COMMENTS = 2
    FURNITURE = 3
    NOTICE = 4  # about cookies, or a dialog over the page; it is never the text, however long it is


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
_PART_OF_TEXT = re.compile(r"admonition|footnote|callout")
_INTRUSIONS = re.compile(
    r"\b(?:ads?|advert\w*|sponsor\w*|promo|newsletter|subscribe|subscription|signup|modal|popup|consent|gdpr"
    r"|cookies?-?(?:notice|banner|bar|law|message|policy|warning|bot))\b"
)
_CONSENT = re.compile(r"\b(?:cookie\w*|consent|gdpr|onetrust)\b")
_IDEOGRAPHS = re.compile("[\u3040-\u9fff]{4}")
_CONTROLS = "button, input, select, textarea, [role=button], [onclick]"
_SHORT = 25  # characters
SENTENCE = 80


def is_link(block: Block) -> bool:
    if not block.linked or block.kind is CODE:
        return False
    text = block.text
    if 0.3 * len(text) < block.linked <= 0.7 * len(text):
        text = _SEPARATOR.sub("", text)
    return block.linked > 0.7 * len(text)


def prose_sizes(blocks: list[Block], links: list[bool]) -> list[int]:
    """Each block's characters of running text. Labels and lists of links have none."""
    sizes = []
    for block, link in zip(blocks, links, strict=True):
        text = block.text
        worth = 3 if not text.isascii() and _IDEOGRAPHS.search(text, 0, _SHORT) else 1  # each says as much as 3 letters
        sizes.append(0 if link or worth * len(text) < _SHORT else worth * (len(text) - block.linked))
    return sizes


def zones_of(layout: Layout, prose: list[int]) -> list[Zone]:
    """The zone of each block. Tags and roles are believed; a name only if what it holds and where it stands agree."""
    blocks, before = layout.blocks, [0, *accumulate(prose)]
    zones = [Zone.BODY] * len(blocks)
    named: list[tuple[Region, Zone]] = []
    for region in reversed(layout.regions):
        element = region.element
        if not element.attrs and element.tag not in _TAGS:
            continue
        if marks := _declared(element.tag, element.attr("role"), element.attr("class"), element.attr("id")):
            stated, suggested = marks
            share = (before[region.end] - before[region.start]) / (before[-1] or 1)
            if stated and not _wraps_page(element, stated, share):
                _raise(zones, region, stated)
            is_notice = suggested is Zone.NOTICE and _is_cookie_notice(element, blocks[region.start : region.end])
            if is_notice or (stated is Zone.FURNITURE and _is_dialog(element, (1 - share) * before[-1])):
                _raise(zones, region, Zone.NOTICE)
            elif (suggested := min(suggested, Zone.FURNITURE)) > min(zones[region.start : region.end]):
                named += [] if _wraps_page(element, suggested, share) else [(region, suggested)]
    unnamed = zones.copy()
    for region, zone in named:
        _raise(unnamed, region, zone)
    sentences = [n for n, zone in enumerate(unnamed) if not zone and prose[n] >= SENTENCE] if named else []
    for region, zone in named:
        inside = slice(region.start, region.end)
        is_amid_text = bool(sentences) and sentences[0] < region.start and region.end <= sentences[-1]
        is_new = zone > min(zones[inside])
        if is_new and not _belies_name(region.element, zone, blocks[inside], prose[inside], is_amid_text):
            _raise(zones, region, zone)
    return zones


def _raise(zones: list[Zone], region: Region, zone: Zone) -> None:
    zones[region.start : region.end] = [inner if inner > zone else zone for inner in zones[region.start : region.end]]


@lru_cache(maxsize=8192)
def _declared(tag: str, role: str | None, classes: str | None, name: str | None) -> tuple[Zone, Zone] | None:
    """What the tag or role states, and what the names suggest; None if both are silent."""
    if tag in _NEVER_NAMED or (role or "").startswith("doc-foot") or _PART_OF_TEXT.search(classes or ""):
        return (Zone.FURNITURE, Zone.BODY) if tag == "nav" else None
    is_anchor = not name or tag in _NAMED_AFTER_CONTENT or name.isupper()
    stated = Zone.FURNITURE if role in FURNITURE_ROLES else _TAGS.get(tag, Zone.BODY)
    by_id = _named(name) if name and (not is_anchor or (tag == "section" and "comment" in name)) else Zone.BODY
    suggested = max(_named(classes or ""), by_id)
    return (stated, suggested) if stated or suggested else None


def _is_dialog(element: Element, prose_outside: float) -> bool:
    return element.attr("role") == "dialog" and prose_outside > 3 * SENTENCE and element.select_one("main") is None


def _is_cookie_notice(element: Element, inside: list[Block]) -> bool:
    """It speaks of cookies and asks for an answer. A page or a chapter about cookies asks for none."""
    if element.select_one("main, article, h1, pre, [role=main]") or element.closest("main, article, [role=main]"):
        return False
    asks = element.select_one(f"{_CONTROLS}, a[href='#'], a[class*=accept i]") is not None
    return asks and any("cookie" in block.text.lower() for block in inside[:3])


def _belies_name(element: Element, zone: Zone, inside: list[Block], prose: list[int], is_amid_text: bool) -> bool:
    """A manual names a section after its subject, and that may well be cookies, sharing or comments."""
    first = inside[0]
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()
    is_headed = first.kind is HEADING
    if zone is Zone.COMMENTS and element.select_one("form, ol, ul, article, [class*=comment]") is not None:
        return False
    if is_headed and (element.tag == "section" or "sect" in names) and not _named(element.attr("class") or ""):
        return True
    is_titled = is_headed and fold("".join(split_words(first.text))) in "".join(split_words(names))
    if zone is not Zone.FURNITURE and not is_titled:
        return False
    solid = sum(
        len(block.text) if block.kind in (CODE, ROW) else size for block, size in zip(inside, prose, strict=True)
    )
    if 2 * solid <= sum(len(block.text) for block in inside[is_headed:]):
        return False
    if any(block.kind is CODE for block in inside):
        return True
    if element.select_one(_CONTROLS) is not None or (not is_headed and _INTRUSIONS.search(_words_of(names))):
        return False
    return is_titled or is_amid_text or (is_headed and element.closest("main, article, [role=main]") is not None)


def _words_of(names: str) -> str:
    return _WORD_BREAK.sub("-", _DESCRIPTIVE.sub("", names)).lower()


@lru_cache(maxsize=8192)
def _named(names: str) -> Zone:
    words = _words_of(names)
    if _CONSENT.search(words):
        return Zone.NOTICE
    if FURNITURE_NAMES.search(words) or _INTRUSIONS.search(words):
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
