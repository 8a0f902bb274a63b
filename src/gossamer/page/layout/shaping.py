"""Turn a run of text and inline markup into the texts of blocks, by the white-space rules of their kind."""

from bisect import bisect_right

from msgspec.structs import replace

from gossamer.page.blocks import CELL_END, CODE, HEADING, LINE_BREAK, ROW, UNSEEN, Block, Kind, Span, tidy


def shape(raw: str, kind: Kind) -> list[str]:
    """Two line breaks in a row end a paragraph."""
    if kind is CODE:
        return [UNSEEN.sub("", raw.replace(LINE_BREAK, "\n")).replace("\r", "").rstrip().lstrip("\n")]
    if kind is ROW:
        return ["\t".join(map(tidy, raw.replace(LINE_BREAK, " ").split(CELL_END)[:-1]))]
    if LINE_BREAK not in raw:
        return [tidy(raw)]
    if kind is HEADING:
        return [tidy(raw.replace(LINE_BREAK, " "))]
    return [paragraph.strip("\n") for paragraph in "\n".join(map(tidy, raw.split(LINE_BREAK))).split("\n\n")]


def share_out(parts: list[str], spans: list[Span], paragraphs: list[Block]) -> None:
    """Among the paragraphs that line breaks have made of one run of parts."""
    starts, breaks = [], 2
    for number, part in enumerate(parts):
        if part == LINE_BREAK:
            breaks += 1
        elif tidy(part):
            starts += [number] * (breaks > 1)
            breaks = 0
    starts = [0, *starts[1 : len(paragraphs)]]
    ends = [*starts[1:], len(parts)]
    for block, start, end, share in zip(paragraphs, starts, ends, shares_of(spans, starts, len(parts)), strict=False):
        if share:
            block.parts, block.spans = tuple(parts[start:end]), tuple(share)


def shares_of(spans: list[Span], starts: list[int], count: int) -> list[list[Span]]:
    """The spans within each slice of `count` parts, counted from its start."""
    ends = [*starts[1:], count]
    shares: list[list[Span]] = [[] for _ in starts]
    for span in spans:
        for number in range(bisect_right(starts, span.start) - 1, bisect_right(starts, max(span.start, span.end - 1))):
            start, end = starts[number], ends[number]
            shares[number].append(replace(span, start=max(span.start - start, 0), end=min(span.end, end) - start))
    return shares
