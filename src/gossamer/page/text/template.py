"""A site's template: the blocks that its pages repeat. One page alone cannot show them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from gossamer.page.blocks import Block, Kind

Outline = dict[int, int]  # the key and the length of each of a page's blocks

SAMPLE_PAGES = 48
_MIN_PAGES = 4
_MIN_SHARE = 0.5
_COPY = 0.85
_MAX_OUTLINE = 400
_LONG = 60  # characters


def text_key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def sections_of(url: str) -> list[str]:
    """The parts of a site that may have a template: its origin, and the page's top folder (/de/, /blog/)."""
    scheme, _, host, *path = url.partition("?")[0].split("/", 4)
    origin = f"{scheme}//{host}/"
    return [origin, f"{origin}{path[0]}/"] if len(path) > 1 else [origin]


def outline(blocks: Sequence[Block]) -> Outline:
    half = _MAX_OUTLINE // 2
    ends = blocks if len(blocks) <= _MAX_OUTLINE else [*blocks[:half], *blocks[-half:]]
    return {text_key(block.text): len(block.text) for block in ends}


def learn_template(outlines: Iterable[Outline]) -> set[int]:
    """The keys of the blocks on at least half of the pages. Copies of one page count as one."""
    distinct: list[Outline] = []
    for page in outlines:
        enough = _COPY * sum(page.values())
        if page and not any(sum(page[key] for key in page.keys() & other.keys()) >= enough for other in distinct):
            distinct.append(page)
    counts = Counter(key for page in distinct for key in page)
    return {key for key, count in counts.items() if count >= max(_MIN_PAGES, _MIN_SHARE * len(distinct))}


def without_template(blocks: list[Block], repeated: list[bool]) -> list[Block]:
    """Drop the template around the text, and its sentences within. A recurring label such as "Returns" stays."""
    if not any(repeated):
        return blocks
    own = [number for number, again in enumerate(repeated) if not again]
    if not own:
        return []
    solid = [number for number in own if len(blocks[number].text) >= _LONG or blocks[number].kind is Kind.CODE] or own

    def stays(number: int, block: Block) -> bool:
        if block.kind is Kind.HEADING:
            return own[0] < number < own[-1]
        if block.kind is Kind.ROW and number + 1 < len(blocks) and not repeated[number + 1]:
            return blocks[number + 1].kind is Kind.ROW  # it heads a table of the page's own
        return solid[0] < number < solid[-1] and (block.kind is not Kind.PARAGRAPH or len(block.text) < _LONG)

    return [block for number, block in enumerate(blocks) if not repeated[number] or stays(number, block)]
