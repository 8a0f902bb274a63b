"""How much a page adds to what the pages of its shape have said."""

import math
from collections.abc import Collection, Iterable
from zlib import crc32

MOST_REMEMBERED = 4096
MOST_FEATURES = 1024  # of one page; more are merged, or a long page would push itself out of memory
_FIGURE_PLACES = 32


def size_class(body: bytes) -> str:
    """Equal for bodies whose lengths are within about 4% of each other."""
    return f"<{25 * math.log(len(body)):.0f}>"


def digest(text: str, salt: int = 0) -> int:
    return crc32(text.encode(errors="surrogatepass"), salt)


def sketch_of(figures: list[tuple[str, str]]) -> bytes:
    """Two pages' sketches differ in about as many bytes as the pages do in figures."""
    sketch = bytearray(_FIGURE_PLACES)
    for place, value in figures:
        salt = digest(place)
        sketch[salt % 1021 % _FIGURE_PLACES] ^= digest(value, salt) % 255 + 1
    return bytes(sketch) if figures else b""


def changes(before: bytes, after: bytes) -> int:
    return sum(new not in (0, old) for old, new in zip(before or bytes(len(after)), after, strict=False))


class Memory:
    """Hashes of the features seen lately. Forgetting makes a page look new, so it can delay a cut but not cause one."""

    def __init__(self, hashes: Iterable[int] = ()) -> None:
        self.hashes = dict.fromkeys(hashes)  # least recently seen first

    def learn(self, topic: str, features: Collection[str]) -> bool:
        """Remember the features under `topic`, and say whether any was new there."""
        salt, hashes, new = digest(topic), self.hashes, False
        keys = [digest(feature, salt) for feature in features]
        if len(keys) > MOST_FEATURES:
            merged = [0] * MOST_FEATURES
            for key in keys:
                merged[key % MOST_FEATURES] ^= key
            keys = merged
        for key in sorted(keys):
            new |= hashes.pop(key, True) is True
            hashes[key] = None
        if len(hashes) > MOST_REMEMBERED:
            self.hashes = dict.fromkeys(list(hashes)[-MOST_REMEMBERED * 3 // 4 :])
        return new
