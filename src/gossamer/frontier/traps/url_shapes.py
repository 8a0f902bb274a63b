"""The families of URLs that a trap can be made of. A target is the path and query of a normalised URL."""

import itertools
import re
from collections import Counter
from enum import StrEnum
from typing import NamedTuple

MONTH_NAMES = (
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "januar februar maerz mai juni juli oktober dezember "
    "janvier fevrier mars avril juin juillet aout septembre octobre novembre decembre "
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
)
MONTHS = frozenset(MONTH_NAMES.split())
PAGING = frozenset({"page", "p", "pg", "paged", "start", "offset"})
MOST_SEGMENTS = 48
LONGEST_PATTERN = 300

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[A-Za-z]{3,}")
# An escape is matched first so that its digits are left alone.
_VARIABLE = re.compile(r"%[0-9A-Fa-f]{2}|(?:(?<=[/=])-)?\d+")
_LONG_PART = re.compile(r"(?<=[/=])[^/?&;=.]{8,}")
_DATED = re.compile(
    r"(?<!\d)(?:19|2[01])\d\d(?:[/_-]?[01]\d|[/_-]\d)|\b(?:cal|calendar|agenda|year|month|week|day|date)\b", re.I
)
_PATH_WORD = re.compile(r"(?:[^/+,;:=~|_%-]|%(?!2[BC]|3[ABD]|7C))+", re.I)
_PAGE_SUFFIX = re.compile(r"\.(?:html?|php|aspx?)$")
_MIXED = re.compile(r"[A-Za-z]\d+[A-Za-z]+\d|\d[A-Za-z]+\d+[A-Za-z]|^\d{12,}$")


class Kind(StrEnum):
    SEQUENCE = "endless calendar or counter"
    QUERY = "queries that yield nothing new"
    FACETS = "facet combinations"
    REPEATS = "repeating path segments"
    SESSION = "session id"


class Shape(NamedTuple):
    kind: Kind
    pattern: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.pattern}"

    @property
    def is_path_facets(self) -> bool:
        return self.kind is Kind.FACETS and not self.pattern.endswith("&*")


def looks_random(text: str) -> bool:
    return len(text) >= 8 and "%" not in text and _MIXED.search(text) is not None


def numbers_in(target: str) -> set[int]:
    return {abs(int(found[:30])) for found in _VARIABLE.findall(target) if found[0] != "%"}


def may_be_numbered(target: str) -> bool:
    """Whether it could belong to a sequence or a family of queries."""
    return "?" in target or _DIGIT.search(target) is not None


def is_dated(target: str) -> bool:
    return _DATED.search(target) is not None


def last_number(target: str) -> int:
    """The number that a pager would count with."""
    return next((abs(int(found[:18])) for found in reversed(_VARIABLE.findall(target)) if found[0] != "%"), 0)


def path_words(target: str) -> list[str]:
    """The parts of a path that could be filters: /shop/red+large/fit-slim/page/2 has shop, red, large, fit and slim."""
    words = _PATH_WORD.findall(_PAGE_SUFFIX.sub("", target.partition("?")[0]))
    return [word for word in words if not word.isdigit() and word not in PAGING]


def sequence_shape(target: str) -> Shape | None:
    """The target with its numbers, month names and random tokens blanked, if it has any."""
    if not _DIGIT.search(target):
        return None
    pattern = _LONG_PART.sub(lambda part: "{id}" if looks_random(part[0]) else part[0], target)
    pattern = _VARIABLE.sub(lambda found: found[0] if found[0][0] == "%" else "{n}", pattern)
    if not MONTHS.isdisjoint(_WORD.findall(pattern.lower())):
        pattern = _WORD.sub(lambda word: "{month}" if word[0].lower() in MONTHS else word[0], pattern)
    return Shape(Kind.SEQUENCE, pattern[:LONGEST_PATTERN]) if pattern != target else None


def parameter_names(query: str) -> list[str]:
    return sorted({pair.partition("=")[0] for pair in query.split("&")})


def repeats_shape(path: str) -> Shape:
    return Shape(Kind.REPEATS, f"/{path.split('/', 2)[1][:LONGEST_PATTERN]}/**")


def repeats_beyond_doubt(path: str) -> bool:
    """Whether two neighbouring segments come three times (six for numbers, which repeat in dates)."""
    if path.count("/") < 4:
        return False
    segments = path.split("/")[1:]
    if len(segments) > MOST_SEGMENTS:
        return True
    if len(segments) - len(set(segments)) < 3:
        return False
    pairs = Counter(itertools.pairwise(segments))
    return any(count >= (6 if len(a + b) < 3 or (a + b).isdigit() else 3) for (a, b), count in pairs.items())


def broad_shapes(target: str, facet_segments: set[str]) -> list[Shape]:
    """The families, wider than a sequence, that the target belongs to."""
    path, _, query = target.partition("?")
    shapes = []
    if query:
        names = parameter_names(query)
        shapes.append(Shape(Kind.QUERY, f"{path}?{'&'.join(name + '=*' for name in names)}"[:LONGEST_PATTERN]))
        if len(set(names) - PAGING) > 1:
            shapes.append(Shape(Kind.FACETS, f"{path[:LONGEST_PATTERN]}?*&*"))
    if path.count("/") > 1:
        words = [segment for segment in path.split("/") if segment and not segment.isdigit()]
        if len(set(words)) < len(words) or "///" in path:
            shapes.append(repeats_shape(path))
        elif facet_segments and _combines_filters(path_words(path), facet_segments):
            shapes.append(Shape(Kind.FACETS, f"/{words[0][:LONGEST_PATTERN]}/*/*/**"))
    return shapes


def _combines_filters(words: list[str], filters: set[str]) -> bool:
    """A product under a filtered list's path ends in a word of its own."""
    return len(filters.intersection(words)) > 1 and words[-1] in filters
