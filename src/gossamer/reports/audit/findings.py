"""The audit's findings, stored so that any page of them, or of their groups, is one indexed read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gossamer.offline.cache import DerivedFile
from gossamer.reports.audit.gaps import Gap
from gossamer.store.database import first

FIELDS = ("kind", "url", "page", "line", "column", "text", "detail", "cause", "check", "severity", "fix", "suggestion")
SEVERITIES = ("error", "warning", "notice")
LEAST_FAMILY = 3  # so many causes of one family are reported as one

_FRESH = "kind, url, page, line, col, text, detail, cause, name, severity, fix, suggestion, family"
_ROWS = (
    "SELECT f.kind, url, page, line, col, text, detail, c.cause, name, severity, "
    "coalesce('Link to ' || suggestion || ', which was probably meant.', fix), suggestion "
    "FROM findings f CROSS JOIN causes c ON c.id = f.cause"
)
# A member on far more pages than the rest is in a menu or a template, which is an edit of its own.
_JOIN_FAMILIES = f"""
WITH members AS (
  SELECT name, family, cause, count(DISTINCT page) AS pages FROM fresh WHERE family IS NOT NULL GROUP BY 1, 2, 3
), weighed AS (
  SELECT *, pages > 2 * avg(pages) OVER (PARTITION BY name, family) + 1 AS apart FROM members
), counted AS (
  SELECT *, count(*) OVER (PARTITION BY name, family) AS size FROM weighed WHERE NOT apart
)
UPDATE fresh SET cause = family
WHERE (name, family, cause) IN (SELECT name, family, cause FROM counted WHERE size >= {LEAST_FAMILY})
"""
_GRADE = f"CASE severity {' '.join(f'WHEN {name!r} THEN {grade}' for grade, name in enumerate(SEVERITIES))} END"


def _among(checks: Sequence[str]) -> str:
    """Names of declared checks, never a user's text."""
    return f"+name IN ({', '.join(map(repr, checks))})"


class Group(NamedTuple):
    kind: str
    cause: str
    places: int
    pages: int
    targets: int
    example: dict[str, Any]


class FindingStore(DerivedFile):
    SCHEMA = """
    CREATE TABLE IF NOT EXISTS findings (
      id INTEGER PRIMARY KEY, kind TEXT, url TEXT, page TEXT, line INTEGER, col INTEGER, text TEXT, detail TEXT,
      cause INTEGER, suggestion TEXT);
    CREATE INDEX IF NOT EXISTS by_kind ON findings (kind);
    CREATE INDEX IF NOT EXISTS by_cause ON findings (cause);
    CREATE INDEX IF NOT EXISTS by_page ON findings (page);
    CREATE TABLE IF NOT EXISTS causes (
      id INTEGER PRIMARY KEY, kind TEXT, cause TEXT, name TEXT, severity TEXT, fix TEXT, grade INTEGER,
      places INTEGER, pages INTEGER, targets INTEGER, example INTEGER, UNIQUE (kind, cause, name));
    CREATE INDEX IF NOT EXISTS by_size ON causes (kind, grade, places DESC, cause)
    """

    def __init__(self, path: Path | None) -> None:
        super().__init__(path)
        if self._is_outdated():
            with self.transaction():
                for statement in ("DROP TABLE findings", "DROP TABLE causes", *self.SCHEMA.split(";")):
                    self.db.execute(statement)
                self.forget_notes()

    def _is_outdated(self) -> bool:
        """The first release stored no checks."""
        return not first(self.db, "SELECT 1 FROM pragma_table_info('causes') WHERE name = 'severity'")

    def replace(self, kinds: Sequence[str], findings: Iterable[Sequence[Any]]) -> None:
        """Within a transaction: these are now all the findings of these kinds, each its FIELDS and a family."""
        run = self.db.execute
        for kind in kinds:
            run("DELETE FROM findings WHERE kind = ?", (kind,))
            run("DELETE FROM causes WHERE kind = ?", (kind,))
        run(f"CREATE TEMP TABLE fresh ({_FRESH})")
        insert = f"INSERT INTO fresh VALUES ({'?, ' * len(FIELDS)}?)"
        for finding in findings:  # not executemany: the findings' source may itself use this connection
            run(insert, finding)
        run(_JOIN_FAMILIES)
        run(
            f"INSERT INTO causes SELECT NULL, kind, cause, name, severity, fix, {_GRADE}, count(*), "
            "count(DISTINCT page), count(DISTINCT url), NULL FROM fresh GROUP BY kind, cause, name"
        )
        run(
            "INSERT INTO findings SELECT NULL, kind, url, page, line, col, text, detail, c.id, suggestion "
            "FROM fresh JOIN causes c USING (kind, cause, name) ORDER BY kind, page, line, col, url, name"
        )
        run("UPDATE causes SET example = (SELECT min(id) FROM findings WHERE cause = causes.id) WHERE example IS NULL")
        run("DROP TABLE temp.fresh")

    def rows(
        self,
        kind: str,
        checks: Sequence[str],
        cause: str | None = None,
        page: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        where, values = ["f.kind = ?" if cause is None and page is None else "+f.kind = ?"], [kind]
        where.append(_among(checks))
        if cause is not None:
            where.append("f.cause IN (SELECT id FROM causes WHERE kind = ? AND cause = ?)")
            values += [kind, cause]
        if page is not None:
            where.append("page = ?")
            values.append(page)
        query = f"{_ROWS} WHERE {' AND '.join(where)} ORDER BY f.id LIMIT ? OFFSET ?"
        for row in self.db.execute(query, (*values, -1 if limit is None else limit, offset)):
            yield dict(zip(FIELDS, row, strict=True))

    def groups(self, kind: str, checks: Sequence[str], offset: int = 0, limit: int | None = None) -> Iterator[Group]:
        """The most severe first, and then the largest."""
        order = "ORDER BY grade, places DESC, cause LIMIT ? OFFSET ?"
        return self._groups(
            f"WHERE kind = ? AND {_among(checks)} {order}", kind, -1 if limit is None else limit, offset
        )

    def widest(self, kind: str, check: str, limit: int) -> Iterator[Group]:
        """A check's causes that touch the most pages."""
        order = "ORDER BY pages DESC, places DESC, cause LIMIT ?"
        return self._groups(f"WHERE kind = ? AND name = ? {order}", kind, check, limit)

    def _groups(self, choice: str, *values: object) -> Iterator[Group]:
        query = f"SELECT kind, cause, places, pages, targets, example FROM causes {choice}"
        for *group, example in self.db.execute(query, values):
            row = self.db.execute(f"{_ROWS} WHERE f.id = ?", (example,)).fetchone()
            yield Group._make([*group, dict(zip(FIELDS, row, strict=True))])

    def totals(self, kind: str, checks: Sequence[str]) -> tuple[int, int]:
        """The numbers of places and of causes."""
        places, causes = self.db.execute(
            f"SELECT total(places), count(*) FROM causes WHERE kind = ? AND {_among(checks)}", (kind,)
        ).fetchone()
        return int(places), causes

    def places(self, kind: str, checks: Sequence[str], cause: str) -> int:
        query = f"SELECT total(places) FROM causes WHERE kind = ? AND cause = ? AND {_among(checks)}"
        return int(first(self.db, query, kind, cause))

    def totals_by_check(self, kind: str) -> dict[str, tuple[int, int]]:
        query = "SELECT name, sum(places), count(*) FROM causes WHERE kind = ? GROUP BY name"
        return {name: (places, causes) for name, places, causes in self.db.execute(query, (kind,))}

    def gaps(self, kind: str) -> list[Gap]:
        return msgspec.json.decode(self.note(f"unchecked {kind}") or "[]", type=list[Gap])

    def set_gaps(self, kind: str, gaps: list[Gap]) -> None:
        self.set_note(f"unchecked {kind}", msgspec.json.encode(gaps).decode())
