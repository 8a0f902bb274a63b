"""Gives the values of a page's fields their types, and keeps what is to be said of that."""

from functools import cached_property
from typing import Any

from gossamer.page.extraction.days import read_date
from gossamer.page.extraction.fields import Field, WithCents
from gossamer.page.extraction.locales import Locale, UnreadableValue, locale_named
from gossamer.page.extraction.numbers import read_number
from gossamer.page.page import Page

_READERS = {"number": read_number, "date": read_date}
_LONGEST = 1000  # characters of a value with a type
_NO_VALUE = ("", "-", "–", "—")
_SHOWN = 60

Remark = tuple[str, bool, str, str]  # a field, whether it was left null, what is said, and the text


class Converter:
    def __init__(self, page: Page, locale: str | None) -> None:
        self._page, self._given = page, locale_named(locale) if locale else None
        self.remarks: list[Remark] = []

    def convert(self, field: Field, value: Any) -> Any:
        if isinstance(value, list) and field.type:
            return [self.convert(field, each) for each in value]
        if not field.type or value is None or (field.type == "number" and type(value) in (int, float)):
            return value
        if (text := str(value).strip()) in _NO_VALUE:
            return None
        try:
            if len(text) > _LONGEST or isinstance(value, dict):
                raise UnreadableValue("it is too long, or an object")
            typed = _READERS[field.type](text, self._locale_for(field, value, text))
        except UnreadableValue as error:
            return self.refuse(field, str(error), text)
        if isinstance(value, WithCents):
            typed = typed._replace(assumption="with two digits in an element of their own as decimals")
        if typed.assumption:
            self.remarks.append((field.name, False, typed.assumption, text[:_SHOWN]))
        return typed.value

    def refuse(self, field: Field, reason: str, text: str) -> None:
        self.remarks.append((field.name, True, reason, text[:_SHOWN]))

    def _locale_for(self, field: Field, value: object, text: str) -> Locale:
        """What is written for programs has a decimal point in any language."""
        if text.lstrip("-").replace(".", "", 1).isdecimal():
            if field.is_for_programs(value):
                return Locale(".")
            if field.syntax == "json" and not self._given:
                return Locale(".", assumption="with a decimal point, as is usual in JSON; --locale says otherwise")
        return self._given or self._declared

    @cached_property
    def _declared(self) -> Locale:
        root = self._page.document.select_one("html[lang]")
        tag = (root.attr("lang") if root is not None else None) or self._page.headers.get("content-language", "")
        locale = locale_named(tag[:40])
        if locale is None:
            return Locale()
        return locale._replace(assumption=f"as in {tag[:40]}, the page's language; --locale names another")
