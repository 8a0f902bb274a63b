"""Choose the blocks that are a page's own text.

The element whose prose most outweighs its links and furniture holds the content. A manual, list or forum thread
keeps nearly all of that element. An article is cut closer, and there trafilatura has a vote on each block.
"""

import re
from itertools import accumulate, groupby
from typing import NamedTuple

from gossamer.page.blocks import Block, Kind
from gossamer.page.layout.walk import Layout
from gossamer.page.page import Page
from gossamer.page.text.zones import Zone, is_link, prose_size, zones_of

_ARTICLE_MARKS = (
    "meta[property='og:type'][content*=article i], meta[property='article:published_time'], "
    "[itemtype$=NewsArticle], [itemtype$=BlogPosting], .hentry, .h-entry"
)
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*NewsArticle|Article|BlogPosting)"')
_THREAD_TYPE = re.compile(r'"(?:DiscussionForumPosting|QAPage)"')
_SENTENCE = 80  # characters
_MENU = 4  # links in a row


class Content(NamedTuple):
    """The numbers of the blocks of each."""

    text: list[int]
    comments: list[int]
    is_article: bool


def find_content(page: Page, layout: Layout) -> Content:
    document = page.document
    blocks, zones = layout.blocks, zones_of(layout)
    schema = "".join(script.text for script in document.select("script[type='application/ld+json']"))
    thread = bool(_THREAD_TYPE.search(schema)) or _is_all_comments(blocks, zones)
    if thread:
        zones = [Zone.BODY if zone is Zone.COMMENTS else zone for zone in zones]
    declared = document.select_one(_ARTICLE_MARKS) is not None or _ARTICLE_TYPE.search(schema)
    chosen = None if declared and not thread else _whole_document(layout, zones, thread)
    content = Content([], [], is_article=chosen is None)
    if chosen is None:
        chosen = _article(layout, zones)
    for number, (block, zone) in enumerate(zip(blocks, zones, strict=True)):
        is_comment = zone is Zone.COMMENTS and block.kind is not Kind.HEADING and not is_link(block)
        if number in chosen or is_comment:
            (content.text if number in chosen else content.comments).append(number)
    return content


def _is_all_comments(blocks: list[Block], zones: list[Zone]) -> bool:
    body = sum(prose_size(block) for block, zone in zip(blocks, zones, strict=True) if zone is Zone.BODY)
    return body < _SENTENCE and Zone.COMMENTS in zones


def _best_region(layout: Layout, weights: list[float]) -> range:
    total = [0.0, *accumulate(weights)]
    best = max(layout.regions, key=lambda region: total[region.end] - total[region.start], default=None)
    return range(best.start, best.end) if best and total[best.end] > total[best.start] else range(len(weights))


def _whole_document(layout: Layout, zones: list[Zone], thread: bool) -> set[int] | None:
    """Everything in the main element but furniture; None if the page is too cluttered to be taken whole."""
    blocks = layout.blocks
    mains = [r for r in layout.regions if r.element.tag == "main" or r.element.attr("role") == "main"]
    span = range(mains[-1].start, mains[-1].end) if mains else range(len(blocks))
    inside = [number for number in span if zones[number] <= Zone.ASIDE]
    if not thread and _is_cluttered(layout, zones, span):
        return None
    return set(_without_navigation(blocks, zones, inside))


def _is_cluttered(layout: Layout, zones: list[Zone], span: range) -> bool:
    """Whether advertisements, teasers and share buttons break into the text, as they do on news sites."""
    runs = sum(zones[number] is Zone.FURNITURE and zones[number - 1] is not Zone.FURNITURE for number in span[1:])
    return runs > 3 + sum(zones[number] is Zone.BODY for number in span) / 50


def _without_navigation(blocks: list[Block], zones: list[Zone], numbers: list[int]) -> list[int]:
    """Drop indexes and tables of contents, and the links and side matter before and after the text."""
    sentences = [number for number in numbers if prose_size(blocks[number]) >= _SENTENCE]
    links = sum(is_link(blocks[number]) for number in numbers)
    if links > max(30, 0.6 * len(numbers)) and len(sentences) < 0.02 * len(numbers):
        return [
            n for n in numbers if blocks[n].kind is Kind.CODE or _SENTENCE <= len(blocks[n].text) > 3 * blocks[n].linked
        ]
    title = next((number for number in numbers if blocks[number].kind is Kind.HEADING and blocks[number].rank == 1), 0)
    above = [blocks[number] for number in numbers if number < title]
    if all(block.kind is Kind.PARAGRAPH and prose_size(block) < _SENTENCE for block in above) and sentences:
        numbers = numbers[len(above) :]  # the site's name, a slogan, a trail of links
    solid = sentences + [n for n in numbers if _is_solid(blocks[n]) and (zones[n] is Zone.BODY or blocks[n].rank == 1)]
    first, last = min(solid, default=len(blocks)), max(solid, default=-1)
    kept: list[int] = []
    for linked, group in groupby(
        numbers, key=lambda n: is_link(blocks[n]) and not (n >= first and _is_data(blocks[n]))
    ):
        run = list(group)
        if not linked:
            kept += [number for number in run if zones[number] is Zone.BODY or first <= number <= last]
        elif first < run[0] < last and len(run) < _MENU:
            kept += run
    if (
        len(kept) > 1
        and blocks[kept[-1]].kind is Kind.HEADING
        and any(map(is_link, blocks[kept[-1] + 1 : kept[-1] + 2]))
    ):
        kept.pop()  # "See also", with nothing left under it
    return kept


def _is_solid(block: Block) -> bool:
    return bool(prose_size(block)) or block.kind in (Kind.HEADING, Kind.CODE)


def _is_data(block: Block) -> bool:
    """Rows and headings belong to the text even when they are links."""
    return block.kind is not Kind.PARAGRAPH


def _article(layout: Layout, zones: list[Zone]) -> set[int]:
    blocks = layout.blocks
    region = _best_region(layout, [_weight(block, zone) for block, zone in zip(blocks, zones, strict=True)])
    numbers = [number for number in region if zones[number] is Zone.BODY]
    return {number for number in numbers if not is_link(blocks[number]) or blocks[number].kind is Kind.ROW}


def _weight(block: Block, zone: Zone) -> float:
    """Prose counts for the element that holds it; links, labels and furniture count against it."""
    size = len(block.text)
    if zone is not Zone.BODY:
        return -0.3 * min(size, 200) - 5
    if block.kind in (Kind.CODE, Kind.ROW):
        return size - 2 * block.linked
    if is_link(block):
        return -size - 15
    return size - block.linked - (10 if block.bullet or block.kind is Kind.HEADING else 30)
