"""The requests that a scraper's handler makes from a page."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec import Struct
from turbohtml import Document, Element

from gossamer.web.forms import FORM_TYPE, Fields, Submitted, encode_fields, post_headers, submit
from gossamer.web.routes import page_url
from gossamer.web.urls import InvalidUrl, OtherScheme

Handler = Callable[[Any], Any]  # is given a page
Link = str | Element

# Other libraries' keywords, which as mere data would leave the request quietly wrong.
_MEANT = {
    "callback": "give the handler as the second argument",
    "errback": "failed requests are gaps, and in `gossamer pages --all`",
    "cb_kwargs": "give each value as a keyword, and read it in page.data",
    "dont_filter": "use again=True",
    "cookies": "use the option `cookies`, or a Cookie among the headers",
    "params": "put them in the URL, as with urllib.parse.urlencode",
    **dict.fromkeys(("method", "form", "formdata", "json"), "a POST is page.post(url, form=...) or json=..."),
}


class Request(Struct):
    url: str
    handler: Handler | None  # None for the one that yields it
    data: dict[str, Any]
    headers: dict[str, str]
    again: bool  # other data makes it another request
    method: str = "GET"
    body: bytes = b""
    fault: type[InvalidUrl] | None = None  # its URL is then as it was written

    def __post_init__(self) -> None:
        for name in self.data.keys() & _MEANT.keys():
            raise TypeError(f"a request takes no {name}=; {_MEANT[name]}. If it is data, give it another name")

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

    def posting(self, form: Fields | str | bytes | None, json: Any, page: str, encoding: str) -> "Request":
        if json is not None:
            if form is not None:
                raise TypeError("a POST takes form or json, not both")
            return self._with_body(msgspec.json.encode(json), "application/json", page)
        for name in self.data.keys() & {"data", "body"} if form is None else ():
            raise TypeError(f"a POST does not send {name}=; give form=, as fields or as the body's text, or json=")
        body = form if isinstance(form, str | bytes) else encode_fields(form or (), encoding)
        return self._with_body(body.encode() if isinstance(body, str) else body, FORM_TYPE, page)

    def sending(self, form: Submitted, page: str) -> "Request":
        if form.is_post:
            return self._with_body(form.query.encode(), FORM_TYPE, page)
        return self.leading_to(f"?{form.query}", self.url, "utf-8") if not self.fault else self

    def _with_body(self, body: bytes, content_type: str, page: str) -> "Request":
        self.method, self.body = "POST", body
        given = set(map(str.lower, self.headers))
        usual = {} if self.fault else post_headers(page, self.url, content_type)
        self.headers |= {name: value for name, value in usual.items() if name.lower() not in given}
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
