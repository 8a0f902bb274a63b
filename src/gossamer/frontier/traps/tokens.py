"""Random tokens, which make a page or a URL look new when it is not."""

import re
from contextlib import suppress

MOST_PLACES = 32

_CANDIDATE = re.compile(r"[\w+/=-]{6,}(?:(?<=\d{9})\.\d+)?", re.ASCII)
_RANDOM = re.compile(
    r"\d{9}|[A-Za-z]\d++[A-Za-z]|\d[A-Za-z]++\d|^(?=.*\d)(?=.*[a-fA-F])[\da-fA-F-]+$"
    r"|[a-z][A-Z][a-z]?[A-Z]|[b-df-hj-np-tv-z]{6}|[B-DF-HJ-NP-TV-Z]{6}"
)
_EXAMINED = 64  # characters of one word
_NAMES_A_THING = re.compile(r"(?:(?:.*_)?(?:uu|gu)?id|file|name|im(?:g|age)|photo|pic|media|src|url|path|hash)=", re.I)
_DEFEATS_CACHES = re.compile(r"(?:_|[rtz]|ts|cb|ord|r(?:a?nd|andom)|time(?:stamp)?|\w{0,9}(?:cache|sess)\w*)=", re.I)
MEDIA_FILE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp|mp[34]|m4a|ogg|wav|flac|webm|pdf|epub|zip)$", re.I)


def is_token(word: str) -> bool:
    return len(word) >= 6 and _RANDOM.search(word[:_EXAMINED]) is not None


def without_tokens(text: str, places: list[str]) -> tuple[str, list[str]]:
    """The text, and the tokens taken out of it.

    Now and then a token looks like a word, so `places` remembers where they stand: after what, and how long they are.
    """
    tokens = []

    def blank(word: re.Match[str]) -> str:
        place = f"{text[max(0, word.start() - 6) : word.start()].rpartition(chr(10))[2]}{len(word[0])}"
        if not is_token(word[0]) and place not in places:
            return word[0]
        with suppress(ValueError):
            places.remove(place)
        places[:] = [place, *places[: MOST_PLACES - 1]]
        tokens.append(word[0])
        return " "

    return _CANDIDATE.sub(blank, text), tokens


def steady_url(url: str) -> str:
    """The URL without the parameters that change each time its page is served."""
    path, _, query = url.partition("#")[0].partition("?")
    if not query:
        return path
    is_file = MEDIA_FILE.search(path)
    kept = [
        pair
        for pair in query.split("&")
        if _NAMES_A_THING.match(pair)
        or not (is_file or _DEFEATS_CACHES.match(pair) or "=" not in pair or is_token(pair.partition("=")[2]))
    ]
    return f"{path}?{'&'.join(kept)}" if kept else path
