"""Cut a page's blocks into chunks: at headings, then between paragraphs.

No chunk holds the text of two sections, so an edit of one section leaves the chunks of all others as they were.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gossamer.page.blocks import HEADING, PARAGRAPH, ROW, Block
from gossamer.page.text.splitting import size_of, split_block, split_table

_IN_A_BOX = 6  # added to a heading's rank: a note lies within whichever section is open


class Chunk(NamedTuple):
    blocks: list[Block]
    headings: list[str]  # outermost first
    anchor: str


class _Heading(NamedTuple):
    rank: int
    text: str
    anchor: str


class _Outline:
    """The headings and the anchor in force. A heading without an anchor has that of the section around it."""

    def __init__(self) -> None:
        self.open: list[_Heading] = []
        self.anchor = ""

    def passes(self, block: Block) -> bool:
        """Returns whether another section begins here, or goes on after a box."""
        rank = block.rank + _IN_A_BOX * block.boxed if block.kind is HEADING else None
        closing = rank or (None if block.boxed else _IN_A_BOX + 1)
        staying = [heading for heading in self.open if closing is None or heading.rank < closing]
        is_new = rank is not None or len(staying) < len(self.open)
        if is_new:
            self.open, self.anchor = staying, staying[-1].anchor if staying else ""
        self.anchor = block.anchor or self.anchor
        if rank is not None:
            self.open.append(_Heading(rank, block.text, self.anchor))
        return is_new


def chunks_of(blocks: Sequence[Block], most: int) -> Iterator[Chunk]:
    """Each has at most `most` words, and a quarter more where that keeps a heading or a label with its text."""
    outline = _Outline()
    chunk, used, has_text = Chunk([], [], ""), 0, False
    for unit, size, goes_on in _units(blocks, most):
        is_heading, is_new = unit[0].kind is HEADING, outline.passes(unit[0])
        room = most if is_heading or (has_text and used > most // 4) else most + most // 4
        if chunk.blocks and (goes_on or (is_new and has_text) or used + size > room):
            carried = [chunk.blocks.pop()] if not (goes_on or is_new) and _ends_in_label(chunk, most) else []
            yield chunk
            chunk, used, has_text, is_new = Chunk(carried, [], ""), size_of(carried), False, True
        if not chunk.blocks or is_new:
            of_label = next((block.anchor for block in chunk.blocks if block.kind is not HEADING), "")
            chunk = Chunk(chunk.blocks, [heading.text for heading in outline.open], of_label or outline.anchor)
        chunk.blocks.extend(unit)
        used, has_text = used + size, has_text or not is_heading
        for row in unit[1:]:
            outline.passes(row)
    if chunk.blocks:
        yield chunk


def _ends_in_label(chunk: Chunk, most: int) -> bool:
    """A term, a caption or a line such as "For example:" belongs with what follows it."""
    last = chunk.blocks[-1]
    is_label = last.kind is PARAGRAPH and (last.text.endswith(":") or bool(last.anchor and last.text[-1:] not in ".。"))
    return is_label and len(chunk.blocks) > 1 and chunk.blocks[-2].kind is not HEADING and size_of([last]) <= most // 4


def _units(blocks: Sequence[Block], most: int) -> Iterator[tuple[list[Block], int, bool]]:
    """What is never cut, its size, and whether it is a further piece of something that was too long."""
    for table, run in groupby(blocks, key=lambda block: block.rank if block.kind is ROW else None):
        for unit in [[block] for block in run] if table is None else [list(run)]:
            if (size := size_of(unit)) <= most or unit[0].kind is HEADING:
                yield unit, size, False
                continue
            pieces = ([piece] for piece in split_block(unit[0], most)) if table is None else split_table(unit, most)
            yield from ((piece, size_of(piece), number > 0) for number, piece in enumerate(pieces))
