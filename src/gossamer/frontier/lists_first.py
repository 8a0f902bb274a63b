"""An order for finding many URLs in few visits: the pages that list other pages go first."""

import re

from gossamer.frontier.ranking import BreadthFirst
from gossamer.web.urls import target_of

_END = r"(?:/(?:index\.\w+)?|\.\w+)?(?:\?|$)"
_SHELVES = "archives?|archiv|archivo|category|categories|kategorie|categoria|categorie|rubrik|rubrique|sections?"
_LABELS = "tags?|topics?|authors?|autor|auteur|labels?|schlagwort|thema|themen"
_HUBS = "blog|news|posts|articles|stories|sitemap|contents|toc|all"

_NUMBERED = re.compile(rf"/(?:page|seite|pagina)[/_-]?[0-9]+{_END}|[?&](?:paged?|pg|offset|start|updated-max)=[0-9]")
# Such a word is followed by a name or two; /archives/123 and /tag/a-long-headline-like-this are articles.
_NAME = r"(?:/(?![0-9]+(?:[/.?]|$))(?:[^/?.-]+-){0,2}[^/?.-]+)"
_SHELF = re.compile(
    rf"/(?:{_SHELVES}){_NAME}{{0,2}}{_END}|/(?:{_HUBS}){_END}|/(?:19|20)[0-9]{{2}}(?:[/-][01]?[0-9])?{_END}|[?&](?:cat|m)="
)
_LABEL = re.compile(rf"/(?:{_LABELS})(?:{_NAME}|/[0-9]+)?(?:{_END}|/page/)|[?&](?:tag|author)=")
_FILE = re.compile(r"\.(?:pdf|zip|gz|png|jpe?g|gif|svg|webp|mp[34]|xml|rss|json|txt|docx?|epub)(?:\?|$)|/feed/?$")

_ORDINARY = 0.2


def listing_promise(url: str) -> float:
    """How many unknown URLs a page is likely to name, from 0 to 0.8."""
    target = target_of(url).lower()
    if _FILE.search(target):
        return 0.0
    if _LABEL.search(target):  # tags and authors mostly repeat what other lists have
        return 0.4
    if _NUMBERED.search(target):
        return 0.8
    return 0.6 if _SHELF.search(target) else _ORDINARY


def is_navigation(url: str) -> bool:
    return listing_promise(url) > _ORDINARY


class NavigationFirst(BreadthFirst):
    """Breadth-first within each kind of page."""

    def priority(self, url: str, depth: int, evidence: bytes | None, /) -> float:
        return listing_promise(url) + 0.1 / (1 + depth)
