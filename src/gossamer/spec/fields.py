"""How an option is declared, and the fields that the reader, the command line and the form make of declarations."""

from collections.abc import Callable, Iterator, Mapping
from enum import Flag, auto
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, ParamSpec, Union, get_args, get_origin

import msgspec
from msgspec import NODEFAULT, Meta, Struct, StructMeta

from gossamer.spec.problems import Problem
from gossamer.spec.sections import Section

Arguments = ParamSpec("Arguments")


class Redo(Flag):
    RANK = auto()  # put the queue in a new order
    JUDGE = auto()  # decide again which known URLs are to be fetched, which also ranks them
    READ = auto()  # take from stored pages what was passed over
    RENDER = auto()  # run fetched pages in a browser


class Option(Struct, frozen=True):
    """All that is said of a field besides its type."""

    default: Any = ...  # without one, the field is required
    section: Section = Section("")  # a column of a list has none
    label: str = ""  # in the form
    help: str = ""  # of the flag; without it there is no flag
    redo: Redo = Redo.JUDGE  # what a change calls for; READ and RENDER only when something is turned on
    turns_on: Callable[[Any], object] | None = None  # of the field's part, if its own value does not tell
    key: str | None = None  # in JSON and RDF, if not the field's name in camel case
    flag: str = ""  # if not the field's name
    metavar: str = ""  # if not the type's; "..." at its end lets the flag repeat
    expand: Callable[[Any], Any] | None = None  # from a flag's or keyword's short form to JSON data
    order: int = 0  # in its section; equals stand as they are declared
    # The rest is for the form alone.
    hint: str = ""
    example: str = ""
    choices: Mapping[str, str] = {}  # their labels
    after: str = ""  # the field that it follows there
    prominent: bool = False  # shown in the first section
    wide: bool = False
    kept_only: bool = False  # a spec from the network may not set it, so it is shown only when it holds something


def _fitting_any_field(make: Callable[Arguments, Option]) -> Callable[Arguments, Any]:
    return make


option = _fitting_any_field(Option)


class _Declaring(StructMeta):
    """Keeps the options of a class body aside, and leaves msgspec their defaults."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **settings: Any) -> "_Declaring":
        options = {key: value for key, value in body.items() if isinstance(value, Option)}
        for key, each in options.items():
            body[key] = msgspec.field(default=NODEFAULT if each.default is ... else each.default, name=each.key)
        body["_options"] = getattr(bases[0], "_options", {}) | options
        return super().__new__(cls, name, bases, body, **settings)


class Part(Struct, metaclass=_Declaring, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """Base of every object in a spec."""

    def problems(self) -> Iterator[Problem]:
        """What is wrong with it, though its fields are each right."""
        yield from ()


class Written(Struct, frozen=True, eq=False):
    """An annotation that says how people write a type's values."""

    metavar: str = "TEXT"
    read: Callable[[str], str] = str  # gives the normal form of a text, or raises ValueError
    units: Mapping[str, float] = {}
    is_end: bool = False  # a day stands for its last moment


class Field(Struct, frozen=True):
    place: tuple[str, ...]  # the attributes that lead to it
    path: str  # the same, as JSON keys with dots between
    default: Any
    option: Option
    type: Any = str  # of one value
    many: bool = False
    choices: tuple[str, ...] = ()
    bounds: Meta = Meta()
    written: Written = Written()

    @property
    def name(self) -> str:
        return self.place[-1]

    @property
    def holds_parts(self) -> bool:
        return issubclass(self.type, Part)

    @property
    def flags(self) -> list[str]:
        return self.option.flag.split() or ["--" + self.name.replace("_", "-")]

    @property
    def keyword(self) -> str:
        return self.flags[-1].removeprefix("--").replace("-", "_")

    @property
    def metavar(self) -> str:
        """Empty for a switch."""
        if self.type is bool:
            return ""
        return self.option.metavar or ("|".join(self.choices) or self.written.metavar) + "..." * self.many


@cache
def fields_of(part: Any) -> tuple[Field, ...]:
    return tuple(
        Field((each.name,), each.encode_name, each.default, part._options.get(each.name, Option()), **_told(each.type))
        for each in msgspec.structs.fields(part)
    )


def leaves(part: type[Part]) -> Iterator[Field]:
    """The fields that hold values or lists, however deep they lie."""
    for outer in fields_of(part):
        if outer.many or not outer.holds_parts:
            yield outer
            continue
        for inner in leaves(outer.type):
            yield msgspec.structs.replace(inner, place=(outer.name, *inner.place), path=f"{outer.path}.{inner.path}")


def _told(hint: Any) -> dict[str, Any]:
    """What an annotation tells of its field. Of a union, the first member counts."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return {"choices": arguments}
    if origin is Annotated:
        return _told(arguments[0]) | {"bounds" if isinstance(note, Meta) else "written": note for note in arguments[1:]}
    if origin is tuple:
        return _told(arguments[0]) | {"many": True}
    return _told(arguments[0]) if origin in (Union, UnionType) else {"type": hint}
