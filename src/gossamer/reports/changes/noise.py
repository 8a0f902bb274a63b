"""What looks as if it differs on every visit: clocks, counters, nonces and cache-busters.

A figure is content unless something says otherwise: the words beside it, its markup, or that it tells the time of the
request. What these rules miss is left to the second look.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from gossamer.frontier.views.copies import TRACKING
from gossamer.reports.changes.outline import Line
from gossamer.web.urls import strip_params

Span = tuple[int, int]

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = (
    r"(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|(?:\d\d?(?:st|nd|rd|th|\.)? {_MONTH},?|{_MONTH} +\d\d?(?:st|nd|rd|th)?,?)(?: \d{{4}})?))"
)
_ZONE = r"(?: ?(?:z|utc|gmt|(?:[aceimpw]|[cew]e)[sd]?t|bst|jst)\b| ?[+-]\d\d:?\d\d)?"
_TIME = rf"(?<![\d:])\d\d?:(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: ?[ap]m\b)?{_ZONE}"
_MOMENT = re.compile(
    rf"(?<!\w)(?:(?:{_DAY}(?:t|,? (?:at )?))?{_TIME}(?:,? (?:on )?{_DAY}| \d{{4}}\b)?|{_DAY}|(1\d{{9}})[\d.]*)",
    re.IGNORECASE,
)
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
    r"(?:in )?[\d.,]+ ?(?:m?s|sec\w*|millis\w*)\b"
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
_SLACK = 5  # seconds between a page's clock and ours

_SECRET = r"\w*(?:nonce|csrf|xsrf|token|sess|cache|bust)\w*|sid|sig|signature|expires|x-(?:amz|goog)-[\w-]+"
_NEVER_CONTENT = re.compile(rf"(?:{_SECRET}|_|cb|ts|timestamp|r(?:a?nd|andom))=", re.IGNORECASE)
_VERSION = re.compile(r"(?:v|ver|version|t|time|mtime|r|rev|h|hash)=|(?=[^=]*$)", re.IGNORECASE)
_STAMP = re.compile(r"\d{9,}(?:\.\d+)?|0\.\d{6,}|(?=.*[a-f])[\da-f]{6,}")
_SESSION_IN_PATH = re.compile(r";\w*sess\w*=[^/?#]*", re.IGNORECASE)


def steady_address(url: str, *, is_image: bool = False) -> str:
    """Without nonces, tracking and cache-busters. A link's `?v=2` may name a version, and an image's does not."""
    address, mark, fragment = url.partition("#")
    path, _, query = _SESSION_IN_PATH.sub("", strip_params(address, TRACKING)).partition("?")

    def stays(pair: str) -> bool:
        version = _VERSION.match(pair)
        return not (_NEVER_CONTENT.match(pair) or (version and (is_image or _STAMP.fullmatch(pair[version.end() :]))))

    kept = "&".join(filter(stays, query.split("&")))
    return f"{path}{'?' * bool(kept)}{kept}{mark}{fragment}"


def noisy_spans(line: Line, text: str, fetched_at: float) -> list[Span]:
    """Where a stretch of the line's words is noise, in order and without overlap."""
    if line.kind == "code":
        return []
    spans = [
        *_clocks(line, text, fetched_at),
        *_counters(line, text),
        *(each.span() for each in _ALWAYS.finditer(text)),
    ]
    if line.kind != "row" and (tokens := list(_RANDOM.finditer(text))) and not _WORTH_KNOWING.search(line.text):
        spans += [each.span() for each in tokens]
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _clocks(line: Line, text: str, fetched_at: float) -> Iterator[Span]:
    for moment in _MOMENT.finditer(text):
        (minute, second, epoch), (start, end) = moment.groups(), moment.span()
        is_now = second and _is_now(60 * int(minute) + int(second), fetched_at)
        is_today = _is_today(moment[0], fetched_at)
        if line.metered or _TELLS_THE_TIME.search(text[max(0, start - _CUE) : start]):
            is_clock = True
        elif epoch:
            is_clock = abs(int(epoch) - fetched_at) < 60
        elif second and second != "00":  # an appointment is on the minute
            is_clock = is_now or line.side
        else:
            stands_alone = (
                line.side and len(text) < end - start + _CUE and not any(map(str.isalpha, text[:start] + text[end:]))
            )
            is_clock = (is_now and is_today) or (stands_alone and bool(minute or is_today))
        if is_clock:
            yield start, end


def _is_now(seconds_past_the_hour: int, fetched_at: float) -> bool:
    """In any time zone that is whole or half hours off."""
    return (seconds_past_the_hour - fetched_at + _SLACK) % 1800 < 2 * _SLACK


def _is_today(written: str, fetched_at: float) -> bool:
    numbers, now = set(map(int, re.findall(r"\d+", written))), datetime.fromtimestamp(fetched_at, UTC)
    return any({day.year, day.day} <= numbers for day in (now + timedelta(hours=hours) for hours in (-12, 0, 14)))


def _counters(line: Line, text: str) -> Iterator[Span]:
    for phrase in _PHRASE.finditer(text):
        words = phrase[0].lower()
        is_count = _COUNTED.search(words) and _COUNTING_WORDS.issuperset(re.findall(r"[^\W\d]+", words))
        if is_count and not line.metered and any(map(str.isdigit, words)):
            yield phrase.span()  # whole, since "1 view" becomes "2 views"
        elif line.metered:
            yield from ((phrase.start() + at.start(), phrase.start() + at.end()) for at in re.finditer(_NUMBER, words))
