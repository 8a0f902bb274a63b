"""The requests that a scraper's handler makes from a page."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import msgspec
from msgspec import Struct
from turbohtml import Element

from gossamer.web.charsets import query_codec
from gossamer.web.routes import page_url
from gossamer.web.urls import InvalidUrl, OtherScheme

if TYPE_CHECKING:
    from gossamer.page.page import Page

Handler = Callable[["Page"], Any]
Link = str | Element
Form = Mapping[str, Any] | Iterable[tuple[str, Any]]


class Request(Struct):
    url: str
    handler: Handler | None  # None for the one that yields it
    data: dict[str, Any]
    headers: dict[str, str]
    again: bool  # other data makes it another request
    method: str = "GET"
    body: bytes = b""
    fault: type[InvalidUrl] | None = None  # its URL is then as it was written

    def __repr__(self) -> str:
        return f"<{self.method} {self.url}>"

    @property
    def is_for_the_web(self) -> bool:
        return self.fault is not OtherScheme


def request_from(page: "Page", link: Link, request: Request) -> Request:
    """Give it the address that the link leads to."""
    href = link.attr("href") or link.attr("src") if isinstance(link, Element) else link
    if not isinstance(href, str):
        raise TypeError(f"a request needs a URL, or an element with an href, not {link!r:.80}")
    try:
        request.url = page_url(href, *page._base)
    except InvalidUrl as error:
        request.url, request.fault = href, type(error)
    return request


def with_body(page: "Page", request: Request, form: Form | None, json: Any) -> Request:
    if form is not None and json is not None:
        raise TypeError("a POST takes form or json, not both")
    request.method = "POST"
    if json is not None:
        request.body, kind = msgspec.json.encode(json), "application/json"
    else:
        request.body, kind = _encoded(page, form or ()).encode(), "application/x-www-form-urlencoded"
    if "content-type" not in map(str.lower, request.headers):
        request.headers["Content-Type"] = kind
    return request


def submission(page: "Page", chosen: Link, fields: Form, handler: Handler | None, more: dict[str, Any]) -> Request:
    element = page.document.select_one(chosen) if isinstance(chosen, str) else chosen
    if (form := None if element is None else element.closest("form")) is None:
        raise ValueError(f"the page has no form at {chosen!r:.80}")
    action, pairs = form.attr("action") or page.url, _filled_in(form, fields)
    if (form.attr("method") or "").lower() == "post":
        return page.post(action, handler, form=pairs, **more)
    return page.follow(
        f"{action.partition('#')[0].partition('?')[0] or page.url.partition('?')[0]}?{_encoded(page, pairs)}",
        handler,
        **more,
    )


def _encoded(page: "Page", form: Form) -> str:
    """In the page's encoding, as a browser sends it. A list gives a name several values, and None gives it none."""
    pairs = [(name, value) for name, value in _pairs(form) if value is not None]
    return urlencode(pairs, doseq=True, encoding=query_codec(page._base[1]), errors="xmlcharrefreplace")


def _filled_in(form: Element, fields: Form) -> list[tuple[str, Any]]:
    """What a browser would send on Enter, with some fields changed."""
    own = list(form.form_data())
    buttons = form.select("input[type=submit i], button:not([type=button i], [type=reset i])")
    given = _pairs(fields)
    names = {name for name, _ in given}
    if buttons and (name := buttons[0].attr("name")) and names.isdisjoint(each.attr("name") for each in buttons):
        own.append((name, buttons[0].attr("value") or ""))
    return [pair for pair in own if pair[0] not in names] + given


def _pairs(form: Form) -> list[tuple[str, Any]]:
    return list(form.items() if isinstance(form, Mapping) else form)
