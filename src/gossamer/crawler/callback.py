"""The `on_page` callback: what it is given, and what its answer means."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from gossamer.page.page import Page
from gossamer.web.routes import page_url
from gossamer.web.urls import InvalidUrl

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
                chosen.append(page_url(link, page.url))
    except Exception as error:
        raise CallbackError from error
    return chosen
