"""Named fields from a page, by CSS selector, XPath or a path into its JSON-LD."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import urljoin

from turbohtml import Document, Element, Node, Text, parse

from gossamer.errors import UsageError
from gossamer.page.blocks import plain_text, tidy
from gossamer.page.json_ld import json_ld_things, listed, nested_things, types_of
from gossamer.page.layout.walk import lay_out

_PSEUDO = re.compile(r"::(?:(text|html)|(attr|url)\(\s*([^\s()]+)\s*\))\s*$")
_DEFINITION = re.compile(r"([\w .-]*(?:\[\])?)=(.*)", re.DOTALL)
_ADVICE = {
    "css": "Write it like h1, .price::text or a.next::attr(href).",
    "xpath": "Write XPath 1.0, like //h1 or //a/@href.",
    "json-ld": "Write it like Product.offers.price, or * for everything.",
}


class Field(NamedTuple):
    name: str
    syntax: str  # css, xpath or json-ld
    expression: str
    many: bool = False


def split_definition(text: str) -> tuple[str, str]:
    """NAME=EXPRESSION. Without a name, as in a[rel=next], the expression is its own name."""
    match = _DEFINITION.fullmatch(text)
    return (match[1], match[2]) if match else (text, text)


def make_field(name: str, syntax: str, expression: str, many: bool = False) -> Field:
    """Check a field before any page is read. A name that ends in [] takes every match, not only the first."""
    field = Field(name.strip().removesuffix("[]"), syntax, expression.strip(), many or name.strip().endswith("[]"))
    if field.name in ("", "url"):
        raise UsageError(f"A field cannot be named {field.name!r}. Choose another name, as in link={expression}")
    try:
        if not field.expression or (syntax == "json-ld" and "" in field.expression.split(".")):
            raise ValueError("a part is missing")
        list(_values(field, parse("<p>"), "http://example.org/"))
    except (ValueError, TypeError, NotImplementedError, RecursionError) as error:
        raise UsageError(f"The field {field.name} is not valid: {error}. {_ADVICE[syntax]}") from None
    return field


def read_fields(fields: Sequence[Field], document: Document, url: str) -> dict[str, Any]:
    row = {}
    for field in fields:
        values = _values(field, document, url)
        row[field.name] = list(values) if field.many else next(values, None)
    return row


def _values(field: Field, document: Document, url: str) -> Iterator[Any]:
    if field.syntax == "css":
        found = _by_css(field.expression, document, url)
    elif field.syntax == "xpath":
        found = _by_xpath(field.expression, document)
    else:
        found = _by_json_ld(field.expression, document)
    return (value for value in found if value is not None)


def _by_css(expression: str, document: Document, url: str) -> Iterator[Any]:
    pseudo = _PSEUDO.search(expression)
    selector = expression[: pseudo.start()] if pseudo else expression
    part = (pseudo[1] or pseudo[2]) if pseudo else None
    if "::" in re.sub(r"\[[^\]]*\]", "", selector):
        raise ValueError("only ::text, ::html, ::attr(NAME) or ::url(NAME) may follow, once, at the end")
    inside = not selector or selector.endswith(" ")  # as in Scrapy, "p ::text" is all the text at any depth
    if inside:
        selector = (selector or "body") if part == "text" else f"{selector}*"
    for element in document.select(selector):
        if pseudo is None:
            yield _text(element)
        elif part == "text":
            nodes = element.descendants if inside else element
            yield from filter(None, (tidy(node.data) for node in nodes if isinstance(node, Text)))
        elif part == "html":
            yield element.html
        elif (value := element.attr(pseudo[3])) is not None:
            yield value if part == "attr" else _absolute(value, document.base_url(url))


def _absolute(reference: str, base: str) -> str:
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return reference


def _by_xpath(expression: str, document: Document) -> Iterator[Any]:
    result = document.xpath(expression)
    if isinstance(result, float):
        yield int(result) if result.is_integer() and abs(result) < 2**53 else result if math.isfinite(result) else None
    elif isinstance(result, bool):
        yield result
    else:
        for item in result if isinstance(result, list) else [result]:
            yield (
                _text(item)
                if isinstance(item, Element)
                else tidy(item.text if isinstance(item, Node) else item) or None
            )


def _text(element: Element) -> str:
    """As a browser shows it. A script or hidden element that was asked for by name gives its text too."""
    if element.tag == "meta":
        return element.attr("content") or ""
    return plain_text(lay_out(element).blocks) or tidy(element.text)


def _by_json_ld(path: str, document: Document) -> Iterator[Any]:
    things = json_ld_things(document)
    first, *rest = steps = path.split(".")
    if first == "*" or first[0].isupper():
        values, steps = (
            things if first == "*" else [thing for thing in nested_things(things) if first in types_of(thing)],
            rest,
        )
    else:
        values = things
    for step in steps:
        found = [value.get(step) for value in values if isinstance(value, dict)]
        values = [item for value in found for item in listed(value)]
    return iter(values)
