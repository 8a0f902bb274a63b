"""trafilatura's view of an article, and the guard against its losses.

It only votes on our blocks. The text itself never passes through it, so it cannot glue, double or reorder words.
"""

import logging
import warnings

from turbohtml import Document

from gossamer.page.blocks import Block, Kind, tidy
from gossamer.page.text.zones import Zone, prose_size

with warnings.catch_warnings(action="ignore"):  # about SOCKS, for a downloader that we never use
    from trafilatura import bare_extraction, extract_metadata

_TRUSTED = 0.75  # if it keeps less of our prose than this, it has lost its way in a manual, list or thread
_PROBE = 24
_MAX_BLOCKS = 5000  # no article is longer, and both trafilatura and the matching slow down badly

logging.getLogger("trafilatura").addHandler(logging.NullHandler())


def reconcile(document: Document, blocks: list[Block], zones: list[Zone], ours: set[int]) -> set[int]:
    """The numbers of the article's blocks, given our own choice."""
    if len(blocks) > _MAX_BLOCKS:
        return ours
    theirs = {number for number in _votes(document, blocks) if zones[number] is Zone.BODY}
    agreed = ours & theirs

    def size(numbers: set[int]) -> int:
        return sum(prose_size(blocks[number]) for number in numbers)

    if size(agreed) < _TRUSTED * size(ours) or not agreed:
        return ours
    first, last = min(agreed), max(agreed)
    return agreed | {number for number in ours if first < number < last or blocks[number].kind in (Kind.CODE, Kind.ROW)}


def date_and_author(document: Document) -> tuple[str | None, str | None]:
    """Also from bylines in the text, where the page declares nothing."""
    found = extract_metadata(document.html, extensive=False)
    return found.date, tidy(found.author or "") or None


def _votes(document: Document, blocks: list[Block]) -> list[int]:
    try:
        found = bare_extraction(document.html, fast=True, include_comments=False)
    except RecursionError:
        return []
    if found is None or isinstance(found, dict):
        return []
    kept = "".join("".join(map(str, found.body.itertext())).split())
    return [number for number, block in enumerate(blocks) if _occurs("".join(block.text.split()), kept)]


def _occurs(text: str, kept: str) -> bool:
    if text in kept:
        return True
    probes = [text[start : start + _PROBE] for start in range(0, min(len(text), 20 * _PROBE) - _PROBE, _PROBE)]
    return len(probes) > 1 and 2 * sum(probe in kept for probe in probes) > len(probes)
