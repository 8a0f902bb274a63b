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
_STAMP_IN_TEXT = re.compile(
    r"(?<![\d.])(?:(?:20\d{8}|\d\d?[.時时h] ?)(?P<minute>\d\d)[.分m]? ?(?P<second>\d\d)"
    r"|(?P<epoch>1\d{9})(?:\d{3}|\.\d+)?)(?![\d.]\d|\d)"
)
_MADE = (
    r"generated|rendered|cached|retrieved|erstellt"
    r"|(?:page|site) (?:was )?(?:served|loaded|built|created|processed|accessed|printed|refreshed)"
)
_TELLS_THE_TIME = re.compile(
    rf"\b(?:(?:{_MADE}|^served|last (?:edited|updated|modified|refreshed)|^updated|^modified)(?: (?:on|at))?"
    r"|(?:it is|it's) (?:now|currently)|(?:current|server|local|system) (?:time|date)(?: is)?"
    r"|the time (?:now )?is(?: now)?|time now|today is|timestamp|^clock|^now)\W{0,3}$",
    re.IGNORECASE,
)
_SAYS_WHEN = re.compile(r"\b(?:as of|updated|modified|served|loaded|time)(?: (?:on|at))?\W{0,3}$", re.IGNORECASE)
_NUMBER = r"\d[\d,.]{0,15}(?:[km]\b)?"
_AGE = r"(?:\d{1,3}|an?|one|a few) ?(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|[smhd])s?|(?:\d|an?|one) years?"
_DURATION = r"[\d.,]{1,12} ?(?:m?s|sec\w*|millis\w*)\b"
_ALWAYS = re.compile(
    rf"\b(?:(?:over|about|almost|less than) )?(?:(?:{_AGE}),? ){{1,3}}ago\b|\bjust now\b|\byesterday\W*$"
    r"|\b(?:vor|il y a|hace|há) \d{1,3} (?:se[ckg]|min|stund|heur|hor|tag|jour|d[ií]a)\w*"
    r"|\d{1,3} ?(?:\w{3,9} (?:fa|geleden|назад|temu)\b|(?:秒|分钟?|小时|時間|天|日)前)"
    rf"|\b(?:{_MADE}|served|(?:load|render|execution|generation) time)\W{{1,2}}(?:in (?:about )?)?{_DURATION}"
    rf"(?:(?:,| with) \d+ queries)?|\(0[.,]\d+ seconds\)|\b{_NUMBER} (?:page ?)?views?$"
    rf"|\b{_NUMBER} (?:users?|people|guests?|visitors?) (?:are |is )?(?:currently )?(?:online|viewing|looking at)\b"
    r"|\b(?:(?:request|trace|ray|session|correlation|visitor)[ _-]?id|nonce|csrf|token)\W{1,3}[\w-]{6,}(?<![a-z]{6})",
    re.IGNORECASE,
)
_PROFILED = re.compile(rf"(?:cpu|real|wall|query) time(?: us(?:age|ed))?\W{{1,2}}{_DURATION}", re.IGNORECASE)
_COUNTED = re.compile(
    r"\b(?:(?:page ?)?views?|viewed|viewing|visit(?:or|ed)?s?|hits?|online|reads?|likes?|accessed|queries"
    r"|besucher|aufrufe)\b"
)
# A counter's phrase has one number, and no other words than these. "The museum had 5,000 visitors" is a figure.
_AROUND_A_COUNT = """a accessed all and are article aufrufe been besucher browsing by count counter currently database
    far guest guests has have hit hits in is k like likes m member members nd no now nr number of on online our page
    pageviews people post queries rd read readers reads right site so st th the there this thread time times today
    topic total unique user users view viewed viewing views visit visited visitor visitors visits was you"""
_COUNTING_WORDS = frozenset(_AROUND_A_COUNT.split())
_PHRASE = re.compile(r"(?:(?![.;!] |[|·•()]| [-–—/] ).)+")
_RANDOM = re.compile(r"(?<![\w/=-])(?=[\d-]{0,40}[a-f])(?=[a-f-]{0,40}\d)[\da-f][\da-f-]{15,}(?![\w/-])")
_WORTH_KNOWING = re.compile(r"sha|md5|sum|hash|digest|commit|rev|key|code|print|serial|licen|address|version", re.I)
_CUE = 40  # characters before a time
_EARLY, _LATE = 5, 20  # seconds by which a page's clock may differ from ours when we asked

_NEVER_CONTENT = re.compile(
    r"(?:\w{0,20}(?:nonce|csrf|xsrf|cache_?bust|nocache)\w*|x-(?:amz|goog)-[\w-]+|_|cb|r(?:a?nd|andom))=", re.IGNORECASE
)
# These also name stories, courses and coins, so their value must look random.
_MAY_BE_SECRET = re.compile(
    r"(?:\w{0,20}(?:token|sess(?:ion)?_?id)|session|sid|state|sig|signature|expires|ts|timestamp)=(?=\D*\d).{8}",
    re.IGNORECASE,
)
_VERSION = re.compile(r"(?:v|ver|version|t|ts|time|mtime|r|rev|h|hash)=|(?=[\da-f.]*$)", re.IGNORECASE)
_STAMP = re.compile(r"\d{9,}(?:\.\d+)?|0\.\d{6,}|(?=\d*[a-f])[\da-f]{6,}")
_A_TIME = re.compile(r"[^=]*=(?:20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d$|(?=.{0,30}\b20\d\d\b).{0,30}\d\d:\d\d)")
_SESSION_IN_PATH = re.compile(r";\w{0,9}sess\w{0,9}=[^/?#]*", re.IGNORECASE)
_STATIC = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".css", ".js", ".woff", ".woff2")


def steady_address(url: str) -> str:
    """Without nonces, times, tracking and cache-busters. `?v=2` names a download's version, but not a picture's."""
    if "?" not in url and ";" not in url:
        return url
    address, mark, fragment = url.partition("#")
    path, _, query = _SESSION_IN_PATH.sub("", strip_params(address, TRACKING)).partition("?")

    def is_noise(pair: str) -> bool:
        if version := _VERSION.match(pair):
            return path.lower().endswith(_STATIC) or _STAMP.fullmatch(pair[version.end() :]) is not None
        return bool(_NEVER_CONTENT.match(pair) or _MAY_BE_SECRET.match(pair) or _A_TIME.match(unquote_plus(pair)))

    kept = "&".join(pair for pair in query.split("&") if not is_noise(pair))
    return f"{path}{'?' * bool(kept)}{kept}{mark}{fragment}"


def noisy_spans(line: Line, text: str, above: str, fetched_at: float) -> list[Span]:
    """Where a stretch of the line's words is noise, in order and without overlap. In code, only timings are."""
    spans = [*_clocks(line, text, fetched_at), *(Span(*each.span()) for each in _PROFILED.finditer(text))]
    if line.kind != "code":
        spans += [*_counters(text), *(Span(*each.span()) for each in _ALWAYS.finditer(text))]
    if line.kind not in ("code", "row") and _RANDOM.search(text) and not _WORTH_KNOWING.search(above[-_CUE:] + text):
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
        cue = text[max(0, start - _CUE) : start].lstrip() if is_prose else ""
        is_told = _TELLS_THE_TIME.search(cue) or (is_exact and moment.start(1) > start and _SAYS_WHEN.search(cue))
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


def _counters(text: str) -> Iterator[Span]:
    for phrase in _PHRASE.finditer(text):
        words = phrase[0].lower()
        is_count = _COUNTED.search(words) and _COUNTING_WORDS.issuperset(re.findall(r"[^\W\d]+", words))
        if is_count and len(re.findall(_NUMBER, words)) == 1:
            yield Span(*phrase.span())  # whole, since "1 view" becomes "2 views"
