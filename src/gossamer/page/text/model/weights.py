"""The trained model, and its file. NOTICE.txt, beside it, credits the data that it was trained on."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gossamer.page.text.model.forest import Forest
from gossamer.page.text.model.names import Lexicon

FILE = files("gossamer.page.text.model") / "weights.npz"
_SCORED = ("names", "names_over_prose", "words")


class Model(NamedTuple):
    lexicon: Lexicon
    forest: Forest


@cache
def trained_model() -> Model:
    with FILE.open("rb") as file, np.load(file) as saved:
        names, over_prose, words = (
            dict(zip(_unpacked(saved[part]), saved[f"{part}_scores"].tolist(), strict=True)) for part in _SCORED
        )
        rows = {term: row for row, term in enumerate(_unpacked(saved["page_terms"]))}
        lexicon = Lexicon(names, over_prose, words, rows, saved["page_kinds"].astype(float))
        return Model(lexicon, Forest(*(saved[part] for part in Forest._fields)))


def save(model: Model, path: Path) -> None:
    lexicon = model.lexicon
    arrays: dict[str, Any] = model.forest._asdict()
    arrays |= {"page_terms": _packed(lexicon.page_terms), "page_kinds": lexicon.page_kinds.astype(np.float16)}
    for part in _SCORED:
        scores = getattr(lexicon, part)
        arrays |= {part: _packed(scores), f"{part}_scores": np.array([*scores.values()], np.float16)}
    np.savez_compressed(path, **arrays)


def _packed(terms: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(terms).encode(), np.uint8)


def _unpacked(data: NDArray[np.uint8]) -> list[str]:
    return data.tobytes().decode().split("\n")
