"""What a crawl must do again when its spec changes."""

from functools import reduce
from typing import Any

from gossamer.spec.fields import Field, Redo
from gossamer.spec.model import CrawlSpec
from gossamer.spec.options import FIELDS

__all__ = ["Redo", "redo_after"]


def redo_after(old: CrawlSpec, new: CrawlSpec) -> Redo:
    """The work that brings a crawl made under `old` in line with `new`. It always includes RANK."""
    redo = Redo.RANK
    for field in FIELDS.values():
        (before, was_on), (after, is_on) = _state(old, field), _state(new, field)
        if before != after and field.option.redo != Redo.RANK:
            redo |= Redo.JUDGE
        if is_on and is_on != was_on:
            redo |= field.option.redo
    return redo


def _state(spec: CrawlSpec, field: Field) -> tuple[Any, object]:
    """The field's value, and what is turned on, if anything."""
    part = reduce(getattr, field.place[:-1], spec)
    value, turns_on = getattr(part, field.name), field.option.turns_on
    return value, turns_on(part) if turns_on else value != field.default and (value,)
