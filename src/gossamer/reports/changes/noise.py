"""What looks as if it differs on every visit: clocks, counters, nonces and cache-busters.

A figure is content unless something says otherwise: the words beside it, its markup, or that it tells the time of the
request. What these rules miss is left to the second look.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import unquote_plus

from gossamer.frontier.views.copies import TRACKING
from gossamer.reports.changes.outline import Line
from gossamer.web.urls import strip_params


class Span(NamedTuple):
    start: int
    end: int
    sort: str = ""  # only noise of the same sort can take its place


_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = (
    r"(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|(?:\d\d?(?:st|nd|rd|th|\.)? {_MONTH},?|{_MONTH} +\d\d?(?:st|nd|rd|th)?,?)(?: \d{{4}})?))"
)
_ZONE = r"(?: ?(?:z|utc|gmt|(?:[aceimpw]|[cew]e)[sd]?t|bst|jst)\b| ?[+-]\d\d:?\d\d)?"
_TIME = rf"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: ?[ap]m\b)?{_ZONE}"
_MOMENT = re.compile(
    rf"(?<!\w)(?:(?:{_DAY}(?:t|,? (?:at )?))?{_TIME}(?:,? (?:on )?{_DAY}| \d{{4}}\b)?|{_DAY})",
    re.IGNORECASE,
)
_STAMP_IN_TEXT = re.compile(r"\b(?:20\d{8}(?P<minute>\d\d)(?P<second>\d\d)|(?P<epoch>1\d{9})(?:\d{3}|\.\d+)?)(?!\d)")
_MADE = "generated|rendered|served|cached|loaded|retrieved|accessed|printed|refreshed|processed|erstellt"
_TELLS_THE_TIME = re.compile(
    rf"\b(?:(?:{_MADE}|(?:page|site) (?:was )?(?:built|created|edited)|last edited|updated|modified)(?: (?:on|at))?"
    r"|as of|(?:it is|it's) (?:now|currently)|(?:current|server|local|system) (?:time|date)(?: is)?"
    r"|the time (?:now )?is(?: now)?|time now|today is|timestamp|clock|^now)\W{0,3}$",
    re.IGNORECASE,
)
_NUMBER = r"\d[\d,.]*(?:[km]\b)?"
_SPAN = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year|[smhd])s?"
_ALWAYS = re.compile(
    rf"\b(?:(?:\d{{1,4}}|an?|one|a few) ?{_SPAN},? ){{1,3}}ago\b|\bjust now\b"
    r"|\bvor \d+ (?:sekunden?|minuten?|stunden?|tag(?:en)?)\b|\bil y a \d+ (?:seconde|minute|heure|jour)s?"
    rf"|\b(?:{_MADE}|(?:page|site) (?:built|created)|(?:load|render|execution|generation|response) time)\W{{1,2}}"
    r"(?:in (?:about )?)?[\d.,]+ ?(?:m?s|sec\w*|millis\w*)\b"
    r"|\b(?:(?:request|trace|ray|session|correlation|visitor)[ _-]?id|nonce|csrf|token)\W{1,3}[\w-]{6,}(?<![a-z]{6})",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    r"\b(?:(?:page ?)?views?|viewed|viewing|visit(?:or|ed)?s?|hits?|online|reads|likes?|shares|accessed|queries"
    r"|besucher|aufrufe)\b"
)
# A counter's phrase has no other words than these. "The museum had 5,000 visitors" is a figure.
_AROUND_A_COUNT = """a accessed all and are article aufrufe been besucher browsing by count counter currently database
    far guest guests has have hit hits in is k like likes m member members nd no now nr number of on online our page
    pageviews people post queries rd read readers reads right seconds shares site so st th the there this time times
    today total unique user users view viewed viewing views visit visited visitor visitors visits was you"""
_COUNTING_WORDS = frozenset(_AROUND_A_COUNT.split())
_PHRASE = re.compile(r"(?:(?![.,;!] |[|·•()]| [-–—/] ).)+")
_RANDOM = re.compile(r"(?<![\w/=-])(?=[\d-]*[a-f])(?=[a-f-]*\d)[\da-f][\da-f-]{15,}(?![\w/-])", re.IGNORECASE)
_WORTH_KNOWING = re.compile(r"sha|md5|sum|hash|digest|commit|rev|key|code|print|serial|licen|address|version", re.I)
_CUE = 40  # characters before a time
_EARLY, _LATE = 5, 20  # seconds by which a page's clock may differ from ours when we asked

_SECRET = r"\w*(?:nonce|csrf|xsrf|token|sess|cache|bust)\w*|sid|sig|signature|expires|x-(?:amz|goog)-[\w-]+"
_NEVER_CONTENT = re.compile(rf"(?:{_SECRET}|_|cb|ts|timestamp|r(?:a?nd|andom))=", re.IGNORECASE)
_VERSION = re.compile(r"(?:v|ver|version|t|time|mtime|r|rev|h|hash)=|(?=[^=]*$)", re.IGNORECASE)
_STAMP = re.compile(r"\d{9,}(?:\.\d+)?|0\.\d{6,}|(?=.*[a-f])[\da-f]{6,}")
_A_TIME = re.compile(r"=(?:20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d$|(?=.*\b20\d\d\b).*\d\d:\d\d)")
_SESSION_IN_PATH = re.compile(r";\w*sess\w*=[^/?#]*", re.IGNORECASE)


def steady_address(url: str, *, is_image: bool = False) -> str:
    """Without nonces, times, tracking and cache-busters. `?v=2` may name a version in a link, but not in an image."""
    address, mark, fragment = url.partition("#")
    path, _, query = _SESSION_IN_PATH.sub("", strip_params(address, TRACKING)).partition("?")

    def stays(pair: str) -> bool:
        version = _VERSION.match(pair)
        if _NEVER_CONTENT.match(pair) or _A_TIME.search(unquote_plus(pair)):
            return False
        return not (version and (is_image or _STAMP.fullmatch(pair[version.end() :])))

    kept = "&".join(filter(stays, query.split("&")))
    return f"{path}{'?' * bool(kept)}{kept}{mark}{fragment}"


def noisy_spans(line: Line, text: str, fetched_at: float) -> list[Span]:
    """Where a stretch of the line's words is noise, in order and without overlap. In code, only the time now is."""
    spans = list(_clocks(line, text, fetched_at))
    if line.kind != "code":
        spans += [*_counters(line, text), *(Span(*each.span()) for each in _ALWAYS.finditer(text))]
    if line.kind not in ("code", "row") and _RANDOM.search(text) and not _WORTH_KNOWING.search(line.text):
        spans += [Span(*each.span()) for each in _RANDOM.finditer(text)]
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _clocks(line: Line, text: str, fetched_at: float) -> Iterator[Span]:
    for stamp in _STAMP_IN_TEXT.finditer(text):
        seconds = int(stamp["epoch"]) if stamp["epoch"] else 60 * int(stamp["minute"]) + int(stamp["second"])
        if _is_now(seconds, fetched_at):
            yield Span(*stamp.span())
    for moment in _MOMENT.finditer(text):
        (hour, minute, second), (start, end) = moment.groups(), moment.span()
        is_exact = second not in (None, "00")  # an appointment is on the minute
        is_today, is_prose = _is_today(moment[0], fetched_at), line.kind != "code"
        is_alone = len(text) < end - start + _CUE and not any(map(str.isalpha, text[:start] + text[end:]))
        is_told = is_prose and (line.metered or _TELLS_THE_TIME.search(text[max(0, start - _CUE) : start]))
        is_furniture = line.side and (is_exact or (is_alone and (minute or is_today)))
        is_now = second and (is_exact or is_today) and _is_now(60 * int(minute) + int(second), fetched_at)
        if is_told or is_furniture or is_now:
            yield Span(start, end)
        elif minute and not second and is_today and _is_now(60 * int(minute), fetched_at, rounded=60):
            # So it may be by chance, but hardly twice in the same time zone.
            yield Span(start, end, str(round((3600 * int(hour) + 60 * int(minute) - fetched_at) / 1800) % 24))


def _is_now(seconds: int, fetched_at: float, rounded: int = 0) -> bool:
    """In any time zone that is whole or half hours off."""
    return (seconds - fetched_at + _EARLY + rounded) % 1800 < _EARLY + rounded + _LATE


def _is_today(written: str, fetched_at: float) -> bool:
    numbers, now = set(map(int, re.findall(r"\d+", written))), datetime.fromtimestamp(fetched_at, UTC)
    return any({day.year, day.day} <= numbers for day in (now + timedelta(hours=hours) for hours in (-12, 0, 14)))


def _counters(line: Line, text: str) -> Iterator[Span]:
    for phrase in _PHRASE.finditer(text):
        words = phrase[0].lower()
        is_count = _COUNTED.search(words) and _COUNTING_WORDS.issuperset(re.findall(r"[^\W\d]+", words))
        if is_count and not line.metered and any(map(str.isdigit, words)):
            yield Span(*phrase.span())  # whole, since "1 view" becomes "2 views"
        elif line.metered:
            yield from (
                Span(phrase.start() + at.start(), phrase.start() + at.end()) for at in re.finditer(_NUMBER, words)
            )
