"""Pickles code for other processes, with what cloudpickle drops or refuses: Structs, caches and the names of files."""

import io
import marshal
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from types import CodeType
from typing import Any, get_type_hints

import cloudpickle
import msgspec
from msgspec import Struct

_CACHED: Any = type(lru_cache(len))
_CONFIG = """frozen eq order array_like gc repr_omit_defaults omit_defaults forbid_unknown_fields weakref dict
    cache_hash tag tag_field"""
_MADE_ANEW = ("__struct_", "__msgspec_", "__slots__", "__match_args__", "__annotat", "__dict__", "__weakref__", "_abc_")


def pickled(value: object) -> bytes:
    _Pickler(packed := io.BytesIO()).dump(value)
    return packed.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, cached_property):  # which holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, _CACHED) and super().reducer_override(value.__wrapped__) is not NotImplemented:
            return _make_cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, msgspec.json.Decoder):
            options = {name: getattr(value, name) for name in ("strict", "dec_hook", "float_hook")}
            return partial(type(value), **options), (value.type,)
        usual = super().reducer_override(value)
        if usual is NotImplemented or not isinstance(value, type):
            return usual
        if issubclass(value, Struct):
            return _reduce_struct(value)
        if "__msgspec_cache__" in vars(value):  # a decoder has left it there, and the next makes it anew
            usual[2][0].pop("__msgspec_cache__", None)
        return usual


def _make_cached(function: Any, parameters: Any) -> Any:
    return lru_cache(**parameters)(function)


def _reduce_struct(kind: type[Struct]) -> tuple[Any, ...]:
    """Its types follow later, since they may name the class itself."""
    names, types = kind.__struct_fields__, dict(kind.__annotations__)
    with suppress(NameError):  # another process could not look up what they name
        types = {name: hint for name, hint in get_type_hints(kind, include_extras=True).items() if name in types}
    defaults = dict(zip(names[::-1], kind.__struct_defaults__[::-1], strict=False))
    encoded, fields = dict(zip(names, kind.__struct_encode_fields__, strict=True)), {}
    for name in (name for name in types if name in names):
        default, field = defaults.get(name, msgspec.NODEFAULT), {"name": encoded[name]}
        is_factory = type(default).__name__ == "Factory"
        fields[name] = field | ({"default_factory": default.factory} if is_factory else {"default": default})
    config = {name: getattr(kind.__struct_config__, name) for name in _CONFIG.split()}
    config["kw_only"] = fields.keys().isdisjoint(getattr(kind, "__match_args__", ()))
    members = {key: each for key, each in vars(kind).items() if key not in names and not key.startswith(_MADE_ANEW)}
    made = type(kind), kind.__name__, kind.__bases__, members | {"__qualname__": kind.__qualname__}, fields, config
    return _make_struct, made, types, None, None, _annotate


def _make_struct(meta: type, name: str, bases: tuple[type, ...], members: Any, fields: Any, config: Any) -> Any:
    declared = {key: msgspec.field(**field) for key, field in fields.items()}
    return meta(name, bases, members | declared | {"__annotations__": dict.fromkeys(fields, Any)}, **config)


def _annotate(kind: type, types: dict[str, Any]) -> None:
    kind.__annotations__ = types
