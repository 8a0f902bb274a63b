"""Split text into words, in any script."""

import re
import unicodedata
from functools import cache
from itertools import filterfalse
from string import ascii_letters, digits
from typing import TYPE_CHECKING

from gossamer.spec.text import decode

if TYPE_CHECKING:
    import regex

# Scripts that put no space between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RANGES = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # their main blocks, for `re`
_UNSPACED_CHARACTER = re.compile(f"([{_UNSPACED_RANGES}])")
_UNSPACED_LEAD_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"
_UNSPACED_OR_JAMO = re.compile(f"[{_UNSPACED_RANGES}\u10a0-\u11ff]")
MAX_WORD = 80  # characters; anything longer is data, such as a hash or base64

_PART = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+"
_WORD = rf"{_PART}(?:(?:['’_·\u200c\u200d]|(?<=\d)[.,](?=\d)){_PART})*+"
# The same rule for text without combining marks, where the standard library's engine is twice as fast.
_SIMPLE_WORD = re.compile(r"[^\W_]++(?:(?:['’_·]|(?<=\d)[.,](?=\d))[^\W_]++)*+")
_NOT_SIMPLE = re.compile("[^\x00-\u02ff\u0400-\u0482\u2010-\u20cf\u2100-\u2bff]")
_SHAPE_OF = dict.fromkeys(ascii_letters, "a") | dict.fromkeys(digits, "0") | {"'": "'", "_": "'", ".": ".", ",": "."}
_SHAPES = "".join(_SHAPE_OF.get(chr(byte), " ") for byte in range(256)).encode()
_IS_ALPHANUMERIC = bytes(byte in b"a0" for byte in range(256))
_JOINING_MARK, _DECIMAL_MARK = re.compile(rb"'(?<=[a0]')(?=[a0])"), re.compile(rb"\.(?<=0\.)(?=0)")  # among shapes
_ASCII = bytes(range(128))
_FEW_OTHERS = 100  # distinct characters beyond ASCII, each of which costs a pass
_UNSPACED_RUN = rf"([{UNSPACED}][{UNSPACED}\p{{M}}]*)"

# The published English list also holds "information", "system" and "world", which are what a site is about.
_ENGLISH = """a about above across after again against all almost along already also although always am among an and
    another any are aren't around as at be because been before being below between both but by can can't cannot could
    couldn't did didn't do does doesn't doing don't down during each either else even ever every few for from further
    had hadn't has hasn't have haven't having he he'd he'll he's her here hers herself him himself his how however i i'd
    i'll i'm i've if in into is isn't it it's its itself just let's many may me might more most much must my myself
    neither no nor not now of off on once one only onto or other others otherwise our ours ourselves out over own per
    rather same shall she she'd she'll she's should shouldn't since so some still such than that that's the their theirs
    them themselves then there there's therefore these they they'd they'll they're they've this those though through
    thus to too under unless until up upon us very via was wasn't we we'd we'll we're we've were weren't what when where
    whether which while who whom whose why will with within without won't would wouldn't yet you you'd you'll you're
    you've your yours yourself"""


def split_words(text: str) -> list[str]:
    """Runs of letters and digits, such as "don't", "x_y" and "3.14". Unspaced scripts are split by dictionary."""
    if text.isascii() or not _NOT_SIMPLE.search(text):
        return _SIMPLE_WORD.findall(text)
    pieces = _compiled(_UNSPACED_RUN).split(text)
    if len(pieces) > 1:
        from icu4py.breakers import WordBreaker

        pieces[1::2] = [" ".join(WordBreaker(run, "und")) for run in pieces[1::2]]
    return _compiled(_WORD).findall(" ".join(pieces))


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)


def rough_words(text: str) -> list[bytes]:
    """For counting and comparing, at a fraction of the cost: split at white space and around unspaced characters."""
    data = text.encode(errors="replace")
    if not data.isascii():
        if any(byte in data for byte in _UNSPACED_LEAD_BYTES):
            data = _UNSPACED_CHARACTER.sub(r" \1 ", text).encode(errors="replace")
        data = data.replace("\xa0".encode(), b" ")
    return data.split()


def is_unspaced(text: str) -> bool:
    """Whether a word of this folded text may begin or end at any character."""
    return not text.isascii() and _UNSPACED_OR_JAMO.search(text) is not None


def count_words(text: str) -> int:
    """As many as `split_words` gives. In simple scripts they are counted without being made, which is far quicker."""
    if not text.isascii():
        others = set(text.encode(errors="replace").translate(None, _ASCII).decode())
        if len(others) > _FEW_OTHERS or _NOT_SIMPLE.search("".join(others)):
            lines = text.split("\n")
            made = split_words("\n".join(filterfalse(str.isascii, lines)))
            return len(made) + count_words("\n".join(filter(str.isascii, lines)))
        for other in others:
            shape = "0" if other.isdecimal() else "a" if other.isalnum() else "'" if other in "’·" else " "
            text = text.replace(other, shape)
    shapes = text.encode(errors="replace").translate(_SHAPES)
    bits = int.from_bytes(shapes.translate(_IS_ALPHANUMERIC))
    runs = (bits ^ bits << 8).bit_count() // 2  # each has two edges
    return runs - len(_JOINING_MARK.findall(shapes)) - len(_DECIMAL_MARK.findall(shapes))


def fold(text: str) -> str:
    """One spelling for every case, width and ligature of a word. Unlike `casefold`, it leaves ß and ς readable."""
    if text.isascii():
        return text.lower()
    lower = unicodedata.normalize("NFKC", text.replace("\u0e33", "\ufdd4")).replace("İ", "i").lower()
    return lower.replace("’", "'").replace("\ufdd4", "\u0e33")  # NFKC would split Thai's vowel AM, against dictionaries


def read_word_list(data: bytes) -> list[str]:
    """The words of a text file, however they are separated. `#` starts a comment."""
    lines = decode(data, errors="replace").splitlines()
    return [word for line in lines for word in split_words(fold(line.partition("#")[0]))]


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's function words, folded; none if there is no list for it."""
    if language == "en":
        return frozenset(_ENGLISH.split())
    from stopwordsiso import stopwords

    return frozenset(map(fold, stopwords({"nb": "no"}.get(language, language))))
