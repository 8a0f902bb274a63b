"""The requests that a scraper's handler makes from a page."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec import Struct
from turbohtml import Document, Element

from gossamer.web.forms import FORM_TYPE, Fields, Submitted, encode_fields, submit
from gossamer.web.routes import page_url
from gossamer.web.urls import InvalidUrl, OtherScheme

Handler = Callable[[Any], Any]  # is given a page
Link = str | Element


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

    def leading_to(self, link: Link, base: str, encoding: str) -> "Request":
        href = link.attr("href") or link.attr("src") if isinstance(link, Element) else link
        if not isinstance(href, str):
            raise TypeError(f"a request needs a URL, or an element with an href, not {link!r:.80}")
        try:
            self.url = page_url(href, base, encoding)
        except InvalidUrl as error:
            self.url, self.fault = href, type(error)
        return self

    def posting(self, form: Fields | None, json: Any, encoding: str) -> "Request":
        if json is None:
            return self._with_body(encode_fields(form or (), encoding).encode(), FORM_TYPE)
        if form is not None:
            raise TypeError("a POST takes form or json, not both")
        return self._with_body(msgspec.json.encode(json), "application/json")

    def sending(self, form: Submitted) -> "Request":
        if form.is_post:
            return self._with_body(form.query.encode(), FORM_TYPE)
        return self.leading_to(f"?{form.query}", self.url, "utf-8") if not self.fault else self

    def _with_body(self, body: bytes, content_type: str) -> "Request":
        self.method, self.body = "POST", body
        if "content-type" not in map(str.lower, self.headers):
            self.headers["Content-Type"] = content_type
        return self


def submitted(document: Document, chosen: Link, fields: Fields) -> Submitted:
    """The form that a selector or an element names, or lies in."""
    element = document.select_one(chosen) if isinstance(chosen, str) else chosen
    if element is None or (form := element.closest("form")) is None:
        raise ValueError(f"the page has no form at {chosen!r:.80}")
    fields = list(fields.items() if isinstance(fields, Mapping) else fields)
    if any(each.attr("name") in dict(fields) for each in form.select("input[type=password i]")):
        raise ValueError("a request is stored, and its password would be too; log in with the option `login`")
    return submit(form, fields, document.encoding or "utf-8")
