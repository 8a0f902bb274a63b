"""The reports. Each module here is one: it has the report's name, and its docstring is its line in the help."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gossamer.reports.base import Listing, Report


@cache
def summaries() -> dict[str, str]:
    """Each report's docstring by its name. No report is imported for this: compiled code begins with its docstring."""
    specs: list[Any] = [each.module_finder.find_spec(each.name, None) for each in iter_modules(__path__)]
    return {spec.name: spec.loader.get_code(spec.name).co_consts[0] for spec in specs}


def report_named(name: str) -> "type[Report]":
    from gossamer.reports.base import Report

    return [each for each in _declared_in(name) if issubclass(each, Report)][-1]


@cache
def listings() -> "dict[str, type[Listing]]":
    """What the HTTP service lists, by route."""
    return {each.route: each for name in summaries() for each in _declared_in(name) if each.route}


@cache
def row_listings() -> "dict[str, type[Listing]]":
    """All that has rows, by name: each report, or the listing that is served in its place, and the other listings."""
    from gossamer.reports.base import Listing

    reports = {name: each for name in summaries() if (each := report_named(name)).rows is not Listing.rows}
    return reports | {route: each for route, each in listings().items() if each not in reports.values()}


def _declared_in(name: str) -> "list[type[Listing]]":
    from gossamer.reports.base import Listing

    module = import_module(f"{__name__}.{name}")
    own = [each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__]
    return [each for each in own if issubclass(each, Listing)]
