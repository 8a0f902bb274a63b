"""A report's options: fields of its class, with what the doors need in order to offer them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, field, fields
from pathlib import Path
from types import UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from gossamer.store.folder import CrawlFolder

T = TypeVar("T")


class Option(NamedTuple):
    help: str
    metavar: str | None = None
    flags: str = ""  # if they are not its name's
    least: int = 0
    longest: int | None = 1000  # of a text from the network
    parse: Callable[[Any], Any] | None = None  # turns what was typed on the command line into the value
    positional: bool = False  # on the command line it follows the folder, though it has a default
    served: bool | str = True  # whether the route takes it, or under which other name
    # These are read from the field.
    name: str = ""
    default: Any = MISSING
    kind: type = str
    choices: tuple[str, ...] = ()
    repeats: bool = False

    @property
    def names_a_crawl(self) -> bool:
        return self.kind is CrawlFolder

    @property
    def required(self) -> bool:
        return self.default is MISSING


def option(default: T, help: str, metavar: str | None = None, **more: Any) -> T:
    return field(default=default, metadata={Option: Option(help, metavar, **more)})


def argument(help: str, metavar: str, **more: Any) -> Any:
    """An option without a default. On the command line it follows the folder."""
    return option(MISSING, help, metavar, **more)


def options_of(declared: type) -> list[Option]:
    return [
        each.metadata[Option]._replace(name=each.name, default=each.default, **_shape(each.type))
        for each in fields(declared)
        if Option in each.metadata
    ]


def _shape(annotation: Any) -> dict[str, Any]:
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return {
        "kind": next((each for each in members if each in (bool, int, float, Path, CrawlFolder)), str),
        "choices": next((get_args(each) for each in members if get_origin(each) is Literal), ()),
        "repeats": any(get_origin(each) in (Iterable, Sequence, list, tuple) for each in members),
    }
