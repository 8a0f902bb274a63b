"""From JSON data to a spec: accepts the known dialects and human spellings, and reports every bad field at once."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect as types

from gossamer.spec import checks, values
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec, Problem, closest, quoted, suggestion
from gossamer.spec.settings import Part

_DIALECT_KEYS = {"offlineanalysiconfig": "offlineanalysisconfig"}
# Characters that XML cannot hold or would change, so that no RDF/XML form of the spec could exist.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@cache
def shape_of(part: type[Part] = CrawlSpec) -> types.StructType:
    """The fields of a part of the spec, with their types."""
    shape = types.type_info(part)
    assert isinstance(shape, types.StructType)
    return shape


def bare(kind: types.Type) -> types.Type:
    """A field's type, without its annotations or the choice of None."""
    if isinstance(kind, types.Metadata):
        return bare(kind.type)
    if isinstance(kind, types.UnionType):
        return bare(next(choice for choice in kind.types if not isinstance(choice, types.NoneType)))
    return kind


def read_document(document: object) -> CrawlSpec:
    """The spec that JSON data describes, with its identifiers."""
    if isinstance(document, Mapping):
        document = {key: value for key, value in document.items() if key != "$schema"}
    reader = Reader()
    spec: CrawlSpec = reader.read(document, shape_of(), "", "")
    if reader.problems:
        raise InvalidSpec(reader.problems)
    return spec.identified()


class Reader:
    """Converts values to the types of their fields, and collects the problems."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def read(self, value: object, kind: types.Type, name: str, path: str) -> Any:
        """The value for the field `name`. It is of no use if a problem was added."""
        kind = bare(kind)
        try:
            if isinstance(kind, types.StructType):
                return self._object(value, kind, path)
            if isinstance(kind, types.VarTupleType):
                return self._list(value, kind.item_type, name, path)
            return _scalar(value, kind, name)
        except ValueError as error:
            self.problems.append(Problem(path, str(error)))
            return None

    def _list(self, value: object, kind: types.Type, name: str, path: str) -> tuple[Any, ...]:
        items: Any = value if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else [value]
        if isinstance(items, set | frozenset):
            items = sorted(items, key=str)
        return tuple(dict.fromkeys(self.read(item, kind, name, f"{path}[{i}]") for i, item in enumerate(items)))

    def _object(self, value: object, shape: types.StructType, path: str) -> Any:
        value = msgspec.structs.asdict(value) if isinstance(value, Part) else value
        if not isinstance(value, Mapping):
            keys = ", ".join(field.encode_name for field in shape.fields[:6])
            raise ValueError(f"expected an object with keys such as {keys}, but found {quoted(value)}.")
        before, given = len(self.problems), {}
        fields = {_folded(field.encode_name): field for field in shape.fields}
        for key, item in value.items():
            field = fields.get(_folded(key))
            if field is None:
                self.problems.append(Problem(_join(path, ascii(str(key))[1:-1]), _unknown_key(str(key), shape)))
            elif field.name in given:
                self.problems.append(Problem(_join(path, field.encode_name), "is given in two spellings. Keep one."))
            elif not is_blank(item):
                given[field.name] = self.read(item, field.type, field.name, _join(path, field.encode_name))
        missing = [field.encode_name for field in shape.fields if field.required and field.name not in given]
        self.problems.extend(Problem(_join(path, key), "is missing. Add it, or remove this entry.") for key in missing)
        if len(self.problems) > before:
            return None
        part = shape.cls(**given)
        if problem := checks.problem_with(part):
            self.problems.append(Problem(_join(path, problem.field), problem.message))
        return part


def is_blank(value: object) -> bool:
    """Null and the empty string both leave a field at its default."""
    return value is None or (isinstance(value, str) and not value.strip())


def _scalar(value: object, kind: types.Type, name: str) -> Any:
    if isinstance(kind, types.StrType):
        return checks.TEXT_CHECKS.get(name, str)(_text(value))
    if isinstance(kind, types.BoolType):
        return values.read_truth(value)
    if isinstance(kind, types.DateType):
        return values.read_date(value)
    if isinstance(kind, types.IntType | types.FloatType):
        whole = isinstance(kind, types.IntType)
        return _in_range(values.read_number(value, checks.units_of(name, whole), whole), kind)
    assert isinstance(kind, types.LiteralType), kind
    choice = str(value).strip().lower()
    if choice not in kind.values:
        raise ValueError(f"{quoted(value)} is not known. {suggestion(choice, [str(v) for v in kind.values])}")
    return choice


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"expected text in quotes, but found {quoted(value)}.")
    text = str(value).strip()
    if not text:
        raise ValueError("is empty. Fill it in or remove it.")
    if found := _UNWRITABLE.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}. Remove it.")
    return text


def _in_range(number: float, kind: types.IntType | types.FloatType) -> float:
    if kind.gt is not None and number <= kind.gt:
        raise ValueError(f"must be more than {kind.gt:g}, not {number:g}.")
    if kind.ge is not None and number < kind.ge:
        raise ValueError(f"must be at least {kind.ge:g}, not {number:g}.")
    if kind.le is not None and number > kind.le:
        raise ValueError(f"must be at most {kind.le:g}, not {number:g}.")
    return number


def _unknown_key(key: str, shape: types.StructType) -> str:
    here = [field.encode_name for field in shape.fields]
    everywhere = dict(_places(shape_of(), ""))
    match = closest(key, [*everywhere, *here])
    if match and match not in here:
        return f"unknown key. Did you mean {everywhere[match]}?"
    return f"unknown key. {suggestion(key, here)}"


def _places(shape: types.StructType, path: str) -> Iterator[tuple[str, str]]:
    for field in shape.fields:
        yield field.encode_name, _join(path, field.encode_name)
        if isinstance(field.type, types.StructType):
            yield from _places(field.type, _join(path, field.encode_name))


def _folded(key: object) -> str:
    folded = str(key).strip().lower().replace("_", "").replace("-", "")
    return _DIALECT_KEYS.get(folded, folded)


def _join(path: str, key: str) -> str:
    return f"{path}.{key}" if path and key else path or key
