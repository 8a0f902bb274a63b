"""What a URL is for within its application, and so how much it is worth next to that application's content."""

import re
from functools import cache
from typing import NamedTuple


class Role(NamedTuple):
    name: str
    worth: float
    pattern: str


_compiled = cache(re.compile)  # on first use, since most crawls need few of them


_EVERYWHERE = (
    Role(
        "an edit, history or tool page",
        0.02,
        r"[?&;](?:(?:ve)?action=(?:edit|history|info|raw|diff|purge|credits|watch)|(?:oldid|diff|rev|redlink)="
        r"|do=(?:edit|revisions|diff|backlink|media|recent|admin|export_\w+)|printable=)",
    ),
    Role(
        "a login, cart or reply form",
        0.02,
        r"[/=:](?:log-?in|log-?out|sign[-_]?(?:in|up)|wp-login|userlogin|createaccount|resendpwd)(?:\.php|/)?(?:[?&]|$)"
        r"|[?&](?:replytocom|add-to-cart|share)=|[?&](?:do|mode|action)=register",
    ),
)
_SORTED = Role("another order of a list", 0.2, r"[?&](?:sort|sortby|order|orderby|filter\w*|sk|sd)=")
_PROFILE = Role("a member's profile", 0.2, r"/(?:u|users?|members?|profile)/|member(?:list)?\.php|profile\.php")
_LISTING = Role(
    "a list of posts", 0.5, r"/(?:tags?|author|category|page)/|/\d{4}/(?:\d\d/)?$|[?&](?:m|cat|tag|author)="
)
_FEED = Role("a feed", 0.05, r"/(?:feed|rss|atom)(?:/|\.php|\.xml|$)|[?&]feed=")
_SPECIAL = Role("a special page", 0.05, r"[/=](?:special|spezial|sp%c3%a9cial|especial|speciale|speciaal)(?::|%3a)")
_ASIDE = Role(
    "a talk, user or file page",
    0.15,
    r"[/=](?:(?:\w{1,30}_)?talk|user|file|template|mediawiki|diskussion|discussion|benutzer|datei)(?::|%3a)",
)
_OTHER_VIEW = Role(
    "another view of a page",
    0.1,
    r"[?&;](?:(?:rev(?:ision)?(?:_?id)?|rev[12]|(?:cur|old)id|print(?:view|er)?|amp|share|highlight|uselang|skin"
    r"|redirect|(?:sort|order)_?(?:by|dir|order)?|per_?page)(?:=|&|$)"
    r"|(?:action|do|view|mode|format|layout|output|tmpl)=(?:print\w*|history|diff|raw|source|annotate|blame|amp)\b)"
    r"|./(?:print|printable|amp|embed|trackback)/?$",
)
_BY_APPLICATION: dict[str | None, tuple[Role, ...]] = {
    "wiki": (
        _SPECIAL,
        _ASIDE,
        Role("a view of a page", 0.1, r"[?&](?:action|do|idx)=|/lib/exe/|/_(?:detail|media|export)/"),
        _FEED,
    ),
    "blog": (_FEED, _LISTING),
    "news": (_FEED, _LISTING),
    "forum": (
        Role("a forum tool", 0.05, r"/(?:posting|ucp|search|newreply|newthread|report)(?:\.php|/|\?|$)|view=print"),
        Role("one post of a thread", 0.2, r"[?&]p=\d|/post-\d|/posts/\d"),
        _PROFILE,
        _SORTED,
        _FEED,
    ),
    "shop": (Role("a cart or account page", 0.02, r"/(?:cart|basket|checkout|(?:my-)?account|wishlist)\b"), _SORTED),
    "docs": (Role("a source listing or search form", 0.3, r"/_(?:sources|modules)/|/search\.html|_source\.html"),),
    "social": (Role("a list of followers or likes", 0.1, r"/(?:followers|following|likes|favourites|reblogs)\b"),),
}
_ROLES = {kind: (*_EVERYWHERE, *roles) for kind, roles in _BY_APPLICATION.items()}
_VIEW = "|".join(role.pattern for role in (_EVERYWHERE[0], _SORTED, _SPECIAL, _OTHER_VIEW))
_MAY_BE_TOOL = re.compile("=|log|sign|createaccount|resendpwd").search
FILE = Role("a file that is no page", 0.05, r"")
_FILE_ENDINGS = tuple(
    f".{ending}"
    for ending in "pdf txt zip gz xz bz2 tgz png jpg jpeg gif svg webp mp3 mp4 css epub exe iso".split()  # noqa: SIM905
)


def role_of(url: str, application: str | None) -> Role | None:
    """None for content."""
    rest = url[url.find("/", 8) :].lower()
    for role in _ROLES.get(application, _EVERYWHERE) if application or _MAY_BE_TOOL(rest) else ():
        if _compiled(role.pattern).search(rest):
            return role
    return FILE if rest.endswith(_FILE_ENDINGS) else None


def is_known_view(target: str) -> bool:
    """Whether the path and query look like a view in any application. Only its pages can prove that."""
    return _compiled(_VIEW).search(target.lower()) is not None


def is_aside(target: str) -> bool:
    """Whether it looks like content of a lesser kind in any application."""
    return ":" in target and _compiled(_ASIDE.pattern).search(target.lower()) is not None
