"""Knows a wall by what it says: a bot check, consent page, age check, login form or maintenance page."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Document

from gossamer.page.wall_signs import IN_PLACE, REFUSALS, VENDORS, WORDINGS, Wall
from gossamer.web.parsing import is_html, parse_html

_TITLE = re.compile(rb"<(?i:title)[^>]*>([^<]{0,300})")  # a plain first character is found far faster
_ANCHOR = re.compile(rb"<[aA]\s")
_FEW_LINKS, _LINKS_OF_A_WALL = 3, 15
_BARE, _SHORT, _IN_A_TEMPLATE = 350, 1200, 4000  # characters of text
_LABELS = 100  # the text of a form and nothing else
_LARGEST, _A_TEMPLATE, _A_SCRIPT = 400_000, 60_000, 10_000  # bytes
_PASSWORD = "input[type=password i]"
_RELOADS = re.compile(rb"location(?:\.href)? ?=[^=]|location\.(?:reload|replace)")
_ASKS = re.compile(rb"<(?:script|form|iframe|button|input|meta http-equiv=.?refresh)", re.IGNORECASE)
_ANNOUNCES = re.compile(r"will be (?:down|unavailable|offline|closed)")


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


@cache
def _heading_search() -> re.Pattern[str]:
    return re.compile("|".join(wording.heading for wording in WORDINGS.values()))


def is_challenge(status: int, headers: Mapping[str, str]) -> bool:
    """Whether a vendor's headers say so."""
    return (
        "challenge" in (headers.get("cf-mitigated"), headers.get("x-vercel-mitigated"), headers.get("sg-captcha"))
        or "x-amzn-waf-action" in headers
        or (status in (401, 403, 429) and ("x-dd-b" in headers or "x-kpsdk-ct" in headers))
    )


def raw_title(body: bytes) -> bytes:
    found = _TITLE.search(body, 0, 30_000)
    return found[1] if found else b""


def may_ask_something(body: bytes) -> bool:
    """Of the reader or the browser."""
    return _ASKS.search(body) is not None


def count_links(body: bytes, most: int) -> int:
    return len(list(islice(_ANCHOR.finditer(body), most + 1)))


def wall_named_by(url: str) -> Wall | None:
    """The wall that has a page of its own at this URL, by a whole segment of its path or a label of its host."""
    host, _, target = url.lower().replace("_", "-").split("/", 2)[2].partition("/")
    path, _, query = target.partition("?")
    names = [
        *host.split(".")[:-2],
        *(re.split("[/.:]", path)),
        *re.findall(r"(?:^|&)(?:title|do|action)=([^&]*)", query),
    ]
    names = [name.rpartition(":")[2] for name in names]
    return next((wall for wall, words in WORDINGS.items() if any(map(_pattern(words.name).fullmatch, names))), None)


def wall_at(url: str, status: int, headers: Mapping[str, str], body: bytes, *, repeated: bool = False) -> Wall | None:
    """The wall that stands in the place of this URL's page. `repeated` says that another URL gave much the same.

    A page whose address announces it, such as /login, stands in no other's place.
    """
    if is_challenge(status, headers):
        return Wall.BOT_CHECK
    if not body or len(body) > _LARGEST:
        return None
    is_likely = repeated or status != 200 or count_links(body, _FEW_LINKS) <= _FEW_LINKS
    is_likely = is_likely or _may_stand_in_place(body)
    if not (is_likely or _heading_search().search(raw_title(body).decode(errors="replace").lower())):
        return None
    judge = _wall_in_short if len(body) < _A_SCRIPT else wall_in
    wall = judge(status, headers.get("content-type", ""), body, repeated=repeated)
    if wall and status == 200 and _pattern(rf"(?<![a-z])(?:{WORDINGS[wall].name})(?![a-z])").search(_words_of(url)):
        return None
    return wall


def _words_of(url: str) -> str:
    return url[url.index("/", 8) :].lower().replace("_", "-")


def _may_stand_in_place(body: bytes) -> bool:
    marked = [words for mark, words in IN_PLACE.values() if len(body) <= _A_TEMPLATE and mark.search(body)]
    source = body.decode(errors="replace").lower() if marked else ""
    return any(_pattern(words).search(source) for words in marked)


def wall_in(status: int, content_type: str, body: bytes, *, repeated: bool) -> Wall | None:
    """What a body is, wherever it stands. One sign is never enough: an article may be about any of these."""
    if not (is_html(content_type, body) or content_type.startswith("text/plain")):
        return None
    document = parse_html(body, content_type)
    links, text = count_links(body, _LINKS_OF_A_WALL), _text(document)
    if len(text) > _IN_A_TEMPLATE:
        return None
    if links <= _LINKS_OF_A_WALL and _is_a_challenge(status, body, text, links):
        return Wall.BOT_CHECK
    if document.select_one('meta[property="og:type"][content="article"]') is None:
        sizes = _Sizes(len(text), links, repeated or status != 200)
        if wall := next((wall for wall in WORDINGS if _says(wall, document, body, text, sizes)), None):
            return wall
    is_form = document.select_one("textarea, input[type=email]") and not document.select_one(_PASSWORD)
    in_place = (wall for wall, (mark, words) in IN_PLACE.items() if mark.search(body) and _pattern(words).search(text))
    return None if len(text) > _SHORT or is_form else next(in_place, None)


_wall_in_short = lru_cache(maxsize=32)(wall_in)  # a site's error pages are mostly one


def _is_a_challenge(status: int, body: bytes, text: str, links: int) -> bool:
    if (sign := VENDORS.search(body)) and sign[0].decode().lower() not in text:
        return True
    if status >= 400:
        return REFUSALS.search(text) is not None
    if links or len(text) > _BARE:
        return False
    # Imperva also watches ordinary pages with this script, but those have a title.
    is_imperva = b"_Incapsula_Resource?" in body and not raw_title(body) and not text
    return is_imperva or (b"document.cookie" in body and _RELOADS.search(body) is not None and len(body) < _A_SCRIPT)


class _Sizes(NamedTuple):
    text: int
    links: int
    is_odd: bool  # by its status, or because another URL gave the same


def _says(wall: Wall, document: Document, body: bytes, text: str, sizes: _Sizes) -> bool:
    """Whether heading, text and size agree on this kind of wall."""
    words, is_login = WORDINGS[wall], wall is Wall.LOGIN
    # A template's login box has a lesser heading of its own.
    tops = (document.select_one("title"), document.select_one("h1") or (not is_login and document.select_one("h2, h3")))
    is_headed = bool(
        _pattern(words.heading).search(" ".join(" ".join(top.text for top in tops if top).lower().split()))
    )
    is_bare = sizes.text <= _BARE and sizes.links <= _FEW_LINKS
    if is_login:
        has_nothing_else = is_bare and sizes.text <= _LABELS and not document.select_one("img, video, iframe")
        return (is_headed or has_nothing_else) and document.select_one(_PASSWORD) is not None
    if not _pattern(words.text).search(text):
        return False
    is_short = sizes.is_odd or (sizes.text <= _SHORT and sizes.links <= _LINKS_OF_A_WALL)
    if wall is Wall.CONSENT or wall is Wall.AGE:
        return (
            is_headed
            and is_short
            and (is_bare or document.select_one("form, button, input, [role=button]") is not None)
        )
    if not sizes.links and is_bare:
        return is_headed or sizes.is_odd
    is_about_one = (
        _ANNOUNCES.search(text) if wall is Wall.MAINTENANCE else sizes.links > 1 and not may_ask_something(body)
    )
    return is_headed and is_short and (sizes.is_odd or (sizes.text <= 2 * _BARE and not is_about_one))


def _text(document: Document) -> str:
    for unseen in document.select("script, style, template, svg"):
        unseen.extract()
    return " ".join(document.to_text().lower().split())
