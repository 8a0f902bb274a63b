"""What a browser sends when a form is submitted."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, NamedTuple
from urllib.parse import urlencode

from turbohtml import Document, Element

from gossamer.web.charsets import form_codec
from gossamer.web.urls import origin_of

FORM_TYPE = "application/x-www-form-urlencoded"
_SUBMIT = "input[type=submit i], button[type=submit i], button:not([type]), input[type=image i]"

Fields = Mapping[str, Any] | Iterable[tuple[str, Any]]


class Submitted(NamedTuple):
    is_post: bool
    action: str  # as written; empty for the page itself
    query: str


def submit(form: Element, fields: Fields, page_encoding: str) -> Submitted:
    """With its hidden fields, by the button that `fields` names or else the first."""
    given = _pairs(fields)
    names, pairs, buttons = {name for name, _ in given}, _entries(form), form.select(_SUBMIT)
    named = [each for each in buttons if each.attr("name") in names]
    pressed = [*(each for each in named if (each.attr("name"), each.attr("value")) in given), *named, *buttons, form][0]
    if pressed.matches("input[type=image i]"):
        pairs += [(".".join(filter(None, (pressed.attr("name"), axis))), "0") for axis in "xy"]
    elif buttons and (name := pressed.attr("name")):
        pairs.append((name, pressed.attr("value") or ""))
    labels = (*(form.attr("accept-charset") or "").split(), page_encoding)
    query = encode_fields([pair for pair in pairs if pair[0] not in names] + given, *labels)
    method, action = (pressed.attr(f"form{name}") or form.attr(name) or "" for name in ("method", "action"))
    return Submitted(method.lower() == "post", action, query)


def _entries(form: Element) -> list[tuple[str, str]]:
    """Also of the controls that lie outside it, and name it."""
    apart, root = Element("form"), [form, *form.ancestors][-1]
    for control in root.select("[form]") if form.attr("id") and isinstance(root, Document) else ():
        if control.attr("form") == form.attr("id") and form not in control.ancestors:
            apart.append(deepcopy(control))
    return [(name, re.sub(r"\r\n?|\n", "\r\n", value)) for name, value in form.form_data() + apart.form_data()]


def post_headers(page: str, target: str, content_type: str = FORM_TYPE) -> dict[str, str]:
    """Defences against forged requests ask where a POST comes from. Another origin is not told the path."""
    origin = origin_of(page)
    referer = page.partition("#")[0] if origin == origin_of(target) else f"{origin}/"
    return {"Content-Type": content_type, "Origin": origin, "Referer": referer}


def encode_fields(fields: Fields, *encodings: str) -> str:
    """In the first encoding that is known. A list gives a name several values, and None gives it none."""
    pairs = [(name, value) for name, value in _pairs(fields) if value is not None]
    for name, value in pairs:
        if any(isinstance(each, Mapping) for each in (value if isinstance(value, list | tuple) else [value])):
            raise TypeError(f"the form's field {name} cannot hold a dict; use json=, or names such as {name}[key]")
    codec = next(filter(None, map(form_codec, encodings)), "utf-8")
    return urlencode(pairs, doseq=True, encoding=codec, errors="xmlcharrefreplace")


def _pairs(fields: Fields) -> list[tuple[str, Any]]:
    return list(fields.items() if isinstance(fields, Mapping) else fields)
