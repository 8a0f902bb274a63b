"""The site audit: a row for each place where something is wrong, and an account of what was not checked."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.reports.audit.findings import FIELDS, FindingStore, Group
from gossamer.reports.audit.gaps import NO_PAGES, UNREADABLE, Gap, lacking
from gossamer.reports.audit.kinds import KINDS, chosen_kinds, needs_of
from gossamer.reports.audit.running import run_checks, stale_kinds
from gossamer.store.reader import CrawlReader

__all__ = ["FIELDS", "Audit", "Group"]

Baseline = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


class Audit:
    """Iterate for the rows. With a baseline (a saved audit, an earlier crawl's folder, or rows) only new ones count."""

    def __init__(
        self, analyser: Analyser, kinds: str | Iterable[str] | None = None, baseline: Baseline | None = None
    ) -> None:
        self.analyser, self.kinds, self._baseline = analyser, chosen_kinds(kinds) or list(KINDS), baseline
        self.known = 0  # findings that the baseline left out
        self.has_baseline = baseline is not None
        self._checked: FindingStore | None = None

    @property
    def _all(self) -> FindingStore:
        """Brought up to date each time that the analyser opens it."""
        if (store := self.analyser.file("findings", FindingStore)) is not self._checked:
            self.analyser.update(*needs_of(self.kinds))
            self.analyser.check_readable()
            if self.analyser.refresh and (stale := stale_kinds(self.analyser, store, self.kinds)):
                run_checks(self.analyser, store, stale)
            self._checked = store
        return store

    @property
    def _store(self) -> FindingStore:
        return self._new if self.has_baseline else self._all

    @cached_property
    def _new(self) -> FindingStore:
        from gossamer.reports.audit.baseline import only_new

        new = FindingStore(None)
        rows = (row for kind in self.kinds for row in self._all.rows(kind))
        with new.transaction():
            new.replace(self.kinds, ((*row.values(), None) for row in only_new(rows, self._known_rows())))
        self.known = sum(self._all.totals(kind)[0] - new.totals(kind)[0] for kind in self.kinds)
        return new

    def _known_rows(self) -> Iterator[Mapping[str, Any]]:
        from gossamer.reports.audit.baseline import read_baseline

        if not isinstance(baseline := self._baseline, str | os.PathLike):
            yield from baseline or ()
        elif Path(baseline).is_dir():
            with CrawlReader(baseline) as reader, Analyser(reader, progress=self.analyser.progress) as earlier:
                yield from Audit(earlier, self.kinds)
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
            return self._store.rows(kinds[0], cause, page, offset, limit)
        while kinds and cause is None and page is None and offset >= (whole := self._store.totals(kinds[0])[0]):
            kinds, offset = kinds[1:], offset - whole
        rows = (row for each in kinds for row in self._store.rows(each, cause, page))
        return islice(rows, offset, None if limit is None else offset + limit)

    def groups(self, kind: str | None = None, offset: int = 0, limit: int | None = None) -> list[Group]:
        """The findings by cause: by kind, then the largest first."""
        groups: list[Group] = []
        for each in self._among(kind):
            groups += self._store.groups(each, offset, None if limit is None else limit - len(groups))
            offset = max(offset - self._store.totals(each)[1], 0)
        return groups

    def _among(self, kind: str | None) -> list[str]:
        return self.kinds if kind is None else [each for each in chosen_kinds(kind) if each in self.kinds]

    def counts(self) -> dict[str, int]:
        """The number of places for each kind that has any."""
        return {kind: places for kind in self.kinds if (places := self._store.totals(kind)[0])}

    def cause_count(self, kind: str) -> int:
        return self._store.totals(kind)[1]

    def gaps(self) -> list[Gap]:
        """What the audit cannot vouch for, and how to change that."""
        gaps = dict.fromkeys(gap for kind in self.kinds for gap in self._all.gaps(kind))
        gaps = dict.fromkeys([*lacking(self.analyser.reader), *gaps])
        if unread := self.analyser.unreadable():
            gaps = {UNREADABLE.of(*unread): None} | gaps
        return [*gaps] if self.analyser.reader.tally().pages else [NO_PAGES, *gaps]

    def not_checked(self) -> list[str]:
        """The gaps in words."""
        return list(map(str, self.gaps()))
