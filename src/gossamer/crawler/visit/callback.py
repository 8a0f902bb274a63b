"""The `on_page` callback: what it is given, and what its answer means."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gossamer.web.charsets import decode_text
from gossamer.web.urls import InvalidUrl, normalise


@dataclass(frozen=True)
class Page:
    """A page that has just been fetched."""

    url: str
    requested_url: str  # the URL that was linked, before any redirects
    status: int
    depth: int
    title: str | None
    links: list[str] = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    document: Any = field(repr=False)  # the parsed turbohtml document, for CSS and XPath queries
    followed: list[str] = field(repr=False)  # `links` without the honeypots

    def links_in(self, selector: str) -> list[str]:
        """The URLs of the links that a CSS selector matches, or that lie inside what it matches."""
        from gossamer.web.html import links_in

        return links_in(self.document, self.url, selector)

    @cached_property
    def html(self) -> str:
        """The body, decoded as a browser would."""
        return decode_text(self.body, self.document.encoding)


OnPage = Callable[[Page], Iterable[str] | None]


@dataclass(frozen=True)
class RequestFilter:
    """A callback that is also asked before each request, redirect hops included. A reason skips the URL."""

    on_page: OnPage
    refuses: Callable[[str], str | None]

    def __call__(self, page: Page) -> Iterable[str] | None:
        return self.on_page(page)


class CallbackError(Exception):
    """Carries the callback's own exception out of the crawl."""


def chosen_links(on_page: OnPage, page: Page) -> list[str] | None:
    """The URLs that the callback wants followed; None for all."""
    try:
        answer = on_page(page)
        if answer is None:
            return None
        chosen = []
        for link in [answer] if isinstance(answer, str) else answer:
            with suppress(InvalidUrl):
                chosen.append(normalise(link, page.url))
    except Exception as error:
        raise CallbackError from error
    return chosen
