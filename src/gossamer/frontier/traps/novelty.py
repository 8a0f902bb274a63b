"""What a page says once dates, counters and echoes of its own URL are set aside, and whether that is new."""

import math
import re
from collections.abc import Iterable
from urllib.parse import unquote_plus
from zlib import crc32

from gossamer.frontier.traps.url_shapes import MONTHS, numbers_in

MOST_BYTES = 400_000
MOST_REMEMBERED = 4096
FIGURES_OF_A_TABLE = 8  # fewer changing numbers than this are taken for clocks and hit counters

_DAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun am pm"
_CALENDAR_WORDS = frozenset(word.encode() for word in (*MONTHS, *_DAY_NAMES.split()))
# No alternative can fail after its first bytes, which keeps the scan linear on any input.
_MARKUP = re.compile(rb"<(?:script\b.*?(?:</script>|\Z)|style\b.*?(?:</style>|\Z)|!--.*?(?:-->|\Z)|[^<>]*>?)", re.S)
_IMAGE = re.compile(rb"<img\b[^<>]{0,300}?\bsrc=[\"']?([^\"'\s<>?]+)")
_CLOCK = re.compile(rb"\d(?:\d?:\d\d(?::\d\d(?:\.\d+)?)?|\d{3}-\d\d-\d\dt?)")
_DIGIT = re.compile(rb"\d")
_PUNCTUATION_TO_SPACE = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


def content_features(target: str, body: bytes) -> set[bytes]:
    """The page's runs of text, its images, and its figures if it has a table's worth."""
    html = body[:MOST_BYTES].replace(b"\0", b"").lower()
    echoes = unquote_plus(target).lower().encode().translate(_PUNCTUATION_TO_SPACE).split()
    ignored = _CALENDAR_WORDS.union(echoes)
    features = set(_IMAGE.findall(html))
    figures: list[bytes] = []
    for run in dict.fromkeys(_MARKUP.split(html)):
        has_digits = _DIGIT.search(run)
        text = _CLOCK.sub(b" ", run) if has_digits else run
        words = [word for word in text.translate(_PUNCTUATION_TO_SPACE).split() if word not in ignored]
        if has_digits:
            figures += filter(_DIGIT.search, words)
            words = [word for word in words if not _DIGIT.search(word)]
        features.add(b" ".join(words))
    own = numbers_in(target)
    figures = [figure for figure in figures if not _is_navigation(figure, own)]
    if len(set(figures)) >= FIGURES_OF_A_TABLE:
        features.add(b" ".join(figures))
    return features


def _is_navigation(figure: bytes, own_numbers: set[int]) -> bool:
    """Days of the month, and the numbers of neighbouring pages or years."""
    if not figure.isdigit() or len(figure) > 18:
        return False
    return int(figure) <= 31 or any(abs(int(figure) - number) <= 20 for number in own_numbers)


def size_class(body: bytes) -> bytes:
    """Equal for bodies whose lengths are within about 4% of each other."""
    return b"<%d>" % (25 * math.log(len(body)))


def digest(text: str) -> int:
    return crc32(text.encode())


class Memory:
    """Hashes of the features seen lately. Forgetting makes a page look new, so it can delay a cut but not cause one."""

    def __init__(self, hashes: Iterable[int] = ()) -> None:
        self.hashes = dict.fromkeys(hashes)  # least recently seen first

    def learn(self, topic: str, features: Iterable[bytes]) -> bool:
        """Remember the features under `topic`, and say whether any was new there."""
        salt, hashes, new = digest(topic), self.hashes, False
        for feature in features:
            key = crc32(feature, salt)
            new |= hashes.pop(key, True) is True
            hashes[key] = None
        if len(hashes) > MOST_REMEMBERED:
            self.hashes = dict.fromkeys(list(hashes)[-MOST_REMEMBERED * 3 // 4 :])
        return new
