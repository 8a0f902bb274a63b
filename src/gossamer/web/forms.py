"""What a browser sends when a form is submitted."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from turbohtml import Element

from gossamer.web.charsets import form_codec

FORM_TYPE = "application/x-www-form-urlencoded"
_SUBMIT = "input[type=submit i], button[type=submit i], button:not([type])"

Fields = Mapping[str, Any] | Iterable[tuple[str, Any]]


class Submitted(NamedTuple):
    is_post: bool
    action: str  # as written; empty for the page itself
    query: str


def submit(form: Element, fields: Fields, page_encoding: str) -> Submitted:
    """With its hidden fields, by the button that `fields` names or else the first."""
    given = _pairs(fields)
    names, pairs, buttons = {name for name, _ in given}, form.form_data(), form.select(_SUBMIT)
    named = [each for each in buttons if each.attr("name") in names]
    pressed = [*(each for each in named if (each.attr("name"), each.attr("value")) in given), *named, *buttons, form][0]
    if buttons and (name := pressed.attr("name")):
        pairs.append((name, pressed.attr("value") or ""))
    labels = (*(form.attr("accept-charset") or "").split(), page_encoding)
    query = encode_fields([pair for pair in pairs if pair[0] not in names] + given, *labels)
    method, action = (pressed.attr(f"form{name}") or form.attr(name) or "" for name in ("method", "action"))
    return Submitted(method.lower() == "post", action, query)


def encode_fields(fields: Fields, *encodings: str) -> str:
    """In the first encoding that is known. A list gives a name several values, and None gives it none."""
    pairs = [(name, value) for name, value in _pairs(fields) if value is not None]
    codec = next(filter(None, map(form_codec, encodings)), "utf-8")
    return urlencode(pairs, doseq=True, encoding=codec, errors="xmlcharrefreplace")


def _pairs(fields: Fields) -> list[tuple[str, Any]]:
    return list(fields.items() if isinstance(fields, Mapping) else fields)
