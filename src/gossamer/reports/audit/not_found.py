"""Whether a page that answered 200 is really a site's way of saying "not found"."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

SHORT = 120  # words; a longer page with such a heading is more likely about the error than an instance of it

_WORD = re.compile(r"\w+")
_TITLE_PARTS = re.compile(r"\s[-–—|·»:]+\s|[:|]")
_SAYS_SO = re.compile(
    r"(?:(?:oops|sorry|error|http|404) )*(?:"
    r"404(?: error)?|(?:(?:the |this |that )?(?:page|file|article|product|document|content) )?"
    r"(?:(?:was |is )?not found|(?:could not|cannot|can t|couldn t) be found)|"
    r"(?:the |this |that )?page (?:does not|doesn t) exist|nothing found|"
    r"(?:seite )?nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina non trovata|"
    r"pagina niet gevonden|страница не найдена|nie znaleziono strony|ページが見つかりません|页面不存在|页面未找到"
    r")(?: 404)?"
)


class Wording(NamedTuple):
    """A page's words, without those that it may have copied from its own URL or made up for this request."""

    title: tuple[str, ...]
    words: Counter[str]
    echoes: frozenset[str]


def wording(url: str, title: str, text: str) -> Wording:
    echoes = frozenset(_WORD.findall(unquote(url).lower()))
    return Wording(tuple(_stable_words(title)), Counter(_stable_words(text)), echoes)


def _stable_words(text: str) -> list[str]:
    from gossamer.page.words import rough_words  # slow to import, and `check` seldom needs it

    words = _WORD.findall(b" ".join(rough_words(text.lower())).decode())
    return [word for word in words if word.isalpha() or word == "404"]


def are_titled_alike(one: Wording, other: Wording) -> bool:
    echoes = one.echoes | other.echoes
    return [word for word in one.title if word not in echoes] == [word for word in other.title if word not in echoes]


def resembles(page: Wording, not_found: Wording, *, title_is_telling: bool) -> bool:
    """Compare a page with what the host answered for a made-up URL.

    The template cancels out, however large it is: the page must have all the not-found page's words and few more.
    If that page has a title of its own, the same title allows more change, such as a list of suggestions.
    """
    echoes = page.echoes | not_found.echoes
    lacking, added = (
        sum(count for word, count in difference.items() if word not in echoes)
        for difference in (not_found.words - page.words, page.words - not_found.words)
    )
    size = not_found.words.total()
    if not size or not are_titled_alike(page, not_found):
        return False
    if title_is_telling and not echoes.issuperset(page.title):
        return lacking <= size / 2 and added <= size / 2 + 3
    return lacking == 0 and added <= 3


def says_not_found(heading: str) -> bool:
    """Whether a title or heading, or a part of one beside the site's name, is only an error message."""
    parts = _TITLE_PARTS.split(heading[:200].lower())
    return any(_SAYS_SO.fullmatch(" ".join(_WORD.findall(part))) for part in parts if part.strip() != "404") or (
        heading.strip() == "404"
    )
