"""The site audit: a row for each place where something is wrong, and an account of what was not checked."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.reports.audit.findings import FIELDS, SEVERITIES, FindingStore, Group
from gossamer.reports.audit.gaps import NO_PAGES, UNREADABLE, Gap, lacking
from gossamer.reports.audit.kinds import CHECKS, chosen_checks, chosen_kinds, kinds_of, needs_of
from gossamer.reports.audit.running import run_checks, stale_kinds
from gossamer.reports.audit.settings import AuditSettings, Config, read_settings
from gossamer.reports.audit.source import Source
from gossamer.store.reader import CrawlReader

__all__ = ["FIELDS", "Audit", "Group"]

Baseline = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


class Audit:
    """Iterate for the rows. With a baseline (a saved audit, an earlier crawl's folder, or rows) only new ones count."""

    def __init__(
        self,
        analyser: Analyser,
        kinds: str | Iterable[str] | None = None,
        baseline: Baseline | None = None,
        config: Config | None = None,
        source: Source | None = None,
    ) -> None:
        self.source = source or Source()
        self.analyser, self._baseline, self._config = analyser, baseline, config
        self.checks = chosen_checks(kinds) or list(CHECKS)
        self.kinds = kinds_of(self.checks)
        self.known = 0  # findings that the baseline left out
        self.has_baseline = baseline is not None
        self._checked: FindingStore | None = None

    @cached_property
    def _settings(self) -> AuditSettings:
        return read_settings(self._config)

    @property
    def _all(self) -> FindingStore:
        """Brought up to date each time that the analyser opens it."""
        analyser = self.analyser
        if (store := analyser.file("findings", FindingStore)) is not self._checked:
            settings = self._settings if analyser.refresh else None  # a mistake in them is told before the long work
            analyser.update(*needs_of(self.kinds))
            analyser.check_readable()
            if settings and (stale := stale_kinds(analyser, store, self.kinds, settings)):
                run_checks(analyser, store, stale, settings, self.source)
            self._checked = store
        return store

    @property
    def _store(self) -> FindingStore:
        return self._new if self.has_baseline else self._all

    @cached_property
    def _new(self) -> FindingStore:
        """Only the findings of the chosen checks that the baseline lacks."""
        from gossamer.reports.audit.baseline import only_new

        chosen = FindingStore(None)
        rows = (row for kind in self.kinds for row in self._all.rows(kind, self.checks))
        known = map(self.source.restate, self._known_rows())
        new = ({**row, "fix": CHECKS[row["check"]].fix} for row in only_new(rows, known))
        with chosen.transaction():
            chosen.replace(self.kinds, ((*row.values(), None) for row in new))
        before, after = (sum(places for places, _ in self._by_check(each).values()) for each in (self._all, chosen))
        self.known = before - after
        return chosen

    def _known_rows(self) -> Iterator[Mapping[str, Any]]:
        from gossamer.reports.audit.baseline import read_baseline

        if not isinstance(baseline := self._baseline, str | os.PathLike):
            yield from baseline or ()
        elif Path(baseline).is_dir():
            with CrawlReader(baseline) as reader, Analyser(reader, progress=self.analyser.progress) as earlier:
                yield from Audit(earlier, self.checks, config=self._settings)
                if unread := earlier.unreadable():  # or its findings would count as new
                    raise GossamerError(f"{baseline} cannot be the baseline, since {unread}")
        else:
            yield from read_baseline(baseline)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.rows()

    def rows(
        self,
        kind: str | None = None,
        cause: str | None = None,
        page: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """By kind, then by page and line."""
        kinds = self._among(kind)
        if len(kinds) == 1:
            return self._store.rows(kinds[0], self.checks, cause, page, offset, limit)
        while kinds and cause is None and page is None and offset >= (whole := self._totals(kinds[0])[0]):
            kinds, offset = kinds[1:], offset - whole
        rows = (row for each in kinds for row in self._store.rows(each, self.checks, cause, page))
        return islice(rows, offset, None if limit is None else offset + limit)

    def groups(self, kind: str | None = None, offset: int = 0, limit: int | None = None) -> list[Group]:
        """The findings by cause: by kind, then the most severe and the largest first."""
        groups: list[Group] = []
        for each in self._among(kind):
            groups += self._store.groups(each, self.checks, offset, None if limit is None else limit - len(groups))
            offset = max(offset - self._totals(each)[1], 0)
        return groups

    def repairs(self, limit: int = 10, checks: Iterable[str] | None = None) -> list[Group]:
        """The causes that matter most: errors by the pages they touch, then the widest of each other check in turn."""
        ranked = []
        for check in map(CHECKS.__getitem__, self.checks if checks is None else checks):
            grade = SEVERITIES.index(check.severity)
            for turn, group in enumerate(self._store.widest(check.kind.name, check.name, limit)):
                ranked.append(((grade and 2 * grade + turn, grade, -group.pages, -group.places), group))
        return [group for _, group in sorted(ranked, key=lambda pair: pair[0])[:limit]]

    def _among(self, kind: str | None) -> list[str]:
        return self.kinds if kind is None else [each for each in chosen_kinds(kind) if each in self.kinds]

    def _totals(self, kind: str) -> tuple[int, int]:
        return self._store.totals(kind, self.checks)

    def counts(self) -> dict[str, int]:
        """The number of places for each kind that has any."""
        return {kind: places for kind in self.kinds if (places := self._totals(kind)[0])}

    def by_check(self) -> dict[str, tuple[int, int]]:
        """The numbers of places and of causes, for each check that has any."""
        return self._by_check(self._store)

    def _by_check(self, store: FindingStore) -> dict[str, tuple[int, int]]:
        totals = {check: pair for kind in self.kinds for check, pair in store.totals_by_check(kind).items()}
        return {check: totals[check] for check in self.checks if check in totals}

    @property
    def ignored(self) -> int:
        """The findings that ignore rules left out."""
        return sum(int(self._all.note(f"ignored {check}") or 0) for check in self.checks)

    def cause_count(self, kind: str) -> int:
        return self._totals(kind)[1]

    def _places(self, cause: str | None) -> int:
        if cause is None:
            return sum(self.counts().values())
        return sum(self._store.places(kind, self.checks, cause) for kind in self.kinds)

    def gaps(self) -> list[Gap]:
        """What the audit cannot vouch for, and how to change that."""
        gaps = dict.fromkeys(gap for kind in self.kinds for gap in self._all.gaps(kind))
        gaps = dict.fromkeys(self.source.gaps(dict.fromkeys([*lacking(self.analyser.reader), *gaps])))
        if unread := self.analyser.unreadable():
            gaps = {UNREADABLE.of(*unread): None} | gaps
        return [*gaps] if self.analyser.reader.tally().pages else [NO_PAGES, *gaps]

    def not_checked(self) -> list[str]:
        """The gaps in words."""
        return list(map(str, self.gaps()))
