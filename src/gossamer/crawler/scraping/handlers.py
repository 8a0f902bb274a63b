"""A scraper's handlers by name. The queue holds only names, so mended handlers take it up, and no code is stored."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha1
from itertools import count
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from gossamer.errors import UsageError
from gossamer.store.calls import FIRST_HANDLER

_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})
_LEADS_ON = (FunctionType, staticmethod, classmethod, type, dict, list, tuple)  # among a class's attributes
_MOST_MEMBERS = 1000  # of a list or dict that is searched for handlers


@dataclass(frozen=True)
class Handlers:
    """The first handler, and the functions and classes that its code leads to."""

    by_name: dict[str, Any]

    @classmethod
    def reached_from(cls, first: Any) -> "Handlers":
        by_name, seen, waiting = {FIRST_HANDLER: first}, {_identity(first): first}, [first]
        home = _module_of(first).partition(".")[0]
        for current in waiting:
            for each in _members(current, home):
                if _identity(each) not in seen:
                    seen[_identity(each)] = each
                    waiting.append(each)
                    if callable(each):
                        by_name[_free_name(plain_name(each), by_name)] = each
        return cls(by_name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.by_name,)

    @cached_property
    def _names(self) -> dict[object, str]:
        return {_identity(each): name for name, each in self.by_name.items()}

    def name_of(self, thing: Any) -> str | None:
        return self._names.get(_identity(thing))

    def _own_modules(self) -> set[str]:
        return {name for name in map(_module_of, self.by_name.values()) if _is_own(name, "")}

    def digest(self) -> str:
        """Of which one is first, and of the files that hold them. A notebook or a prompt has only their code."""
        functions = (getattr(each, "__func__", each) for each in self.by_name.values())
        own = [each.__code__ for each in functions if isinstance(each, FunctionType) and _is_own(_module_of(each), "")]
        files = set(filter(os.path.isfile, (code.co_filename for code in own)))
        parts = [Path(name).read_bytes() for name in files]
        parts += [repr(_meaning(code)).encode() for code in own if code.co_filename not in files]
        return sha1(b"".join([plain_name(self.by_name[FIRST_HANDLER]).encode(), *sorted(parts)])).hexdigest()

    def packed(self) -> bytes:
        """For other processes and machines, with the code of every module that is not installed."""
        import cloudpickle

        from gossamer.crawler.scraping.copying import pickled

        with ExitStack() as registered:
            for name in self._own_modules() & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(sys.modules[name])
                registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            try:
                return pickled(self)
            except Exception as error:
                remedy = "Open files and connections inside a handler, or scrape with one worker"
                raise UsageError(f"The handlers cannot be copied to other processes: {error}. {remedy}.") from error


def plain_name(thing: Any) -> str:
    inner = thing.func if isinstance(thing, partial) else thing
    return str(getattr(inner, "__qualname__", type(inner).__qualname__)).rpartition("<locals>.")[2]


def _free_name(name: str, taken: dict[str, Any]) -> str:
    return next(each for number in count(1) if (each := f"{name}#{number}".removesuffix("#1")) not in taken)


def _identity(thing: Any) -> object:
    """A method is made anew each time that it is looked up."""
    return (id(thing.__self__), id(thing.__func__)) if isinstance(thing, MethodType) else id(thing)


def _module_of(thing: Any) -> str:
    inner = thing.func if isinstance(thing, partial) else thing
    return str(inner.__name__ if isinstance(inner, ModuleType) else getattr(inner, "__module__", "builtins"))


def _is_own(module: str, home: str) -> bool:
    """Whether it is the user's code, and no library's."""
    package = module.partition(".")[0]
    if package == "gossamer" or package in sys.stdlib_module_names:
        return False
    return package == home or not (getattr(sys.modules.get(module), "__file__", None) or "").startswith(_INSTALLED)


def _members(thing: Any, home: str) -> Iterator[Any]:
    if isinstance(thing, MethodType):
        yield from (thing.__self__, thing.__func__) if _is_own(_module_of(thing), home) else ()
    elif isinstance(thing, partial):
        yield from (thing.func, *thing.args, *thing.keywords.values())
    elif isinstance(thing, dict | list | tuple):
        if len(thing) <= _MOST_MEMBERS:
            yield from thing.values() if isinstance(thing, dict) else thing
    elif isinstance(thing, FunctionType):
        yield from _used_by(thing, home)
    elif not isinstance(thing, ModuleType) and _is_own(_module_of(thing), home):
        kind = thing if isinstance(thing, type) else type(thing)
        names = (name for base in kind.__mro__ for name, value in vars(base).items() if isinstance(value, _LEADS_ON))
        yield from (getattr(thing, name) for name in names if not name.startswith("__") or name == "__call__")
        yield from () if thing is kind else (kind, *getattr(thing, "__dict__", {}).values())


def _used_by(function: FunctionType, home: str) -> Iterator[Any]:
    """A library's decorator holds the user's function in its closure."""
    used = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is still empty
            used.append(cell.cell_contents)
    names = list(_names_in(function.__code__)) if _is_own(function.__globals__.get("__name__", ""), home) else []
    used += [function.__globals__[name] for name in names if name in function.__globals__]
    for module in (each for each in used if isinstance(each, ModuleType)):  # which goes on into those it adds
        known = set(map(id, used))
        used += [each for name, each in vars(module).items() if name in names and id(each) not in known]
    return iter(used)


def _meaning(value: Any) -> Any:
    """Code without its place, the same in every process."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, list(map(_meaning, value.co_consts))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
