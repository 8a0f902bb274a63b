"""The words of commands, and of the places where they are only spoken of. All are lower case, joined by hyphens."""

import re
from functools import cache
from urllib.parse import unquote_plus

from gossamer.frontier.traps.url_shapes import looks_random

_LOG_OUT = (
    r"(?:user|do|wp)?-?(?:log|sign)-?(?:me-)?(?:out|off)|abmelden|ausloggen|(?:se-)?d[eé]connecter|d[eé]connexion"
    r"|cerrar-sesi[oó]n|uitloggen|wyloguj|end-?session"
)
_LOG_OUT_LABEL = rf"(?:{_LOG_OUT})(?:-\w+)?|выход|выйти|退出(?:登录)?|登出|ログアウト|로그아웃"
_BASKETS = r"cart|basket|bag|wish-?list|compare|favou?rites?|panier|warenkorb|carrito|carrello|winkelwagen"
_ALWAYS = rf"{_LOG_OUT}|(?:add|remove)-?(?:to|from)?-?(?:my-)?(?:{_BASKETS})|buy-?now|unsubscribe"
_THINGS = r"post|page|comment|item|profile|topic|thread|source|entry|note|message|file|photo|account|reply|answer"
_CHANGES = (
    r"edit|delete|destroy|remove|trash|l(?:ö|oe)schen|bearbeiten|supprimer|modifier|eliminar|borrar|editar|elimina"
    r"|verwijderen"
)
_VERBS = (
    rf"{_ALWAYS}|(?:{_CHANGES})(?:-?(?:{_THINGS}))?|del|(?:up|down)?vote(?:-?(?:up|down))?|(?:new|post)?-?reply"
    r"|(?:un|dis)?like|(?:un)?follow|unwatch|subscribe|rollback|revert|purge|approve|flag|mark-?(?:as-?)?read|opt-?out"
)
_FORMS = r"(?:user|wp)?-?(?:log|sign)-?(?:in|on|up)|register|create-?account|lost-?password|resendpwd"
_ADDS = r"add|hinzuf(?:ü|ue)gen|ajouter"
_PATTERNS = {
    "always": _ALWAYS,  # commands wherever they stand, outside documentation
    "verb": _VERBS,
    "change": _CHANGES,
    "form": _FORMS,
    # The parameters that name a command, and the values that are one.
    "holder": r"(?:ve|sub)?action|act|do|op|operation|cmd|command|mode|task|func|fuseaction|route|r|a|-method",
    "command": rf"(?:.*[-./])?(?:{_VERBS}|{_FORMS}|add|rm|watch|quote|rename|upload|move)(?:[-./].*|{_THINGS})?",
    "switch": rf"{_ALWAYS}|replytocom|reply-?to|(?:del|delete|remove|vote|edit)(?:-?(?:id|item|post))?"
    r"|(?:up|down)vote|unwatch|buy",
    "script": rf".+-(?:{_CHANGES}|add|vote)",  # as in bugnote_delete.php
    "token": r"-?wpnonce|csrf-?\w*|sesskey|token|auth|(?:form)?hash|nonce",
    "with a token": rf"{_VERBS}|hide|watch|fave?|bookmark|rate|react|add",
    "return": r"next|return\w*(?:-\w+)?|redirect\w*(?:-\w+)?|destination|continue|back\w*|came-from|from",
    "special": rf"(?:special|spezial|spécial|especial|speciale|speciaal):(?:{_LOG_OUT}|{_FORMS}|movepage|upload)",
    "basket": rf"{_BASKETS}|checkout",
    "to a basket": rf"{_ADDS}|remove|delete|clear|update|empty",
    "documentation": r"docs?|documentation|wiki|manuals?|man\d?|help|guides?|ref|reference|tutorials?|how-?to|faq|kb"
    r"|tags?|categor(?:y|ies)|glossary|dictionary|words?|define|commands?|cli|api|sql|search|learn"
    r"|packages?|components?|functions?|modules?|methods?|plugins?",
    "lookup": r"docs?|documentation|manuals?|man|help|reference|faq|glossary|define",  # as in /help?cmd=delete
    "prose": r"blog|news|articles?|posts?|stor(?:y|ies)|topics?|support",
    "logout command": rf"(?:.*[-./:=])?(?:{_LOG_OUT})(?:[-./=].*)?",
    # What a link says.
    "logout label": _LOG_OUT_LABEL,
    "near a logout": r"(?s).*(?:out|off|meld|ausl|conne|sesi|session|uitl|wylo|вы|退出|登出|ログア|로그아).*",
    "label": rf"(?:{_VERBS}|reply-to-.{{1,40}})(?:-(?:it|now|me|up|down|this(?:-\w+)?|(?:my-)?(?:{_THINGS})))?",
    "sure label": rf"{_LOG_OUT_LABEL}|unsubscribe"
    rf"|(?:add-(?:.{{1,40}}-)?to|remove-from|ajouter-au|in-den|añadir-al|aggiungi-al)-(?:my-)?(?:{_BASKETS})",
}
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cgi|do|action|cfm|pl)$")
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d+")


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[name])


def is_a(name: str, text: str) -> bool:
    return _pattern(name).fullmatch(text) is not None


def plain(text: str) -> str:
    return unquote_plus(text).lower().replace("_", "-")


def segments_of(path: str) -> list[str]:
    return [_SCRIPT.sub("", segment) for segment in plain(path).split("/") if segment]


def is_script(path: str) -> bool:
    return _SCRIPT.search(path) is not None


def is_id(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) or (looks_random(text) and text.count("-") in (0, 4))
