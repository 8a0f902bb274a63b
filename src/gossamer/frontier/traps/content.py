"""What a page shows, in any script and medium, once dates, counters, tokens and echoes of its URL are set aside."""

import re
import string
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, cast
from urllib.parse import unquote, unquote_plus

from turbohtml import Document, XPath

from gossamer.frontier.traps.tokens import MEDIA_FILE, steady_url, without_tokens
from gossamer.frontier.traps.url_shapes import MONTHS, is_dated, looks_random, numbers_in
from gossamer.web.css import css_urls

MOST_CHARACTERS = 1_000_000  # of text; markup and styles do not count
_TOKENS_OF_A_TABLE = 8
_CLOCKS_OF_A_TABLE = 4

_TEXT = XPath("//text()[not(parent::script or parent::style or ancestor::a)]")
_LABELS = XPath("//a//text()|//img/@alt|//iframe/@srcdoc")
_SCRIPTS = XPath("//script/text()")
_DRAWINGS = XPath("//path/@d|//polyline/@points|//polygon/@points")
_STYLES = XPath("//@style[contains(., 'url(')]")
_MEDIA_TAGS = ("img", "source", "video", "audio", "embed", "object", "iframe", "frame", "image")
_MEDIA_ATTRIBUTES = ("src", "srcset", "data", "poster", "href", "data-src", "data-lazy-src", "data-original")
_NOT_CONTENT = re.compile(r"captcha|beacon", re.I)
_STRING = re.compile(r""""((?:[^"\\\n]++|\\.)*+)"?|'((?:[^'\\\n]++|\\.)*+)'?""")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_ARRAY = re.compile(r"\[[\d.,\s-]{16,}+\]")

_DAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun am pm"
_CALENDAR_WORDS = MONTHS.union(_DAY_NAMES.split())
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?")
_DATE = re.compile(
    r"\d{4}([./-])\d\d?\1\d\d?T?|\d\d?([./-])\d\d?\2\d{4}|[\d〇一二三四五六七八九十]{1,4} ?[年月日년월일](?![a-z])"
)
_ALPHANUMERIC = re.compile(r"%..|[A-Za-z0-9]+")
_DIGITS_OF_A_TABLE = re.compile(r"\d{41,}")  # too many for a token
_YEAR = re.compile(r"(?:19|2[01])\d\d")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ABOUT_SERVING = re.compile(
    r"\b(?:visit(?:or)?s?|hits|views|online|generated|rendered|queries)\b|\d ?ms\b|\.\d{3,9} ?s"
)
_RANGE = re.compile(r"(?<![\d.,])(\d{1,9}) ?(?:-|–|to) ?(\d{1,9})(?![\d.,])")
_TO_SPACE = str.maketrans(dict.fromkeys(string.punctuation, " "))


class Content(NamedTuple):
    features: set[str]  # runs of text and media: one that is new makes the page new
    hints: set[str]  # media and links that a page without content could have too
    figures: list[tuple[str, str]]  # the place of each, and its value


def content_of(target: str, document: Document, links: list[str], token_places: list[str]) -> Content:
    """`links` lead to other sites, or to files."""
    plain = _ALPHANUMERIC.sub(lambda part: "" if looks_random(part[0]) and not part[0].isdigit() else part[0], target)
    own, dated = numbers_in(plain), is_dated(plain)
    ignored = _CALENDAR_WORDS.union(_words(unquote_plus(plain).lower()))
    code = "\n".join(cast("list[str]", _SCRIPTS(document)))
    strings = [(double or single).replace("\\/", "/") for double, single in _STRING.findall(code)]
    strings = [_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), each) for each in strings]
    prose = [each for each in strings if " " in each or not each.isascii()]

    text = _joined([*cast("list[str]", _TEXT(document)), *_ARRAY.findall(code)])
    text = _DIGITS_OF_A_TABLE.sub(lambda digits: " ".join(re.findall(r".{1,4}", digits[0])), text)
    clocks = _CLOCK.findall(text)
    text, tokens = without_tokens(_undated(text), token_places)
    # Figures in links are those of pagers and filters.
    labels, _ = without_tokens(_undated(_joined([*cast("list[str]", _LABELS(document)), *prose])), token_places)
    runs = text.lower().split("\n")
    wording = {
        run: " ".join(w for w in _words(run) if w not in ignored) for run in {*runs, *labels.lower().split("\n")}
    }
    figures = _own_figures([(wording[run], value) for run in runs for value in _figures_in(run)], own, dated)
    figures += [("token", token) for token in tokens if len(tokens) >= _TOKENS_OF_A_TABLE]
    figures += [("clock", clock) for clock in clocks if len(clocks) >= _CLOCKS_OF_A_TABLE]

    content = Content({*wording.values(), *cast("list[str]", _DRAWINGS(document))}, set(), _numbered(figures))
    for link in links:
        is_echo = dated and own <= numbers_in(link)
        if unquote(target) not in unquote(link.partition("?")[2]):  # as in a link that shares this page
            (content.features if MEDIA_FILE.search(link) and not is_echo else content.hints).add(steady_url(link))
    for url in map(steady_url, (*_media(document), *filter(MEDIA_FILE.search, strings))):
        is_drawn_for_the_date = dated and own <= numbers_in(url.partition("?")[2])
        if not _NOT_CONTENT.search(url[:200]):
            (content.hints if is_drawn_for_the_date else content.features).add(url)
    return content


def _joined(runs: list[str]) -> str:
    """One run on each line."""
    return "\n".join(" ".join(run.split()) for run in runs if not run.isspace())[:MOST_CHARACTERS]


def _undated(text: str) -> str:
    return _DATE.sub(" ", _CLOCK.sub(" ", text))


def _words(text: str) -> list[str]:
    return _FIGURE.sub(" ", text).translate(_TO_SPACE).split()


def _media(document: Document) -> Iterator[str]:
    for element in document.iter_elements(_MEDIA_TAGS):
        if element.attr("width") not in ("0", "1"):
            yield from filter(None, map(element.attr, _MEDIA_ATTRIBUTES))
    for style in cast("list[str]", _STYLES(document)):
        yield from css_urls(style)


def _figures_in(run: str) -> list[str]:
    if not _FIGURE.search(run) or _ABOUT_SERVING.search(run):
        return []
    figures = _FIGURE.findall(_RANGE.sub(_unless_a_page_of_results, run))
    if len(figures) < 4 and (any(map(_YEAR.fullmatch, figures)) or not _CALENDAR_WORDS.isdisjoint(_words(run))):
        return [figure for figure in figures if len(figure) > 2 and not _YEAR.fullmatch(figure)]
    return figures


def _unless_a_page_of_results(found: re.Match[str]) -> str:
    first, last = int(found[1]), int(found[2])
    return " " if last - first >= 4 and last % (last - first + 1) == 0 else found[0]


def _own_figures(figures: list[tuple[str, str]], own_numbers: set[int], dated: bool) -> list[tuple[str, str]]:
    """Without the days of a grid, the numbers of neighbouring pages, and a calendar's one serial number."""
    whole = [-9, *(int(value) if value.isdecimal() and len(value) < 18 else -9 for _, value in figures), -9]
    near = {number + step for number in own_numbers for step in (range(-20, 21) if number > 31 else [0])}
    if dated and set(whole) >= set(range(1, 29)):
        near.update(range(54))  # days and weeks
    kept = [
        figure
        for figure, before, number, after in zip(figures, whole, whole[1:], whole[2:], strict=False)
        if number < 0 or not (number in near or number in (before + 1, after - 1))
    ]
    serials = [figure for figure in kept if dated and len(figure[1]) >= 6 and figure[1].isdecimal()]
    return [figure for figure in kept if figure not in serials] if len(serials) == 1 else kept


def _numbered(figures: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Tell apart the figures that stand among the same words."""
    counts: Counter[str] = Counter()
    numbered = []
    for words, value in figures:
        counts[words] += 1
        numbered.append((f"{counts[words]} {words[:80]}", value))
    return numbered
