"""What a tool declares. Its schema and the checking of its arguments are both made from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import NODEFAULT, Meta

from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.spec.problems import quoted

LONGEST_URL = 8192
_MOST_VALUES = 100
_LARGEST = 10**9


class Parameter(NamedTuple):
    name: str
    help: str
    kind: type = str
    default: Any = None  # None: it is passed on only if it is given
    required: bool = False
    many: bool = False
    choices: Sequence[str] = ()
    least: int = 0
    most: int | None = None  # of a number, or of a text's length

    @property
    def field(self) -> tuple[str, Any, Any]:
        kind: Any = self.kind
        if self.choices:
            kind = Literal[tuple(self.choices)]
        elif kind is not bool:
            bounds = (
                Meta(max_length=self.most or 1000) if kind is str else Meta(ge=self.least, le=self.most or _LARGEST)
            )
            kind = Annotated[kind, bounds]
        if self.many:
            kind = Annotated[list[kind], Meta(max_length=_MOST_VALUES)]
        return self.name, Annotated[kind, Meta(description=self.help)], NODEFAULT if self.required else self.default


CRAWL = Parameter("crawl", "The crawl's name, as `crawl` or `crawls` gave it.", required=True)
OFFSET = Parameter("offset", "Where to go on: the last answer's `next_offset`.", int, 0)
LIMIT = Parameter("limit", "Rows to give at most.", int, 20, least=1, most=200)
WAIT = Parameter("wait", "Seconds to wait at most. It answers as soon as the work is done.", float, 45, most=300)


@dataclass
class Tool:
    name: str
    description: str
    parameters: Sequence[Parameter]
    run: Callable[..., Row]
    writes: bool = False  # it makes or changes a crawl
    fetches: bool = False  # it may send requests

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        fields = [each.field for each in self.parameters]
        return msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)

    @property
    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = msgspec.json.schema(self._arguments)["$defs"]["Arguments"]
        del schema["title"]
        for each in schema["properties"].values():
            if each.get("default") is None:
                each.pop("default", None)
            if "enum" in each:  # some clients refuse a property without a type
                each["type"] = "string"
        return schema

    def call(self, given: Mapping[str, Any]) -> Row:
        """Models send null for what they leave out, one value for a list, and numbers in quotes. All are taken."""
        known = {each.name: each for each in self.parameters}
        takes = f"{self.name} takes: {', '.join(known)}."
        if unknown := [name for name in given if name not in known]:
            raise UsageError(f"There is no argument {quoted(unknown[0])}. {takes}")
        values = {name: [one] if known[name].many and isinstance(one, str) else one for name, one in given.items()}
        try:
            checked = msgspec.convert(without_nulls(values), self._arguments, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"{str(error).replace('`$.', '`')}. {takes} Its schema has their values.") from None
        return self.run(**without_nulls(msgspec.structs.asdict(checked)))


def without_nulls(row: Mapping[str, Any]) -> Row:
    return {name: value for name, value in row.items() if value is not None}
