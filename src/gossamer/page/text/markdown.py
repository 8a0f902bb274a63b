"""Blocks as Markdown. Whatever the page's text holds stays text: it cannot become a link, an image or HTML."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from gossamer.page.blocks import CODE_END, CODE_START, Block, Kind

_SPECIAL = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_START = re.compile(r"^(?:[#>+=|:-]|(\d+)(?=[.)](?:\s|$)))", re.MULTILINE)
_CODE_SPAN = re.compile(f"{CODE_START}([^{CODE_START}{CODE_END}\n\t]*){CODE_END}")
_MARKS = {ord(CODE_START): None, ord(CODE_END): None}


def to_markdown(blocks: Sequence[Block]) -> str:
    pieces: list[str] = []
    widths: list[int] = []  # of the bullets of the open list items
    in_list = False
    for block, text in _pieces(blocks):
        del widths[max(0, block.indent - bool(block.bullet)) :]
        tight = block.bullet and in_list and (not widths or block.bullet in ("-", "1."))
        margin = " " * sum(widths)
        lead = f"{margin}{block.bullet} " if block.bullet else margin
        if block.bullet:
            widths.append(len(block.bullet) + 1)
        quote = "> " if block.quoted else ""
        first, *rest = text.split("\n")
        lines = [f"{lead}{quote}{first}", *(f"{' ' * len(lead)}{quote}{line}" for line in rest)]
        pieces += ["\n" if tight else "\n\n", "\n".join(lines)]
        in_list = bool(block.bullet) and block.kind is Kind.PARAGRAPH
    return "".join(pieces[1:])


def _pieces(blocks: Sequence[Block]) -> Iterator[tuple[Block, str]]:
    for table, run in groupby(blocks, key=lambda block: block.rank if block.kind is Kind.ROW else None):
        if table is None:
            yield from ((block, _block(block)) for block in run)
        else:
            rows = list(run)
            yield rows[0], _table(rows)


def _block(block: Block) -> str:
    if block.kind is Kind.CODE:
        fence = _backticks(block.text, 3)
        return f"{fence}\n{block.text}\n{fence}"
    text = _inline(block.marked or block.text)
    if block.kind is Kind.HEADING:
        return "#" * block.rank + " " + re.sub(r"#$", r"\\#", text)
    return _LINE_START.sub(lambda match: f"{match[1]}\\" if match[1] else f"\\{match[0]}", text).replace("\n", "  \n")


def _table(rows: list[Block]) -> str:
    cells = [[_inline(cell).replace("|", r"\|") for cell in (row.marked or row.text).split("\t")] for row in rows]
    width = max(map(len, cells))
    cells[0] += [""] * (width - len(cells[0]))
    cells.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _inline(marked: str) -> str:
    pieces = _CODE_SPAN.split(marked.replace(CODE_END + CODE_START, ""))
    pieces[::2] = [_SPECIAL.sub(r"\\\g<0>", piece.translate(_MARKS)) for piece in pieces[::2]]
    pieces[1::2] = map(_code_span, pieces[1::2])
    return "".join(pieces).strip()


def _code_span(code: str) -> str:
    if not code.strip():
        return code
    ticks, pad = _backticks(code, 1), " " if "`" in code else ""
    return f"{ticks}{pad}{code}{pad}{ticks}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
