"""Make the links and images of chosen blocks fit to keep: absolute, and each lone image beside a block."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from ada_url import join_url, normalize_url
from msgspec.structs import replace
from turbohtml import Node

from gossamer.page.blocks import LINK_SCHEMES, Block, Span
from gossamer.page.layout.walk import Layout, Picture, Region
from gossamer.page.page import Page
from gossamer.web.markup import base_url
from gossamer.web.resolver import resolve_all
from gossamer.web.urls import MAX_URL_LENGTH

_FURNITURE = "nav, footer, aside, form, header:not(main *, article *)"


def with_pictures(layout: Layout, numbers: Sequence[int]) -> list[Block]:
    """The blocks with these numbers, which ascend, and the images that stand among them."""
    blocks = [layout.blocks[number] for number in numbers]
    chosen = set(numbers)
    regions = layout.regions if layout.pictures else ()
    held: dict[Node, Region] = {region.element: region for region in regions}
    beside: dict[tuple[int, str], list[Block]] = {}
    for picture in layout.pictures:
        region = next(filter(None, map(held.get, picture.holder.ancestors)), None)
        around = range(region.start, region.end) if region else range(0)
        if side := _side(picture, around, chosen):
            place = bisect_left(numbers, picture.position) - (side == "after")
            beside.setdefault((place, side), []).append(picture.block)
    for (place, side), pictures in beside.items():
        blocks[place] = replace(blocks[place], **{side: tuple(pictures)})
    return blocks


def _side(picture: Picture, around: range, chosen: set[int]) -> str | None:
    """An image belongs to the text if its neighbours in the same element do, or the text goes on around its caption."""
    position = picture.position
    neighbours = [number for number in (position - 1, position) if number in around]
    if picture.holder.closest(_FURNITURE) and not (neighbours and chosen.issuperset(around[:50])):
        return None
    if neighbours and chosen.issuperset(neighbours):
        return "after" if position - 1 in neighbours else "before"
    is_figure = picture.holder.closest("figure") is not None or len(around) <= 2
    return "after" if is_figure and position - 1 in chosen and max(around.stop, position + 1) in chosen else None


def make_absolute(blocks: list[Block], page: Page) -> None:
    """Changes the blocks, but not their spans, which are the layout's. An unsafe target is emptied."""
    for block in blocks:
        if block.before or block.after:
            block.before, block.after = tuple(map(replace, block.before)), tuple(map(replace, block.after))
    holders = [piece for block in blocks for piece in (*block.before, block, *block.after) if piece.spans]
    written = dict.fromkeys(span.target for block in holders for span in block.spans if span.target)
    base = base_url(page.document, page.url)
    with suppress(ValueError):  # a page that was not crawled may have its URL in any form
        base = normalize_url(base)
    known = resolve_all(written, base, page.document.encoding or "utf-8").targets if base.startswith("http") else {}
    absolute = {target: _absolute(target, base, known) for target in written}
    for block in holders:
        block.spans = tuple(
            [Span(s.tag, s.start, s.end, absolute[s.target], s.alt) if s.target else s for s in block.spans]
        )


def _absolute(target: str, base: str, known: dict[str, str]) -> str:
    address, mark, fragment = target.partition("#")
    if (url := known.get(address)) is not None:
        url += mark + fragment.strip() if fragment else ""
    else:
        try:
            url = join_url(base, target)
        except ValueError:
            return ""
    return url if url.startswith(LINK_SCHEMES) and len(url) <= MAX_URL_LENGTH else ""
