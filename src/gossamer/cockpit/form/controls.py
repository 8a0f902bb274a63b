"""The controls of the form, each for one field of the spec. They keep text as it was typed."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from gossamer.cockpit.form.spelling import as_text, entries_in, flat, nested
from gossamer.spec.fields import Field, leaves
from gossamer.spec.moments import normal_form, on_the_clocks, read_moment, read_zone
from gossamer.spec.types import with_scheme

Typed = Mapping[str, str]
ZONE = "zone"  # the field that says whose days and times these are


class Control:
    """A box, a choice or a switch."""

    def __init__(self, about: Field) -> None:
        self.about, self.path, self.text = about, about.path, ""

    @property
    def kind(self) -> str:
        return "choice" if self.about.choices else "switch" if self.about.type is bool else "text"

    @property
    def default(self) -> str:
        return as_text(self.about.default, self.about)

    @property
    def choices(self) -> dict[str, str]:
        return {value: self.about.option.choices.get(value, value) for value in (self.default, *self.about.choices)}

    @property
    def is_set(self) -> bool:
        return self.text not in ("", self.default)

    def show(self, value: Any) -> None:
        """From the spec's JSON."""
        self.text = as_text(value, self.about)

    def take(self, typed: Typed) -> None:
        self.text = typed.get(self.path, "")

    def entries(self) -> list[tuple[int | None, Any]]:
        """JSON data for the reader, each piece with the number of its line or row. Raises ValueError."""
        return [(None, self.text)] * bool(self.text.strip())


class Moment(Control):
    """A day, and perhaps a time on it. A spec's is shown in UTC, which form.js turns into the browser's zone."""

    kind = "moment"
    time, zone = "", "UTC"

    def show(self, value: Any) -> None:
        self.text, _, clock = (value or "").removesuffix("Z").partition("T")
        self.time = clock.removesuffix(":00")

    def take(self, typed: Typed) -> None:
        super().take(typed)
        self.time, self.zone = typed.get(f"{self.path}.time", "").strip(), typed.get(ZONE, "").strip()

    def entries(self) -> list[tuple[int | None, Any]]:
        if not self.text.strip():
            if self.time:
                raise ValueError("choose a day for this time, or clear the time.")
            return []
        is_end = self.about.written.is_end
        day = read_moment(self.text, is_end=is_end)
        if isinstance(day, datetime):
            return [(None, day)]
        try:
            shown = datetime.combine(day, time.fromisoformat(self.time or "00:00"), None)
            shown += timedelta(days=is_end and not self.time)
        except (ValueError, OverflowError):
            raise ValueError("write the time like 18:30, on a day before the year 9999.") from None
        zone: tzinfo = UTC
        with suppress(ValueError):  # the zone's own field says so
            zone = read_zone(self.zone)
        return [(None, normal_form(on_the_clocks(shown, zone), is_end=is_end))]


class Listed(Control):
    """A list. An entry that typing would not give back, such as a bare regex, is kept in a hidden field."""

    unit = ""

    def __init__(self, about: Field) -> None:
        super().__init__(about)
        self.kept: dict[str, str] = {}

    def take(self, typed: Typed) -> None:
        super().take(typed)
        with suppress(ValueError, TypeError, RecursionError):
            self.kept = dict(json.loads(typed.get(f"{self.path}.kept", "{}")))

    def _shown(self, value: str, about: Field) -> str:
        if entries_in(text := as_text(value, about), about) != [value]:
            self.kept[text] = value
        return text

    def _meant(self, text: str, about: Field) -> list[str]:
        return [self.kept[text.strip()]] if text.strip() in self.kept else entries_in(text, about)


class Lines(Listed):
    kind, unit = "lines", "Line"

    def show(self, value: Any) -> None:
        self.text = "\n".join(self._shown(item, self.about) for item in value or ())

    def entries(self) -> list[tuple[int | None, Any]]:
        lines = enumerate(re.split(r"\r?\n", self.text))
        return [(number, entry) for number, line in lines for entry in self._meant(line, self.about)]


class Rows(Listed):
    kind, unit = "rows", "Row"

    def __init__(self, about: Field) -> None:
        super().__init__(about)
        self.columns = {each.path: each for each in sorted(leaves(about.type), key=lambda each: each.option.order)}
        self.rows: list[dict[str, str]] = []

    @property
    def is_set(self) -> bool:
        return bool(self.rows)

    def show(self, value: Any) -> None:
        def cell(item: Any, about: Field) -> str:
            return self._shown(item, about) if about.written.metavar == "PATTERN" else as_text(item, about)

        self.rows = [{name: cell(item, self.columns[name]) for name, item in flat(row).items()} for row in value or ()]

    def take(self, typed: Typed) -> None:
        super().take(typed)
        rows, cell = defaultdict[str, dict[str, str]](dict), re.compile(re.escape(self.path) + r"\[(\d{1,9})\]\.(.+)")
        for name, text in typed.items():
            if found := cell.fullmatch(name):
                rows[found[1]][found[2]] = text
        self.rows = [row for row in rows.values() if any(text.strip() for text in row.values())]

    def entries(self) -> list[tuple[int | None, Any]]:
        return [(number, nested(self._cells(row))) for number, row in enumerate(self.rows)]

    def _cells(self, row: Typed) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for name, about in self.columns.items():
            cells[name] = text = row.get(name, "").strip()
            if about.many:
                cells[name] = [item for item in text.split("|") if item.strip()]
            elif text and about.written.metavar == "PATTERN":
                cells[name] = self._meant(text, about)[0]
            elif about.written.metavar == "URL" and not row.get("terms"):  # a learnt example may be a file's name
                cells[name] = with_scheme(text)
        return cells


def control_for(about: Field) -> Control:
    if about.many:
        return Rows(about) if about.holds_parts else Lines(about)
    return Moment(about) if about.type is date else Control(about)
