"""How much a word tells: in "survival analysis", a link with the first word is worth more than one with the last."""

from functools import cache
from importlib.resources import files

FILE = files("gossamer.focus") / "common_words.txt"
RAREST = 9


def rarity(stem: str) -> float:
    """The logarithm of the number of pages that one reads to meet an English stem, up to `RAREST`."""
    return _common().get(stem, RAREST)


@cache
def _common() -> dict[str, float]:
    lines = (line.split() for line in FILE.read_text("utf-8").splitlines())
    return {stem: float(value) for value, *stems in lines for stem in stems}
