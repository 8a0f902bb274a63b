"""A post's text, links and time, from the forms in which services give them."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

import turbohtml

from gossamer.web.urls import InvalidUrl, normalise

_BREAKS = "p, br, div, li, pre, blockquote, tr, h1, h2, h3, h4, h5, h6"


def text_and_links(html: str | None) -> tuple[str, list[str]]:
    """The words of a piece of HTML, and its links other than mentions and hashtags."""
    document = turbohtml.parse(html or "")
    for element in document.select("script, style"):
        element.decompose()
    for element in document.select(_BREAKS):
        element.insert_before(turbohtml.Text(" "))
        element.insert_after(turbohtml.Text(" "))
    anchors = document.select("a[href]:not(.mention, .hashtag, [rel~=tag])")
    return " ".join(document.text.split()), [str(anchor.attrs["href"]) for anchor in anchors]


def web_links(candidates: Iterable[object], base: str | None = None) -> list[str]:
    """The distinct http(s) URLs among the candidates, normalised."""
    links: dict[str, None] = {}
    for candidate in candidates:
        if candidate and isinstance(candidate, str):
            with suppress(InvalidUrl):
                links[normalise(candidate, base)] = None
    return list(links)


def epoch_of(text: object) -> float | None:
    """An ISO 8601 time in seconds since the epoch."""
    try:
        moment = datetime.fromisoformat(str(text))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        return None
