"""Named fields from a page, by CSS selector, XPath, JMESPath or a path into its JSON-LD."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import urljoin

from turbohtml import Document, Element, Node, Text

from gossamer.errors import UsageError
from gossamer.page.blocks import plain_text, tidy
from gossamer.page.extraction.locales import UnreadableValue
from gossamer.page.json_ld import json_ld_things, listed, nested_things, types_of
from gossamer.page.layout.walk import lay_out
from gossamer.page.page import Page

_PSEUDO = re.compile(r"::(?:(text|html)|(attr|url)\(\s*([^\s()]+)\s*\))\s*$")
_DEFINITION = re.compile(r"([\w .-]*(?:\[\])?(?::number|:date)?(?:\[\])?)=(.*)", re.DOTALL)
_NAME = re.compile(r"^(.*?)(\[\])?(?::(number|date))?(\[\])?$", re.DOTALL)
_SAID_FOR_PROGRAMS = {"date": ("datetime", "content"), "number": ("content",)}
_MOST_PARTS = 100  # of a number's text
_ADVICE = {
    "css": "Write it like h1, .price::text or a.next::attr(href).",
    "xpath": "Write XPath 1.0, like //h1 or //a/@href.",
    "each": "Write a CSS selector like article.post, or an XPath like //article.",
    "column": "Name the column by its header, as in price=Price.",
    "json": "Write JMESPath, like title.rendered or items[].name.",
    "json-ld": "Write it like Product.offers.price, or * for everything.",
}


class Field(NamedTuple):
    name: str
    syntax: str  # css, xpath, json-ld, json or column
    expression: str
    many: bool = False
    type: str = ""  # number or date

    def is_for_programs(self, value: object) -> bool:
        is_attribute = re.search(r"(?:::attr\(\s*|@)(?:content|value)\b", self.expression) is not None
        return self.syntax == "json-ld" or is_attribute or isinstance(value, _ForPrograms)


class _ForPrograms(str):
    """What an element says of itself in an attribute."""


class WithCents(str):
    """A text that has been given the decimal mark which its markup only implied."""


def split_definition(text: str) -> tuple[str, str]:
    """NAME=EXPRESSION. Without a name, as in a[rel=next], the expression is its own name."""
    if match := _DEFINITION.fullmatch(text):
        return match[1], match[2]
    if mistyped := re.match(r"(\w+):(int|integer|float|decimal|num|str|string|text|bool|datetime|time)=", text):
        raise UsageError(f"The field {mistyped[1]} cannot be of the type {mistyped[2]}. The types are number and date.")
    return text, _NAME.sub(r"\1", text) if text.endswith((":number", ":date")) else text


def make_field(name: str, syntax: str, expression: str, many: bool = False) -> Field:
    """Check a field before any page is read. A name may end in [], for every match, and in :number or :date."""
    parts = _NAME.fullmatch(name.strip())
    assert parts
    field = Field(parts[1], syntax, expression.strip(), many or bool(parts[2] or parts[4]), parts[3] or "")
    if field.name in ("", "url"):
        raise UsageError(f"A field cannot be named {field.name!r}. Choose another name, as in link={expression}")
    check_expression(f"The field {field.name}", syntax, field.expression)
    return field


def check_expression(what: str, syntax: str, expression: str) -> None:
    page = Page("http://example.org/", b"<p>")
    try:
        if not expression.strip() or (syntax == "json-ld" and "" in expression.split(".")):
            raise ValueError("a part is missing")
        if syntax == "each":
            elements(expression, page.document)
        elif syntax == "json":
            with suppress(UnreadableValue):
                search_json(expression, {})
        elif syntax != "column":
            list(values_of(Field("", syntax, expression), page.document.select_one("p"), page))
    except (ValueError, TypeError, NotImplementedError, RecursionError) as error:
        cause = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":.")
        raise UsageError(f"{what} is not valid: {cause}. {_ADVICE[syntax]}") from None


def elements(expression: str, document: Document) -> list[Element]:
    """By CSS, or by an XPath, which begins as no selector does."""
    if not expression.lstrip().startswith(("/", "(", "./")):
        return list(document.select(expression))
    found = document.xpath(expression)
    return [each for each in found if isinstance(each, Element)] if isinstance(found, list) else []


def search_json(expression: str, data: Any) -> Any:
    import jmespath

    try:
        return jmespath.search(expression, data)
    except jmespath.exceptions.JMESPathTypeError as error:
        raise UnreadableValue(
            f"{error.function_name}() does not take a value of the type {error.actual_type}"
        ) from None


def values_of(field: Field, scope: Any, page: Page) -> Iterator[Any]:
    """`scope` is the document or an element of it, or for JSON any value."""
    found: Iterable[Any]
    if field.syntax == "css":
        found = _by_css(field, scope, page)
    elif field.syntax == "xpath":
        found = _by_xpath(field, scope)
    elif field.syntax == "json":
        value = search_json(field.expression, scope)
        found = listed(value) if field.many else [value]
    else:
        found = _by_json_ld(field.expression, page.document)
    return (value for value in found if value is not None)


def _by_css(field: Field, scope: Document | Element, page: Page) -> Iterator[Any]:
    expression = field.expression
    pseudo = _PSEUDO.search(expression)
    selector = expression[: pseudo.start()] if pseudo else expression
    part = (pseudo[1] or pseudo[2]) if pseudo else None
    if "::" in re.sub(r"\[[^\]]*\]", "", selector):
        raise ValueError("only ::text, ::html, ::attr(NAME) or ::url(NAME) may follow, once, at the end")
    inside = not selector or selector.endswith(" ")  # as in Scrapy, "p ::text" is all the text at any depth
    if not selector and isinstance(scope, Element):
        selector = "*" if part in ("attr", "url") and scope.attr(pseudo[3] if pseudo else "") is None else ":scope"
    elif inside:
        selector = (selector or "body") if part == "text" else f"{selector}*"
    for element in _select(selector.strip(), scope):
        if pseudo is None:
            yield _text(element, field.type)
        elif part == "text":
            nodes = element.descendants if inside else element
            yield from filter(None, (tidy(node.data) for node in nodes if isinstance(node, Text)))
        elif part == "html":
            yield element.html
        elif (value := element.attr(pseudo[3])) is not None:
            yield value if part == "attr" else _absolute(value, page.document.base_url(page.url))


def _select(selector: str, scope: Document | Element) -> Sequence[Element]:
    """Inside an element; as in Scrapy, that element itself may be the match."""
    if not isinstance(scope, Element):
        return scope.select(selector)
    if selector == ":scope":
        return [scope]
    selector = f":scope {selector}" if selector.startswith(">") else selector
    return scope.select(selector) or [scope] * scope.matches(selector)


def _absolute(reference: str, base: str) -> str:
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return reference


def _by_xpath(field: Field, scope: Document | Element) -> Iterator[Any]:
    result = scope.xpath(field.expression)
    if isinstance(result, float):
        yield int(result) if result.is_integer() and abs(result) < 2**53 else result if math.isfinite(result) else None
    elif isinstance(result, bool):
        yield result
    else:
        for item in result if isinstance(result, list) else [result]:
            yield (
                _text(item, field.type)
                if isinstance(item, Element)
                else tidy(item.text if isinstance(item, Node) else item) or None
            )


def _text(element: Element, type_: str) -> str:
    """As a browser shows it. A script or hidden element that was asked for by name gives its text too."""
    if said := next(filter(None, map(element.attr, _SAID_FOR_PROGRAMS.get(type_, ()))), None):
        return _ForPrograms(said)
    if element.tag == "meta":
        return element.attr("content") or ""
    text = plain_text(lay_out(element).blocks) or tidy(element.text)
    return _with_cents(element, text) if type_ == "number" else text


def _with_cents(element: Element, text: str) -> str:
    """A shop's style sheet sets the cents apart in $19<span>99</span>, where the text has only 1999."""
    parts = [node.data for node in element.descendants if isinstance(node, Text)]
    for before, after in pairwise(parts[:_MOST_PARTS]):
        whole, cents = re.search(r"\d[\d.,]*(?<=\d)\Z", before[-40:]), re.match(r"\d\d(?![.,]?\d)", after)
        if whole and cents:
            joined, mark = rf"(?<![\d.,]){re.escape(whole[0] + cents[0])}(?![.,]?\d)", "," if "." in whole[0] else "."
            if (apart := re.sub(joined, whole[0] + mark + cents[0], text)) != text:
                return WithCents(apart)
    return text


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
