"""Knows a wall by what it says: a bot check, consent page, age check, login form or maintenance page."""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Document

from gossamer.web.html import is_html, parse_html


class Wall(StrEnum):
    BOT_CHECK = "a bot check"
    CONSENT = "a consent page"
    AGE = "an age check"
    LOGIN = "a login form"
    MAINTENANCE = "a maintenance page"
    SAME_ANSWER = "one answer for every page"


class _Wording(NamedTuple):
    heading: str  # in a title or first heading
    text: str  # what the page goes on to say
    name: str  # in the URL of the wall's own page


_WORDINGS = {
    Wall.BOT_CHECK: _Wording(
        r"just a moment|one moment|please wait|attention required|(?:browser|security|bot) (?:check|verification)"
        r"|checking (?:your browser|if the site)|human verification|are you (?:a )?(?:human|robot)|robot or human"
        r"|not a (?:ro)?bot|you(?: a|.)re (?:a )?human|pardon our interruption|access (?:to this page has been )?denied"
        r"|unusual traffic|you have been blocked|request (?:blocked|rejected)|captcha|ddos|einen moment|un instant",
        r"(?:verify\w*|confirm|prove|sure)(?: that)? you(?: a|.)re (?:not )?(?:a )?(?:human|robot|bot)"
        r"|checking (?:your browser|if the site)|not a (?:ro)?bot|enable javascript and cookies|unusual traffic"
        r"|(?:complete|solve) the (?:captcha|security check|challenge)|press (?:&|and) hold|you (?:were|are) a bot"
        r"|security service to protect|requested url was rejected|kein roboter|pas un robot|no eres un robot",
        r"captcha|challenge|cdn-cgi|sorry|blocked|bot-?check|verify",
    ),
    Wall.CONSENT: _Wording(
        r"before you continue|privacy (?:choices|preferences|settings)|(?:value|respect|about) your privacy|consent"
        r"|(?:we|site|website) uses? cookies|cookie (?:settings|notice|wall|preferences)|bevor sie|zustimmung"
        r"|einwilligung|avant de continuer|antes de continuar|prima di continuare|voordat je",
        r"(?:accept|agree|consent|allow|akzeptier|zustimm|acepta|accett).{0,300}(?:cookie|partner|tracking)"
        r"|(?:cookie|partner|tracking).{0,300}(?:accept|agree|consent|allow|akzeptier|zustimm|acepta|accett)",
        r"consent|cookies?(?:-?wall)?|gdpr|privacy|zustimmung",
    ),
    Wall.AGE: _Wording(
        r"age (?:verification|check|gate|confirmation|restrict)|(?:verify|confirm) your age|adults? (?:only|content)"
        r"|are you (?:over |at least |of legal|old enough|18|21)|altersprüfung|altersverifikation",
        r"(?:over|at least|be|am|are you) (?:18|19|21)\b|(?:18|21)(?: years|\+| or o)|legal (?:drinking )?age"
        r"|date of birth|volljährig|mayor de edad",
        r"age(?:-?(?:gate|check|verif\w*))?|over-?18|adult",
    ),
    Wall.LOGIN: _Wording(
        r"\b(?:log|sign)[ -]?(?:in|on)\b|session (?:has )?(?:expired|timed out)|authentication required|members only"
        r"|anmeld|einloggen|connexion|se connecter|iniciar sesión|accedi|inloggen|вход|登录|ログイン",
        r"",
        r"(?:user|wp)?-?(?:log|sign)-?(?:in|on)|sso|auth\w*|oauth2?|sessions?|anmeld\w+|connexion",
    ),
    Wall.MAINTENANCE: _Wording(
        r"maintenance|be (?:right )?back|back soon|temporarily (?:unavailable|offline|down)|wartung|mantenimiento"
        r"|manutenzione|onderhoud",
        r"(?:down|unavailable|offline|closed) for (?:\w+ )?maintenance|(?:under|undergoing|performing) (?:\w+ ){0,2}"
        r"maintenance|maintenance mode|be (?:right )?back (?:soon|shortly|online|in)"
        r"|(?:check|come) back (?:in|soon|later)|wartungsarbeiten|en maintenance|en mantenimiento",
        r"maintenance|wartung\w*|offline",
    ),
}
# What a vendor's challenge loads. Some also watch ordinary pages, so little text must go with it.
_VENDORS = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|cf-error-details|captcha-delivery\.com|px-captcha|gokuProps|anubis_challenge"
    rb"|sucuri_cloudproxy|_Incapsula_Resource\?(?!SWJIYLWA)|check\.ddos-guard\.net|/\.well-known/sgcaptcha"
    rb"|errors(?:\.|&#46;)edgesuite"
)
_TITLE = re.compile(rb"<title[^>]*>([^<]{0,300})", re.IGNORECASE)
_ANCHOR = re.compile(rb"<a\s", re.IGNORECASE)
_FEW_LINKS, _LINKS_OF_A_WALL = 3, 15
_BARE, _SHORT, _IN_A_TEMPLATE = 350, 1200, 4000  # characters of text
_LARGEST = 400_000


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source)


@cache
def _heading_search() -> re.Pattern[str]:
    return re.compile("|".join(wording.heading for wording in _WORDINGS.values()))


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
    return next((wall for wall, words in _WORDINGS.items() if any(map(_pattern(words.name).fullmatch, names))), None)


def wall_at(url: str, status: int, headers: Mapping[str, str], body: bytes, *, repeated: bool = False) -> Wall | None:
    """The wall that stands in the place of this URL's page. `repeated` says that another URL gave much the same.

    A page whose address announces it, such as /login, stands in no other's place.
    """
    if is_challenge(status, headers):
        return Wall.BOT_CHECK
    if not body or len(body) > _LARGEST:
        return None
    is_likely = repeated or status != 200 or count_links(body, _FEW_LINKS) <= _FEW_LINKS
    if not (is_likely or _heading_search().search(raw_title(body).decode(errors="replace").lower())):
        return None
    wall = wall_in(status, headers.get("content-type", ""), body, repeated=repeated)
    if wall and status == 200 and _pattern(rf"(?<![a-z])(?:{_WORDINGS[wall].name})(?![a-z])").search(_words_of(url)):
        return None
    return wall


def _words_of(url: str) -> str:
    return url[url.index("/", 8) :].lower().replace("_", "-")


def wall_in(status: int, content_type: str, body: bytes, *, repeated: bool) -> Wall | None:
    """What a body is, wherever it stands. One sign is never enough: an article may be about any of these."""
    document = (
        parse_html(body, content_type) if is_html(content_type, body) or content_type[:10] == "text/plain" else None
    )
    if document is None:
        return None
    links, text = count_links(body, _LINKS_OF_A_WALL), _text(document)
    if len(text) <= _SHORT and links <= _LINKS_OF_A_WALL and _VENDORS.search(body):
        return Wall.BOT_CHECK
    if len(text) > _IN_A_TEMPLATE or document.select_one('meta[property="og:type"][content="article"]'):
        return None
    tops = (document.select_one("title"), document.select_one("h1") or document.select_one("h2, h3"))
    heading = " ".join(" ".join(top.text for top in tops if top).lower().split())
    is_bare = len(text) <= _BARE and links <= _FEW_LINKS
    is_short = repeated or (len(text) <= _SHORT and links <= _LINKS_OF_A_WALL)
    for wall, words in _WORDINGS.items():
        is_headed = bool(_pattern(words.heading).search(heading))
        if wall is Wall.LOGIN:
            says = (is_headed or is_bare) and document.select_one("input[type=password i]") is not None
        elif wall is Wall.CONSENT or wall is Wall.AGE:
            asks = document.select_one("form, button, input, [role=button]") is not None or is_bare
            says = is_headed and is_short and asks and bool(_pattern(words.text).search(text))
        else:
            is_alone = not links and is_bare and (is_headed or status != 200 or repeated)
            is_plain = is_headed and is_short and (repeated or status != 200 or len(text) <= 2 * _BARE)
            says = (is_alone or is_plain) and bool(_pattern(words.text).search(text))
        if says:
            return wall
    return None


def _text(document: Document) -> str:
    for unseen in document.select("script, style, template, svg"):
        unseen.extract()
    return " ".join(document.to_text().lower().split())
