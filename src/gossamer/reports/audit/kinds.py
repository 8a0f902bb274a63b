"""Every check and kind of finding, most serious first, and what a user may call them."""

from collections.abc import Collection, Iterable
from importlib import import_module
from pkgutil import iter_modules

from gossamer.errors import UsageError
from gossamer.page.analysis import Analysis
from gossamer.reports.audit import checks
from gossamer.reports.audit.check import Check
from gossamer.reports.audit.findings import SEVERITIES
from gossamer.spec.problems import closest


def _declared_checks() -> dict[str, Check]:
    modules = (import_module(f"{checks.__name__}.{module.name}") for module in iter_modules(checks.__path__))
    declared: list[Check] = [check for module in modules for check in module.CHECKS]
    by_name = {check.name: check for check in sorted(declared, key=lambda check: (check.kind.rank, check.kind.name))}
    assert len(by_name) == len(declared), "two checks have one name"
    return by_name


CHECKS = _declared_checks()
KINDS = {check.kind.name: check.kind for check in CHECKS.values()}
SHORTHANDS = {
    "any": tuple(KINDS),
    "all": tuple(KINDS),
    "broken": ("broken_link", "broken_asset", "missing_anchor", "invalid_url", "redirect_loop", "soft_404"),
}


def checks_of(kinds: Collection[str]) -> list[Check]:
    return [check for check in CHECKS.values() if check.kind.name in kinds]


def needs_of(kinds: Collection[str]) -> list[Analysis]:
    return list(dict.fromkeys(analysis for check in checks_of(kinds) for analysis in check.needs))


def chosen_checks(names: str | Iterable[str] | None) -> list[str]:
    """The checks that these kinds, checks and severities, or lists of them with commas, stand for."""
    chosen: set[str] = set()
    for text in [names] if isinstance(names, str) else names or ():
        for name in text.lower().replace("-", "_").replace(",", " ").split() or [""]:
            kinds = SHORTHANDS.get(name, (name,))
            named = [c.name for c in CHECKS.values() if c.kind.name in kinds or name in (c.name, c.severity)]
            if not named:
                close = closest(name, [*KINDS, *CHECKS, *SEVERITIES])
                hint = f"Did you mean {close}?" if close else f"Use any, broken, or one of: {', '.join(KINDS)}."
                raise UsageError(f"{name!r} is not a kind of finding. {hint}")
            chosen.update(named)
    return [check for check in CHECKS if check in chosen]


def kinds_of(checks: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(CHECKS[check].kind.name for check in checks))


def chosen_kinds(names: str | Iterable[str] | None) -> list[str]:
    return kinds_of(chosen_checks(names))
