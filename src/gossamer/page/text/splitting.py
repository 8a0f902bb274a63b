"""Split a paragraph, a code block or a table that is too long by itself. Each piece keeps its markup."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from msgspec.structs import replace

from gossamer.page.blocks import CELL_END, CODE, LINE_BREAK, ROW, Block, Span, plain_text
from gossamer.page.layout.shaping import shape, shares_of
from gossamer.page.text.inline import parts_of
from gossamer.page.words import count_words, is_unspaced

CHARACTERS_PER_WORD = 40  # so that a hash or a drawing has a size too
_ATOM = re.compile(r"\s*+\S{1,200}(?:[^\S\n]*+\n)?|\s+")
_UNSPACED_ATOM = re.compile(r"\s*+(?:[!-~]{1,200}|[^\s。！？，、]{1,8})[。！？，、]?(?:[^\S\n]*+\n)?|\s+|.")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]*\s|[。！？]")
_ANYWHERE, _AT_A_SPACE, _AT_AN_END = range(3)


def size_of(blocks: Sequence[Block]) -> int:
    return _size(plain_text(list(blocks)))


def _size(text: str) -> int:
    return max(count_words(text), len(text) // CHARACTERS_PER_WORD)


def split_table(rows: Sequence[Block], most: int) -> Iterator[list[Block]]:
    """Markdown needs a header row. A first row that is too long to repeat is no header, and an empty one stands in."""
    header, *body = rows
    if size_of([header]) > most // 2:
        header, body = replace(header, text="\t" * header.text.count("\t"), parts=(), spans=(), before=()), list(rows)
    room = most - size_of([header])
    piece, used = [header], 0
    for whole in body:
        for number, row in enumerate(split_block(whole, room) if size_of([whole]) > room else [whole]):
            size = size_of([row])
            if piece[1:] and (number or used + size > room):
                yield piece
                piece, used = [replace(header, bullet="", before=(), after=(), anchor=row.anchor)], 0
            piece.append(row)
            used += size
    yield piece


def split_block(block: Block, most: int) -> Iterator[Block]:
    """Code is cut between lines, and prose between sentences, where that is possible."""
    atoms, spans = _atoms(block)
    starts, cells = list(_starts(atoms, most, block.kind is CODE)), 0
    for (start, end), share in zip(pairwise([*starts, len(atoms)]), shares_of(spans, starts, len(atoms)), strict=True):
        parts = [CELL_END] * cells + atoms[start:end]  # the piece of a row stays in its columns
        share = [replace(span, start=span.start + cells, end=span.end + cells) for span in share]
        cells = parts.count(CELL_END)
        parts += [CELL_END] * (block.kind is ROW and parts[-1] != CELL_END)
        piece = replace(block, text="\n".join(shape("".join(parts), block.kind)), spans=tuple(share))
        piece.parts = tuple(parts) if share else ()
        if start:
            piece.bullet, piece.before = "", ()
        if end < len(atoms):
            piece.after = ()
        if piece.text.strip() or share:
            yield piece


def _atoms(block: Block) -> tuple[list[str], list[Span]]:
    """The block's parts cut into words, and its spans over those. An image or a formula stays whole."""
    whole = {span.start for span in block.spans if span.tag in ("img", "math")}
    words = [
        [part] if number in whole else (_UNSPACED_ATOM if is_unspaced(part) else _ATOM).findall(part)
        for number, part in enumerate([block.text] if block.kind is CODE else parts_of(block))
    ]
    places = [0, *accumulate(map(len, words))]
    spans = [replace(span, start=places[span.start], end=places[span.end]) for span in block.spans]
    return [atom for atoms in words for atom in atoms], [span for span in spans if span.start < span.end]


def _starts(atoms: list[str], most: int, is_code: bool) -> Iterator[int]:
    sizes = [0.0, *accumulate(max(count_words(atom), len(atom) / CHARACTERS_PER_WORD) for atom in atoms)]
    start = 0
    yield start
    for end in range(1, len(atoms)):
        while start < end and sizes[end + 1] - sizes[start] > most:
            start = max(range(start + 1, end + 1), key=lambda cut: (_fitness(atoms, cut, is_code), cut))
            yield start


def _fitness(atoms: list[str], cut: int, is_code: bool) -> int:
    before, after = atoms[cut - 1], atoms[cut]
    if before.endswith("\n" if is_code else (LINE_BREAK, CELL_END)):
        return _AT_AN_END
    if not is_code and _SENTENCE_END.search(before[-4:] + after[:1]) and not after.lstrip()[:1].islower():
        return _AT_AN_END
    return _AT_A_SPACE if before[-1:].isspace() or after[:1].isspace() else _ANYWHERE
