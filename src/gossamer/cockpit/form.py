"""The campaign form: from what was typed to a spec's JSON and back. It keeps text as typed, and checks nothing."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from gossamer.cockpit.wording import sentence
from gossamer.spec import CrawlSpec
from gossamer.spec.fields import Field, leaves
from gossamer.spec.options import FIELDS
from gossamer.spec.problems import Problem
from gossamer.spec.sections import IN_FORM, START, Section

Cells = dict[str, str]
_CELL = re.compile(r"(.+)\[(\d{1,9})\]\.(.+)")
_PLACE = re.compile(r"([^\[]*)(?:\[(\d+)\]\.?(.*))?")
LABELS = {about.path: about.option.label for about in FIELDS.values()}


def _section(about: Field) -> Section:
    return START if about.option.prominent else about.option.section


def _position(about: Field) -> tuple[int, ...]:
    if about.option.after:
        return (*_position(FIELDS[about.option.after]), 0)
    return IN_FORM.index(_section(about)), about.option.order, list(FIELDS).index(about.name)


@dataclass
class Control:
    about: Field
    text: str = ""
    rows: list[Cells] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    bad_cells: set[tuple[int, str]] = field(default_factory=set)

    @property
    def kind(self) -> str:
        if self.about.many:
            return "rows" if self.about.holds_parts else "lines"
        return "choice" if self.about.choices else {bool: "switch", date: "date"}.get(self.about.type, "text")

    @property
    def columns(self) -> dict[str, Field]:
        return {each.path: each for each in sorted(leaves(self.about.type), key=lambda each: each.option.order)}

    @property
    def default(self) -> str:
        return _as_text(self.about.default)

    @property
    def choices(self) -> dict[str, str]:
        return {value: self.about.option.choices.get(value, value) for value in (self.default, *self.about.choices)}

    @property
    def is_on(self) -> bool:
        return (self.text or self.default) == "true"

    @property
    def is_set(self) -> bool:
        return bool(self.rows) or self.text not in ("", self.default)

    @property
    def is_shown(self) -> bool:
        return not self.about.option.kept_only or self.is_set or bool(self.errors)

    @property
    def shown_columns(self) -> list[Field]:
        columns = self.columns.values()
        return [each for each in columns if not each.option.kept_only or any(row.get(each.path) for row in self.rows)]

    @property
    def value(self) -> Any:
        if self.kind == "rows":
            lists = {path for path, column in self.columns.items() if column.many}
            return [_nested(row | {path: _items(row[path]) for path in lists & row.keys()}) for row in self.rows]
        return [text for _, text in self._lines()] if self.kind == "lines" else self.text

    def _lines(self) -> list[tuple[int, str]]:
        return [(number, line) for number, line in enumerate(re.split(r"\r?\n", self.text), 1) if line.strip()]

    def blame(self, index: str | None, column: str | None, message: str) -> None:
        if index is not None and self.kind == "rows":
            self.bad_cells |= {(int(index), name) for name in self.columns if name.startswith(column or "")}
            label = f", {self.columns[column].option.label.lower()}" if column in self.columns else ""
            message = f"Row {int(index) + 1}{label}: {message}"
        elif index is not None and int(index) < len(lines := self._lines()):
            message = f"Line {lines[int(index)][0]}: {message}"
        self.errors.append(sentence(message))


class SpecForm:
    sections = IN_FORM

    def __init__(self) -> None:
        self.controls = {about.path: Control(about) for about in sorted(FIELDS.values(), key=_position)}
        self.errors: dict[str, list[str]] = defaultdict(list)  # of what is not in the spec, such as "name"

    @classmethod
    def showing(cls, spec: CrawlSpec) -> "SpecForm":
        form, values = cls(), _flat(spec.to_dict())
        for path, control in form.controls.items():
            if control.kind == "rows":
                control.rows = [
                    {key: _as_text(cell, " | ") for key, cell in _flat(row).items()} for row in values.get(path, ())
                ]
            else:
                control.text = _as_text(values.get(path))
        return form

    @classmethod
    def typed(cls, values: Mapping[str, str]) -> "SpecForm":
        form, rows = cls(), defaultdict[tuple[str, str], Cells](dict)
        for name, text in values.items():
            if cell := _CELL.fullmatch(name):
                rows[cell[1], cell[2]][cell[3]] = text
            elif name in form.controls:
                form.controls[name].text = text
        for (path, _), row in rows.items():
            control = form.controls.get(path)
            if control and control.kind == "rows" and any(text.strip() for text in row.values()):
                control.rows.append({name: row.get(name, "") for name in control.columns})
        return form

    def of(self, section: Section) -> list[Control]:
        return [control for control in self.controls.values() if _section(control.about) == section]

    def spec(self) -> CrawlSpec:
        """Raises InvalidSpec, whose problems `blame` takes."""
        return CrawlSpec.from_dict(_nested({path: control.value for path, control in self.controls.items()}))

    def blame(self, problems: Sequence[Problem]) -> None:
        for place, message in problems:
            found = _PLACE.match(place)
            if found and found[1] in self.controls:
                self.controls[found[1]].blame(found[2], found[3], message)
            else:
                self.errors[place].append(sentence(message))

    @property
    def faults(self) -> list[tuple[str, str, str]]:
        """Every error, after the id and the label of its field."""
        own = [(path, LABELS[path], text) for path, control in self.controls.items() for text in control.errors]
        return [*((place, "", text) for place, texts in self.errors.items() for text in texts), *own]


def _items(cell: str) -> list[str]:
    return [item for item in cell.split("|") if item.strip()]


def _as_text(value: Any, between: str = "\n") -> str:
    if isinstance(value, list | tuple):
        return between.join(value)
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _flat(document: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in document.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for path, value in flat.items():
        parent, _, key = path.rpartition(".")
        (document.setdefault(parent, {}) if parent else document)[key] = value
    return document
