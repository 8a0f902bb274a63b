"""The campaign form: from what was typed to a spec's JSON and back. It keeps text as typed, and checks nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import inspect as types

from gossamer.cockpit.form_fields import CHOICES, COLUMNS, KEPT_ONLY, LABELS, SECTIONS, Field, Section
from gossamer.spec import CrawlSpec
from gossamer.spec.problems import Problem
from gossamer.spec.reading import bare, shape_of

Cells = dict[str, str]
_CELL = re.compile(r"(.+)\[(\d{1,9})\]\.(.+)")
_PLACE = re.compile(r"([^\[]*)(?:\[(\d+)\]\.?(.*))?")


def leaves(shape: types.StructType, prefix: str = "") -> Iterator[tuple[str, types.Field]]:
    for each in shape.fields:
        if isinstance(inner := bare(each.type), types.StructType):
            yield from leaves(inner, f"{prefix}{each.encode_name}.")
        else:
            yield prefix + each.encode_name, each


_MODEL = dict(leaves(shape_of()))


@dataclass
class Control:
    about: Field
    kind: str  # text, date, switch, choice, lines or rows
    text: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[Cells] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    bad_cells: set[tuple[int, str]] = field(default_factory=set)

    @classmethod
    def empty(cls, about: Field) -> "Control":
        kind = bare(_MODEL[about.path].type)
        if not isinstance(kind, types.VarTupleType):
            names = {types.BoolType: "switch", types.DateType: "date", types.LiteralType: "choice"}
            return cls(about, names.get(type(kind), "text"))
        if isinstance(item := bare(kind.item_type), types.StructType):
            return cls(about, "rows", columns=sorted(dict(leaves(item)), key=list(COLUMNS).index))
        return cls(about, "lines")

    @property
    def default(self) -> str:
        return _as_text(_MODEL[self.about.path].default)

    @property
    def choices(self) -> dict[str, str]:
        return CHOICES[self.about.path]

    @property
    def is_set(self) -> bool:
        return bool(self.rows) or self.text not in ("", self.default)

    @property
    def is_shown(self) -> bool:
        return self.about.path not in KEPT_ONLY or self.is_set or bool(self.errors)

    @property
    def shown_columns(self) -> list[str]:
        return [name for name in self.columns if name not in KEPT_ONLY or any(row.get(name) for row in self.rows)]

    @property
    def value(self) -> Any:
        if self.kind == "rows":
            return [_nested(row) for row in self.rows]
        return [text for _, text in self._lines()] if self.kind == "lines" else self.text

    def _lines(self) -> list[tuple[int, str]]:
        return [(number, line) for number, line in enumerate(re.split(r"\r?\n", self.text), 1) if line.strip()]

    def blame(self, index: str | None, column: str | None, message: str) -> None:
        if index is not None and self.kind == "rows":
            self.bad_cells |= {(int(index), name) for name in self.columns if name.startswith(column or "")}
            message = (
                f"Row {int(index) + 1}"
                + (f", {COLUMNS[column][0].lower()}" if column in COLUMNS else "")
                + f": {message}"
            )
        elif index is not None and int(index) < len(lines := self._lines()):
            message = f"Line {lines[int(index)][0]}: {message}"
        self.errors.append(message[:1].upper() + message[1:])


class SpecForm:
    def __init__(self) -> None:
        self.controls = {about.path: Control.empty(about) for section in SECTIONS for about in section.fields}
        self.errors: dict[str, list[str]] = defaultdict(list)  # of what is not in the spec, such as "name"

    @classmethod
    def showing(cls, spec: CrawlSpec) -> "SpecForm":
        form, values = cls(), _flat(spec.to_dict())
        for path, control in form.controls.items():
            if control.kind == "rows":
                control.rows = [
                    {key: _as_text(cell) for key, cell in _flat(row).items()} for row in values.get(path, ())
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
            if path in form.controls and any(text.strip() for text in row.values()):
                control = form.controls[path]
                control.rows.append({name: row.get(name, "") for name in control.columns})
        return form

    def of(self, section: Section) -> list[Control]:
        return [self.controls[about.path] for about in section.fields]

    def spec(self) -> CrawlSpec:
        """Raises InvalidSpec, whose problems `blame` takes."""
        return CrawlSpec.from_dict(_nested({path: control.value for path, control in self.controls.items()}))

    def blame(self, problems: Sequence[Problem]) -> None:
        for place, message in problems:
            found = _PLACE.match(place)
            if found and found[1] in self.controls:
                self.controls[found[1]].blame(found[2], found[3], message)
            else:
                self.errors[place].append(message[:1].upper() + message[1:])

    @property
    def faults(self) -> list[tuple[str, str, str]]:
        """Every error, after the id and the label of its field."""
        own = [(path, LABELS[path], text) for path, control in self.controls.items() for text in control.errors]
        return [*((place, "", text) for place, texts in self.errors.items() for text in texts), *own]


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(value)
    if value is None or isinstance(value, bool):
        return "true" if value else ""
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
