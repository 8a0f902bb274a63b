"""What changed between two specs, field by field."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gossamer.spec.fields import Part, fields_of
from gossamer.spec.model import CrawlSpec, plain

_VERSION_FIELDS = ("crawl_specification_identifier", "previous_specification_identifier")


class Difference(NamedTuple):
    """`change` is changed or reordered for a field, and added or removed for one item of a list."""

    field: str
    change: str
    old: Any
    new: Any


def differences(old: CrawlSpec, new: CrawlSpec) -> Iterator[Difference]:
    """The identifiers of the two versions themselves are left out."""
    return _between(old, new, "")


def _between(old: Any, new: Any, path: str) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old, Part):
        for field in fields_of(type(old)):
            if field.name not in _VERSION_FIELDS:
                inner = f"{path}.{field.path}".lstrip(".")
                yield from _between(getattr(old, field.name), getattr(new, field.name), inner)
    elif isinstance(old, tuple):
        before, after = set(old), set(new)
        yield from (Difference(path, "removed", plain(item), None) for item in old if item not in after)
        yield from (Difference(path, "added", None, plain(item)) for item in new if item not in before)
        if [item for item in old if item in after] != [item for item in new if item in before]:
            yield Difference(path, "reordered", plain(old), plain(new))
    else:
        yield Difference(path, "changed", plain(old), plain(new))
