"""From JSON data to a spec: accepts the known dialects and human spellings, and reports every bad field at once."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, TypeVar

import msgspec

from gossamer.spec import values
from gossamer.spec.fields import Field, Option, Part, fields_of
from gossamer.spec.moments import read_moment
from gossamer.spec.problems import InvalidSpec, Problem, closest, quoted, suggestion

AnyPart = TypeVar("AnyPart", bound=Part)

_DIALECT_KEYS = {"offlineanalysiconfig": "offlineanalysisconfig"}
# Characters that XML cannot hold or would change, so that no RDF/XML form of the spec could exist.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def read_document(root: type[AnyPart], document: object) -> AnyPart:
    if isinstance(document, Mapping):
        document = {key: value for key, value in document.items() if key != "$schema"}
    reader = Reader(root)
    part: AnyPart = reader.read(document, Field((), "", None, Option(), root))
    if reader.problems:
        raise InvalidSpec(reader.problems)
    return part


class Reader:
    """Converts values to the types of the fields under `root`, and collects the problems."""

    def __init__(self, root: type[Part]) -> None:
        self._root = root
        self.problems: list[Problem] = []

    def read(self, value: Any, field: Field, path: str = "") -> Any:
        """The field's value. It is of no use if a problem was added."""
        if not field.many:
            return self._one(value, field, path)
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else values.as_list(value)
        return tuple(dict.fromkeys(self._one(item, field, f"{path}[{i}]") for i, item in enumerate(items)))

    def _one(self, value: object, field: Field, path: str) -> Any:
        try:
            return self._object(value, field.type, path) if field.holds_parts else _scalar(value, field)
        except ValueError as error:
            self.problems.append(Problem(path, str(error)))
            return None

    def _object(self, value: object, kind: type[Part], path: str) -> Part | None:
        value = msgspec.structs.asdict(value) if isinstance(value, Part) else value
        fields = {_folded(field.path): field for field in fields_of(kind)}
        keys = [field.path for field in fields.values()]
        if not isinstance(value, Mapping):
            raise ValueError(f"expected an object with keys such as {', '.join(keys[:6])}, but found {quoted(value)}.")
        before, given = len(self.problems), {}
        for key, item in value.items():
            field = fields.get(_folded(key))
            if field is None:
                self.problems.append(Problem(_join(path, ascii(str(key))[1:-1]), self._unknown(str(key), keys)))
            elif field.name in given:
                self.problems.append(Problem(_join(path, field.path), "is given in two spellings. Keep one."))
            elif not is_blank(item):
                given[field.name] = self.read(item, field, _join(path, field.path))
        for field in fields.values():
            if field.default is msgspec.NODEFAULT and field.name not in given:
                self.problems.append(Problem(_join(path, field.path), "is missing. Add it, or remove this entry."))
        if len(self.problems) > before:
            return None
        part = kind(**given)
        self.problems += (Problem(_join(path, place), message) for place, message in part.problems())
        return part

    def _unknown(self, key: str, here: list[str]) -> str:
        everywhere = dict(_places(self._root, ""))
        match = closest(key, [*everywhere, *here])
        if match and match not in here:
            return f"unknown key. Did you mean {everywhere[match]}?"
        return f"unknown key. {suggestion(key, here)}"


def is_blank(value: object) -> bool:
    """Null and the empty string both leave a field at its default."""
    return value is None or (isinstance(value, str) and not value.strip())


def _scalar(value: object, field: Field) -> Any:
    if field.choices:
        choice = str(value).strip().lower()
        if choice not in field.choices:
            raise ValueError(f"{quoted(value)} is not known. {suggestion(choice, field.choices)}")
        return choice
    if field.type in (int, float):
        return _in_range(values.read_number(value, field.written.units, field.type is int), field.bounds)
    if field.type is str:
        return field.written.read(_text(value))
    return read_moment(value, is_end=field.written.is_end) if field.type is date else values.read_truth(value)


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"expected text in quotes, but found {quoted(value)}.")
    text = str(value).strip()
    if not text:
        raise ValueError("is empty. Fill it in or remove it.")
    if found := _UNWRITABLE.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}. Remove it.")
    return text


def _in_range(number: float, bounds: msgspec.Meta) -> float:
    if bounds.gt is not None and number <= bounds.gt:
        raise ValueError(f"must be more than {bounds.gt:g}, not {number:g}.")
    if bounds.ge is not None and number < bounds.ge:
        raise ValueError(f"must be at least {bounds.ge:g}, not {number:g}.")
    if bounds.le is not None and number > bounds.le:
        raise ValueError(f"must be at most {bounds.le:g}, not {number:g}.")
    return number


def _places(kind: type[Part], path: str) -> Iterator[tuple[str, str]]:
    for field in fields_of(kind):
        yield field.path, _join(path, field.path)
        if field.holds_parts and not field.many:
            yield from _places(field.type, _join(path, field.path))


def _folded(key: object) -> str:
    folded = str(key).strip().lower().replace("_", "").replace("-", "")
    return _DIALECT_KEYS.get(folded, folded)


def _join(path: str, key: str) -> str:
    return f"{path}.{key}" if path and key else path or key
