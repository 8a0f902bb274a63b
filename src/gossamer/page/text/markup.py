"""Choose the text of a page whose markup leaves no doubt: a manual, or a page with hardly any design."""

from itertools import groupby

from gossamer.page.blocks import CODE, HEADING, PARAGRAPH, Block
from gossamer.page.text.signs import Signs
from gossamer.page.text.zones import SENTENCE, Zone

_CONTENTS = 3  # links in a row to places on the same page
_LISTING = 8  # links
_INDEX = 30
_CITATION = 60  # characters
_BODY, _ASIDE = Zone.BODY, Zone.ASIDE  # an enum's members are slow to look up


def by_markup(signs: Signs) -> list[int]:
    """All that the main element holds, but for furniture and the links and side matter before and after the text."""
    blocks, zones, prose, is_link = signs.layout.blocks, signs.zones, signs.prose, signs.links
    if signs.is_thread:
        zones = [_BODY if zone is Zone.COMMENTS else zone for zone in zones]
    main = _main_element(signs, zones)
    side_matter = _BODY if "article" in signs.kinds and not signs.is_manual else _ASIDE
    numbers = [n for n in main or range(len(blocks)) if zones[n] <= side_matter or _is_title(blocks[n], zones[n])]
    sentences, links = [n for n in numbers if prose[n] >= SENTENCE], [n for n in numbers if is_link[n]]
    is_docs = signs.made_by == "docs"
    if is_docs and len(links) > max(_INDEX, 0.6 * len(numbers)) and len(sentences) < 0.02 * len(numbers):
        return [number for number in numbers if _outlasts_index(blocks[number])]

    titles = [number for number in numbers if _is_title(blocks[number], zones[number])]
    title = titles[len(titles) > 1 and _is_site_name(blocks[titles[0]])] if titles else 0
    above = [number for number in numbers if number < title]
    is_masthead = all((blocks[n].kind is PARAGRAPH or n in titles) and prose[n] < SENTENCE for n in above)
    if is_masthead and (sentences or links) and not (main and signs.is_manual):
        numbers = numbers[len(above) :]  # the site's name, a slogan, a trail of links
    solid = [
        n for n in numbers if (zones[n] is _BODY or n == title) and (prose[n] or blocks[n].kind in (HEADING, CODE))
    ]
    first, last = min(solid + sentences, default=len(blocks)), max(solid + sentences, default=-1)
    entries = [number for number in links if zones[number] is _BODY and number >= numbers[0]]
    if not is_docs and len(entries) >= _LISTING and _size(blocks, entries) > _size(blocks, solid + sentences) / 2:
        first, last = first if solid else entries[0] - 1, max(last, entries[-1] + 1)
    # Links after the text are still its own in a main element, and where a manual cites its sources.
    cited = [n + 1 for n in entries if signs.is_manual and n > last and _is_citation(blocks[n])]
    reach = len(blocks) if main and solid else max([last, *cited])

    kept: list[int] = []
    for linked, group in groupby(numbers, lambda n: is_link[n] and (n < first or blocks[n].kind is PARAGRAPH)):
        if not linked:
            kept += [number for number in group if zones[number] is _BODY or first <= number <= last]
        elif not _is_contents(blocks, run := list(group)):
            kept += [n for n in run if first < n < (reach if zones[n] is _BODY else last)]
    if len(kept) > 1 and blocks[kept[-1]].kind is HEADING and kept[-1] + 1 in links:
        kept.pop()  # "See also", with nothing left under it
    return kept


def with_entry_titles(signs: Signs, chosen: list[int]) -> list[int]:
    """On a page of several articles, each one that gives text also gives its title, though that is a link."""
    if len(entries := set(signs.page.document.iter_elements("article"))) < 2:
        return chosen
    blocks, kept = signs.layout.blocks, set(chosen)
    for span in (range(region.start, region.end) for region in signs.layout.regions if region.element in entries):
        if not kept.isdisjoint(span):
            kept.update([n for n in span[:3] if blocks[n].kind is HEADING and signs.zones[n] <= _ASIDE][:1])
    return sorted(kept)


def _main_element(signs: Signs, zones: list[Zone]) -> range | None:
    """The outermost, or else the only article; unless it is a stand-in and the text is elsewhere."""
    document = signs.page.document
    mains = set(document.select("main, [role=main]"))
    holders = mains or set(document.iter_elements("article"))
    found = [region for region in signs.layout.regions if region.element in holders] if holders else []
    if not found or (len(found) > 1 and not mains):
        return None
    prose = [0 if zone else size for size, zone in zip(signs.prose, zones, strict=True)]
    start, end = found[-1].start, found[-1].end
    return range(start, end) if sum(prose[start:end]) >= (0.1 if mains else 0.7) * sum(prose) else None


def _is_title(block: Block, zone: Zone) -> bool:
    return block.kind is HEADING and block.rank == 1 and zone <= _ASIDE


def _is_site_name(heading: Block) -> bool:
    return heading.linked == len(heading.text) and not any("#" in span.target for span in heading.spans)


def _is_citation(block: Block) -> bool:
    return len(block.text) >= _CITATION and all(
        "//" in span.target for span in block.spans if span.tag == "a" and span.target[:1] != "#"
    )


def _size(blocks: list[Block], numbers: list[int]) -> int:
    return sum(len(blocks[number].text) for number in set(numbers))


def _outlasts_index(block: Block) -> bool:
    """A manual's index only repeats what its other pages say."""
    return _is_title(block, _BODY) or block.kind is CODE or SENTENCE <= len(block.text) > 3 * block.linked


def _is_contents(blocks: list[Block], run: list[int]) -> bool:
    targets = (span.target for number in run for span in blocks[number].spans if span.tag == "a")
    return len(run) >= _CONTENTS and all(target.startswith("#") for target in targets)
