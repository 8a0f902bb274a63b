"""Sketches of a page's text, from which near-duplicates are found without comparing all pairs.

A sketch is the smallest hashes of the text's runs of three words: all of them for a short page, and for a long one
a sample that any other page would draw alike.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Sketch = NDArray[np.uint32]  # sorted and distinct

SKETCH_SIZE = 768
NEAR = 0.75  # the least share of runs that near-duplicates have in common
LEAST_RUNS = 12  # with fewer, a page has too little text of its own to be compared
TEMPLATE_PAGES = (3, 40)  # text on half of a site's pages is template; that half is kept within these bounds

_BANDS, _ROWS = 16, 4  # pages that are 75% alike share a band with probability 0.998
_ODD = np.array([crc32(b"%d" % n) << 32 | crc32(b"+%d" % n * 3) | 1 for n in range(_BANDS * _ROWS + 3)], np.uint64)
_SHUFFLES = _ODD[: _BANDS * _ROWS, None].astype(np.uint32)  # multiplying by an odd number permutes the hashes
_SHIFT = np.uint64(32)
NOTHING: Sketch = np.empty(0, np.uint32)


def sketch(words: Sequence[bytes]) -> Sketch:
    hashes = np.fromiter(map(crc32, words), np.uint64, len(words))
    runs = hashes[:-2] * _ODD[-1] + hashes[1:-1] * _ODD[-2] + hashes[2:] * _ODD[-3]
    ordered = np.sort((runs >> _SHIFT).astype(np.uint32))
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new][:SKETCH_SIZE]


def to_bytes(runs: Sketch) -> bytes:
    return runs.astype("<u4").tobytes()


def from_bytes(data: bytes) -> Sketch:
    return np.frombuffer(data, "<u4")


def ceiling(whole: Sketch) -> int:
    """The hash above which a sketch knows nothing."""
    return int(whole[-1]) if len(whole) == SKETCH_SIZE else 0xFFFFFFFF


def without(runs: Sketch, template: Sketch) -> Sketch:
    if not len(template):
        return runs
    kept: Sketch = runs[template.take(template.searchsorted(runs), mode="clip") != runs]
    return kept


def learn_template(pages: Sequence[Sketch]) -> Sketch:
    """The runs that many of a site's pages repeat around text of their own.

    The last words matter: what only a crowd of near-copies repeats is their content, not a template.
    """
    if len(pages) < 2:
        return NOTHING
    runs, counts = np.unique(np.concatenate(pages), return_counts=True)
    common = runs[counts >= np.clip(len(pages) / 2, *TEMPLATE_PAGES)]
    distinct = [page for page in pages if len(without(page, common)) >= LEAST_RUNS]
    runs, counts = np.unique(np.concatenate([NOTHING, *distinct]), return_counts=True)
    return np.intersect1d(common, runs[counts >= TEMPLATE_PAGES[0]], assume_unique=True)


def bands(runs: Sketch) -> list[int]:
    """MinHash keys, of which similar sketches very likely share one."""
    least = (_SHUFFLES * runs).min(axis=1).reshape(_BANDS, _ROWS)
    keys: list[int] = ((least * _ODD[:_ROWS]).sum(axis=1) >> np.uint64(1)).tolist()
    return keys


def similarity(first: Sketch, second: Sketch, up_to: int) -> float:
    """Jaccard's index, over the range of hashes that both sketches cover."""
    first, second = first[first <= up_to], second[second <= up_to]
    only_first = len(without(first, second))
    return (len(first) - only_first) / max(len(second) + only_first, 1)
