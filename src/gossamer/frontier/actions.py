"""Knows the links that do something: log out, edit, delete, vote, reply, unsubscribe or fill a basket.

A verb in an address proves nothing, since an article may be about it. It must stand where applications put commands.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from gossamer.frontier.traps.url_shapes import looks_random
from gossamer.web.urls import pairs_of, target_of

if TYPE_CHECKING:
    from turbohtml import Element

    from gossamer.web.html import PageReading

_LOG_OUT = (
    r"(?:user|do|wp)?-?(?:log|sign)-?(?:out|off)|abmelden|ausloggen|d[eé]connexion|cerrar-sesi[oó]n|uitloggen"
    r"|end-?session"
)
_BASKET = r"(?:add|remove)-?(?:to|from)?-?(?:my-)?(?:cart|basket|bag|wish-?list|compare|favou?rites?)|buy-?now"
_ALWAYS = rf"{_LOG_OUT}|{_BASKET}|unsubscribe"  # commands wherever they stand, outside documentation
_VERBS = (
    rf"{_ALWAYS}|(?:edit|delete)(?:-?(?:post|page|comment|item|profile|topic|source))?|del|destroy|remove|trash"
    r"|(?:up|down)?vote(?:-?(?:up|down))?|(?:new|post)?-?reply"
    r"|(?:un|dis)?like|(?:un)?follow|unwatch|subscribe|rollback|revert|purge|approve|flag|mark-?read|opt-?out"
)
_FORMS = r"(?:user|wp)?-?(?:log|sign)-?(?:in|on|up)|register|create-?account|lost-?password|resendpwd"
_PATTERNS = {
    "clue": r"log|sign|abmeld|connexion|sesi|session|cart|basket|bag|wish|compare|favo|buy|subscri|edit|del|destroy"
    r"|remove|trash|vote|reply|like|follow|watch|rollback|revert|purge|approve|flag|mark|opt|regist|account|pwd|passw"
    r"|nonce|csrf|sesskey|posting|quote|rename|move|upload",
    "always": _ALWAYS,
    "verb": _VERBS,
    "form": _FORMS,
    # The parameters that name a command, and the values that are one.
    "holder": r"(?:ve|sub)?action|act|do|op|operation|cmd|command|mode|task|func|fuseaction|route|r|a|-method",
    "command": rf"(?:.*[-./])?(?:{_VERBS}|{_FORMS}|add|watch|quote|rename|upload|move)"
    r"(?:[-./].*|post|comment|item|page|s)?",
    "switch": rf"{_ALWAYS}|replytocom|reply-?to|(?:delete|remove|vote|edit)(?:-?(?:id|item|post))?|(?:up|down)vote",
    "token": r"-?wpnonce|csrf-?\w*|sesskey",
    "return": r"next|return\w*(?:-\w+)?|redirect\w*(?:-\w+)?|destination|continue|back\w*|came-from|from",
    "special": rf"(?:special|spezial|spécial|especial|speciale|speciaal):(?:{_LOG_OUT}|{_FORMS}|movepage|upload)",
    "basket": r"cart|basket|bag|wish-?list|checkout|compare",
    "documentation": r"docs?|documentation|wiki|manuals?|man\d?|help|guides?|ref|reference|tutorials?|how-?to|faq|kb"
    r"|tags?|categor(?:y|ies)|glossary|dictionary|words?|define|commands?|cli|api|sql|search|learn",
    "lookup": r"docs?|documentation|manuals?|man|help|reference|faq|glossary|define",  # as in /help?cmd=delete
    "prose": r"blog|news|articles?|posts?|stor(?:y|ies)|topics?|support",
    "label": rf"(?:{_VERBS}|reply-to-.{{1,40}}|add-to-\w+)(?:-(?:this|it|now|me|up|down))?"
    r"(?:-(?:page|post|item|comment|entry|account|source))?",
    "log out": _LOG_OUT,
}
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cgi|do|action|cfm|pl)$")
_STATIC = re.compile(r"\.(?!php|asp|ashx|jsp|cgi|do$|action|cfm|pl$)[a-z0-9]{2,5}$")
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d+")
_DATED = re.compile(r"/(?:19|20)\d\d/\d\d?/")
_LONGEST = 2000


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name])


def _is(name: str, text: str) -> bool:
    return _pattern(name).fullmatch(text) is not None


def _plain(text: str) -> str:
    return unquote_plus(text).lower().replace("_", "-")


def _segments(path: str) -> list[str]:
    return [_SCRIPT.sub("", segment) for segment in _plain(path).split("/") if segment]


def action_in(url: str) -> str | None:
    """The part of a URL that is a command, if any."""
    if url.endswith(".html") and "?" not in url:
        return None
    path, _, query = (target := target_of(url)[:_LONGEST]).partition("?")
    if not _pattern("clue").search(target.lower()):
        return None
    pairs = [(_plain(name), _plain(value)) for name, _, value in (pair.partition("=") for pair in pairs_of(query))]
    segments = _segments(path)
    is_looked_up = bool(segments) and _is("lookup", segments[-1])
    for name, value in pairs:
        if (not is_looked_up and _is("holder", name) and _is("command", value)) or (
            name == "title" and _is("special", value)
        ):
            return f"{name}={value[:40]}"
        if _is("switch", name) or (_is("token", name) and _pattern("verb").search(_plain(target))):
            return f"{name}="
    if segments and _is("form", segments[-1]) and any(_is("return", name) for name, _ in pairs):
        return f"/{segments[-1]} with a way back"
    has_id = any(_is_id(value) for name, value in pairs if name not in ("page", "paged"))
    return _command_in(segments, has_id, is_script=bool(_SCRIPT.search(path)), is_dated=bool(_DATED.search(path)))


def _is_id(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) or (looks_random(text) and text.count("-") in (0, 4))


def _command_in(segments: list[str], has_id: bool, *, is_script: bool, is_dated: bool) -> str | None:
    for at, segment in enumerate(segments):
        before, after = segments[:at], segments[at + 1 :]
        if _is("special", segment):
            return f"/{segment}"
        if before and _is("basket", before[-1]) and segment in ("add", "remove", "delete", "clear", "update", "empty"):
            return f"/{before[-1]}/{segment}"
        if not _is("verb", segment):
            continue
        # A number after the verb is its object only at the end: /vote/12/results is a page about a vote.
        after = after[1:] if after[:1] in (["up"], ["down"], ["confirm"]) else after
        has_object = any(map(_is_id, before[-1:])) or (len(after) == 1 and _is_id(after[0])) or (has_id and not after)
        is_last = all(map(_is_id, after))
        is_documented = any(_is("documentation", each) for each in before)
        if is_dated or not is_last or (is_documented and not any(map(_is_id, before[-1:]))):
            continue
        if has_object or is_script or (_is("always", segment) and not (before and _is("prose", before[-1]))):
            return f"/{segment}"
    return None


def is_static(url: str) -> bool:
    return "?" not in url and _STATIC.search(url, url.rindex("/")) is not None


def acting_links(page_url: str, reading: "PageReading", urls: Iterable[str]) -> list[str]:
    """Those of a page's links whose address is silent, but whose markup or wording says that they act."""
    wanted = set(urls)
    acting, labelled, plain = [], defaultdict[str, set[str]](set), set[str]()
    for link in reading.document.select("a[href]"):
        address, _, fragment = (link.attr("href") or "").partition("#")
        if (url := reading.targets.get(address)) not in wanted:
            continue
        label = "-".join(re.findall(r"\w+", (link.text or link.attr("title") or "")[:60].lower()))
        if _is_sent_by_script(link):
            acting.append(url)
        elif _is("label", label) and not fragment and label != "buy-now":
            labelled[label].add(url)
        elif label:
            plain.add(url)  # a page with a name, to which a button or "Reply" leads as well
    for label, same in labelled.items():
        urls = same - plain
        acting += (url for url in urls if _label_holds(label, url, page_url, len(urls), url in reading.discouraged))
    return acting


def _is_sent_by_script(link: "Element") -> bool:
    """Frameworks send such a link as a POST or a DELETE, or ask first."""
    if len(link.attrs) == 1:
        return False
    method = link.attr("data-method") or link.attr("data-turbo-method") or "get"
    asks = link.attr("data-confirm") or link.attr("data-turbo-confirm") or "confirm(" in (link.attr("onclick") or "")
    return method.lower() != "get" or bool(asks)


def _label_holds(label: str, url: str, page_url: str, namesakes: int, is_nofollow: bool) -> bool:
    """An article can be called "Delete". A command's link is nofollow, in every row, or about its own page."""
    path, _, query = target_of(url).partition("?")
    if is_nofollow:
        return True
    *folders, name = _segments(path) or [""]
    if _is("lookup", name) or (not query and any(_is("documentation", each) for each in folders)):
        return False
    if _is("always", label):
        return not any(_is("prose", each) for each in folders) and "title=" not in query
    own = target_of(page_url).partition("?")[0].rstrip("/")
    is_about_this_page = bool(own) and (path.startswith(own + "/") or path.rstrip("/").endswith(own) or path == own)
    is_on_an_item = label.startswith(("edit", "delete", "remove", "reply")) and (own.count("/") > 1 or bool(query))
    return namesakes > 1 or (is_about_this_page and is_on_an_item)
