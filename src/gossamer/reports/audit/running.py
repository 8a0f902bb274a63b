"""Runs the checks whose findings are out of date, and stores what they find."""

from collections.abc import Iterator, Sequence
from typing import Any

from gossamer.offline.analyser import Analyser
from gossamer.reports.audit.check import CheckRun
from gossamer.reports.audit.findings import FindingStore
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.kinds import CHECKS, KINDS, checks_of, needs_of


def stale_kinds(analyser: Analyser, store: FindingStore, kinds: Sequence[str]) -> list[str]:
    return [kind for kind in kinds if store.note(f"stamp {kind}") != _stamp(analyser, kind)]


def _stamp(analyser: Analyser, kind: str) -> str:
    """A new check, or a page that could not be read before, also makes the findings stale."""
    return " ".join([analyser.stamp(*needs_of([kind])), *(check.name for check in checks_of([kind]))])


def run_checks(analyser: Analyser, store: FindingStore, wanted: Sequence[str]) -> None:
    """Renew these kinds, and any other that the same functions find all of."""
    gaps: dict[object, list[Gap]] = {check.find: [] for check in checks_of(wanted)}
    kinds = [kind for kind in KINDS if all(check.find in gaps for check in checks_of([kind]))]

    def rows() -> Iterator[tuple[Any, ...]]:
        for find in dict.fromkeys(check.find for check in checks_of(kinds)):
            with store.scratch() as scratch:
                for name, page, detail, cause, family, url, *place in find(run := CheckRun(analyser, scratch)):
                    if (kind := CHECKS[name].kind.name) in kinds:
                        yield kind, url or page, page, *place, detail, cause, family
                gaps[find] = run.left_out()

    analyser.update(*(analysis for check in CHECKS.values() if check.find in gaps for analysis in check.needs))
    stamps = {kind: _stamp(analyser, kind) for kind in kinds}  # before the work: another process may add results
    with store.transaction():
        if stale_kinds(analyser, store, wanted):  # unless another process has just done it
            store.replace(kinds, rows())
            for kind in kinds:
                left_out = [gap for check in checks_of([kind]) for gap in gaps[check.find]]
                store.set_gaps(kind, list(dict.fromkeys([*left_out, *_not_gathered(analyser, kind)])))
                store.set_note(f"stamp {kind}", stamps[kind])


def _not_gathered(analyser: Analyser, kind: str) -> Iterator[Gap]:
    for check in checks_of([kind]):
        yield from check.gaps(analyser.reader)
