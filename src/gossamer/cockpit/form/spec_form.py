"""The whole form, with a mark at each field that is wrong or doubtful."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from gossamer.cockpit.form.controls import ZONE, Control, Listed, Moment, Rows, Typed, control_for
from gossamer.cockpit.form.credentials import MORE, PAGE, PASSWORD, SECRETS, SOURCES, CredentialFields
from gossamer.cockpit.form.spelling import flat
from gossamer.cockpit.plain_words import in_plain_words
from gossamer.cockpit.wording import sentence
from gossamer.spec import CrawlSpec
from gossamer.spec.fields import Field
from gossamer.spec.moments import read_zone
from gossamer.spec.options import FIELDS, problems_between_fields, with_field
from gossamer.spec.problems import Problem
from gossamer.spec.reading import Reader
from gossamer.spec.sections import IN_FORM, START, Section

LABELS = {about.path: about.option.label for about in FIELDS.values()}
_REVERSED = "this is before the start date. Change one of them."  # the spec would say both in UTC
_PLACE = re.compile(r"([^\[]*)(?:\[(\d+)\]\.?(.*))?")


class Mark(NamedTuple):
    field: str  # the id of its control; empty for the whole form
    text: str
    row: int | None = None
    column: str = ""
    is_warning: bool = False


def _section(about: Field) -> Section:
    return START if about.option.prominent else about.option.section


def _position(about: Field) -> tuple[int, ...]:
    if about.option.after:
        return (*_position(FIELDS[about.option.after]), 0)
    return IN_FORM.index(_section(about)), about.option.order, list(FIELDS).index(about.name)


class SpecForm:
    sections = IN_FORM
    labels = LABELS | {"name": "Name", ZONE: "Time zone", PAGE: "Login page", PASSWORD: "Password", MORE: "Login"}

    def __init__(self) -> None:
        self.controls = {about.path: control_for(about) for about in sorted(FIELDS.values(), key=_position)}
        self.credentials = CredentialFields()
        self.zone: str | None = None  # until the browser has said
        self.marks: list[Mark] = []
        self._numbers = defaultdict[str, list[int | None]](list)  # the line or row of each item of the spec's lists

    @classmethod
    def showing(cls, spec: CrawlSpec) -> "SpecForm":
        form, values = cls(), flat(spec.to_dict())
        values[SECRETS] = form.credentials.show(spec)
        for path, control in form.controls.items():
            control.show(values.get(path))
        return form

    @classmethod
    def typed(cls, values: Typed) -> "SpecForm":
        form = cls()
        form.zone = values.get(ZONE, "").strip() or "UTC"
        for control in form.controls.values():
            control.take(values)
        form.credentials.take(values, form.rows(SOURCES).rows)
        return form

    def of(self, section: Section) -> list[Control]:
        return [control for control in self.controls.values() if _section(control.about) == section]

    def rows(self, path: str) -> Rows:
        control = self.controls[path]
        assert isinstance(control, Rows)
        return control

    def spec(self) -> CrawlSpec:
        """All that can be read. The rest is marked and left out, so that later checks can still find their faults."""
        spec = CrawlSpec()
        self.blame(self.credentials.problems)
        self._check_zone()
        for control in self.controls.values():
            if (value := self._read(control)) is not None:
                spec = with_field(spec, control.about.place, value)
        for place, message in problems_between_fields(spec):
            if not self.at(place):
                self.blame([Problem(place, _REVERSED if place == FIELDS["crawl_end_date"].path else message)])
        return self.credentials.added_to(spec).identified()

    def _check_zone(self) -> None:
        try:
            if any(control.text for control in self.controls.values() if isinstance(control, Moment)):
                read_zone(self.zone or "UTC")
        except ValueError as error:
            self.blame([Problem(ZONE, str(error))])

    def _read(self, control: Control) -> Any:
        try:
            entries = control.entries()
        except ValueError as error:
            entries = []
            self.blame([Problem(control.path, str(error))])
        values: dict[Any, int | None] = {}
        for number, entry in entries:
            reader, many = Reader(CrawlSpec), control.about.many
            value = reader.read([entry] if many else entry, control.about)
            for place, message in reader.problems:
                self._mark(control.path, message, number, place.partition(".")[2])
            if not reader.problems:
                values.setdefault(value[0] if many else value, number)
        self._numbers[control.path] = list(values.values())
        return tuple(values) if control.about.many else next(iter(values), None)

    def blame(self, problems: Iterable[Problem], *, as_warnings: bool = False) -> None:
        """Their fields are paths in the spec that `spec` gave, or ids of the form's other controls."""
        for place, message in problems:
            found = _PLACE.match(place)
            assert found
            numbers = self._numbers[found[1]][int(found[2]) :] if found[2] else []
            self._mark(found[1], message, next(iter(numbers), None), found[3] or "", as_warnings)

    def _mark(self, field: str, message: str, number: int | None, column: str, is_warning: bool = False) -> None:
        control, text = self.controls.get(field), in_plain_words(message)
        if isinstance(control, Listed) and number is not None:
            about = control.columns.get(column) if isinstance(control, Rows) else None
            text = f"{control.unit} {number + 1}{f', {about.option.label.lower()}' if about else ''}: {text}"
        self.marks.append(Mark(field, sentence(text), number, column, is_warning))

    def at(self, field: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.field == field]

    @property
    def has_errors(self) -> bool:
        return not all(mark.is_warning for mark in self.marks)

    @property
    def warned_of(self) -> str:
        """Stands for the warnings. A form that sends it back has shown them."""
        warnings = [mark for mark in self.marks if mark.is_warning]
        return hashlib.sha256(ascii(warnings).encode()).hexdigest()[:16] if warnings else ""
