"""The data that goes with a request, on disk. It comes back as it went, and reading it can run no foreign code."""

import datetime
import io
import pickle
from collections import Counter, OrderedDict, defaultdict
from decimal import Decimal
from types import BuiltinFunctionType, FunctionType
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import astuple
from turbohtml import Node

from gossamer.crawler.scraping.handlers import Handlers

_TIMES = (datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone, ZoneInfo)


def _rebuild(kind: type[Struct], values: tuple[Any, ...]) -> Struct:
    return kind(**dict(zip(kind.__struct_fields__, values, strict=True)))


_CONTAINERS = (Counter, OrderedDict, defaultdict, list, dict, set, int, float, str)  # and a defaultdict's factories
_KNOWN = {each.__name__: each for each in (*_TIMES, *_CONTAINERS, Decimal, _rebuild)}
_KNOWN_NAMES = {each: f".{name}" for name, each in _KNOWN.items()}


class _Packer(pickle.Pickler):
    """Classes and functions go by the names that the handlers know them under."""

    handlers: Handlers

    def persistent_id(self, value: Any) -> str | None:
        if not isinstance(value, type | FunctionType | BuiltinFunctionType):
            return None
        if (name := _KNOWN_NAMES.get(value) or self.handlers.name_of(value)) is None:
            raise TypeError(
                f"it cannot hold {value.__name__}; pass text, numbers, dates, lists, dicts or your own items"
            )
        return name

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Node):
            raise TypeError("it cannot hold an element; pass its .text")
        if isinstance(value, Struct):
            return _rebuild, (type(value), astuple(value))
        return (ZoneInfo, (value.key,)) if isinstance(value, ZoneInfo) else NotImplemented


class _Unpacker(pickle.Unpickler):
    handlers: Handlers

    def persistent_load(self, name: str) -> Any:
        known = _KNOWN.get(name[1:]) if name.startswith(".") else self.handlers.by_name.get(name)
        if known is None:
            raise LookupError(f"the request's data holds a {name}, which the scraper no longer has")
        return known

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError("the request's data is damaged")


def pack_data(data: dict[str, Any], handlers: Handlers) -> bytes:
    if not data:
        return b""
    packer = _Packer(packed := io.BytesIO(), 5)
    packer.handlers, packer.fast = handlers, True  # with no memo, equal data gives equal bytes
    try:
        packer.dump(data)
    except (TypeError, ValueError, pickle.PicklingError) as error:
        raise TypeError(f"a request's data is stored, and {error}") from None
    return packed.getvalue()


def unpack_data(packed: bytes, handlers: Handlers) -> dict[str, Any]:
    if not packed:
        return {}
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.handlers = handlers
    return dict(unpacker.load())
