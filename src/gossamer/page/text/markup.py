"""Choose the text of a page whose markup leaves no doubt: a manual, or a page with hardly any design."""

from itertools import groupby

from gossamer.page.blocks import CODE, HEADING, PARAGRAPH, Block
from gossamer.page.layout.walk import Layout
from gossamer.page.text.signs import Signs
from gossamer.page.text.zones import SENTENCE, Zone, is_link, prose_size

_CONTENTS = 3  # links in a row to places on the same page
_LISTING = 8  # links
_INDEX = 30


def by_markup(signs: Signs) -> list[int]:
    """All that the main element holds, but for furniture and the links and side matter before and after the text."""
    blocks, is_manual = signs.layout.blocks, signs.is_manual
    zones = signs.zones
    if signs.is_thread:
        zones = [Zone.BODY if zone is Zone.COMMENTS else zone for zone in zones]
    main = _main_element(signs.layout, zones)
    side_matter = Zone.BODY if "article" in signs.kinds and not is_manual else Zone.ASIDE
    numbers = [n for n in main or range(len(blocks)) if zones[n] <= side_matter or _is_title(blocks[n], zones[n])]
    sentences = [number for number in numbers if prose_size(blocks[number]) >= SENTENCE]
    links = {number for number in numbers if is_link(blocks[number])}
    if (
        signs.made_by == "docs"
        and len(links) > max(_INDEX, 0.6 * len(numbers))
        and len(sentences) < 0.02 * len(numbers)
    ):
        return [number for number in numbers if _outlasts_index(blocks[number])]
    title = next((number for number in numbers if _is_title(blocks[number], zones[number])), 0)
    above = [blocks[number] for number in numbers if number < title]
    if all(block.kind is PARAGRAPH and prose_size(block) < SENTENCE for block in above) and (sentences or links):
        numbers = numbers[len(above) :]  # the site's name, a slogan, a trail of links
    solid = sentences + [n for n in numbers if _is_solid(blocks[n]) and (zones[n] is Zone.BODY or n == title)]
    first, last = min(solid, default=len(blocks)), max(solid, default=-1)
    entries = [number for number in numbers if number in links and zones[number] is Zone.BODY]
    if signs.made_by != "docs" and len(entries) >= _LISTING and _size(blocks, entries) > _size(blocks, solid) / 2:
        first, last = first if solid else entries[0] - 1, max(last, entries[-1] + 1)
    reach = len(blocks) if main and solid else last  # in a main element, links after the text are still its own
    kept: list[int] = []
    for linked, group in groupby(numbers, lambda n: n in links and (n < first or blocks[n].kind is PARAGRAPH)):
        run = list(group)
        if not linked:
            kept += [number for number in run if zones[number] is Zone.BODY or first <= number <= last]
        elif not _is_contents([blocks[number] for number in run]):
            kept += [n for n in run if first < n < (reach if zones[n] is Zone.BODY else last)]
    if len(kept) > 1 and blocks[kept[-1]].kind is HEADING and kept[-1] + 1 in links:
        kept.pop()  # "See also", with nothing left under it
    return kept


def _main_element(layout: Layout, zones: list[Zone]) -> range | None:
    """The outermost, or else the only article; unless it is a stand-in and the text is elsewhere."""
    mains = [r for r in layout.regions if r.element.tag == "main" or r.element.attr("role") == "main"][-1:]
    if len(found := mains or [region for region in layout.regions if region.element.tag == "article"]) != 1:
        return None
    span = range(found[0].start, found[0].end)
    prose = [prose_size(block) * (zone is Zone.BODY) for block, zone in zip(layout.blocks, zones, strict=True)]
    return span if sum(prose[span.start : span.stop]) >= (0.1 if mains else 0.7) * sum(prose) else None


def _is_title(block: Block, zone: Zone) -> bool:
    return block.kind is HEADING and block.rank == 1 and zone <= Zone.ASIDE


def _is_solid(block: Block) -> bool:
    return bool(prose_size(block)) or block.kind in (HEADING, CODE)


def _size(blocks: list[Block], numbers: list[int]) -> int:
    return sum(len(blocks[number].text) for number in set(numbers))


def _outlasts_index(block: Block) -> bool:
    """A manual's index only repeats what its other pages say."""
    is_title = block.kind is HEADING and block.rank == 1
    return is_title or block.kind is CODE or SENTENCE <= len(block.text) > 3 * block.linked


def _is_contents(run: list[Block]) -> bool:
    targets = [span.target for block in run for span in block.spans if span.tag == "a"]
    return len(run) >= _CONTENTS and all(target.startswith("#") for target in targets)
