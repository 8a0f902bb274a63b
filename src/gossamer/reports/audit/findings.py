"""The audit's findings, stored so that any page of them, or of their groups, is one indexed read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from gossamer.offline.cache import DerivedFile
from gossamer.reports.audit.gaps import Gap
from gossamer.store.database import first

FIELDS = ("kind", "url", "page", "line", "column", "text", "detail", "cause")
LEAST_FAMILY = 3  # so many causes of one family are reported as one

_COLUMNS = "kind, url, page, line, col, text, detail, (SELECT cause FROM causes WHERE id = f.cause)"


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
      cause INTEGER);
    CREATE INDEX IF NOT EXISTS by_kind ON findings (kind);
    CREATE INDEX IF NOT EXISTS by_cause ON findings (cause);
    CREATE INDEX IF NOT EXISTS by_page ON findings (page);
    CREATE TABLE IF NOT EXISTS causes (
      id INTEGER PRIMARY KEY, kind TEXT, cause TEXT, places INTEGER, pages INTEGER, targets INTEGER, example INTEGER,
      UNIQUE (kind, cause));
    CREATE INDEX IF NOT EXISTS by_size ON causes (kind, places DESC, cause)
    """

    def replace(self, kinds: Sequence[str], findings: Iterable[Sequence[Any]]) -> None:
        """Within a transaction: these are now all the findings of these kinds, each its FIELDS and a family."""
        run = self.db.execute
        for kind in kinds:
            run("DELETE FROM findings WHERE kind = ?", (kind,))
            run("DELETE FROM causes WHERE kind = ?", (kind,))
        run("CREATE TEMP TABLE fresh (kind, url, page, line, col, text, detail, cause, family)")
        for finding in findings:  # not executemany: the findings' source may itself use this connection
            run("INSERT INTO fresh VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", finding)
        run(
            "UPDATE fresh SET cause = family WHERE family IS NOT NULL AND kind || family IN (SELECT kind || family "
            f"FROM fresh WHERE family IS NOT NULL GROUP BY kind, family HAVING count(DISTINCT cause) >= {LEAST_FAMILY})"
        )
        run(
            "INSERT INTO causes SELECT NULL, kind, cause, count(*), count(DISTINCT page), count(DISTINCT url), NULL "
            "FROM fresh GROUP BY kind, cause"
        )
        run(
            "INSERT INTO findings SELECT NULL, f.kind, url, page, line, col, text, detail, c.id "
            "FROM fresh f JOIN causes c ON c.kind = f.kind AND c.cause = f.cause ORDER BY f.kind, page, line, col, url"
        )
        run("UPDATE causes SET example = (SELECT min(id) FROM findings WHERE cause = causes.id) WHERE example IS NULL")
        run("DROP TABLE temp.fresh")

    def rows(
        self, kind: str, cause: str | None = None, page: str | None = None, offset: int = 0, limit: int | None = None
    ) -> Iterator[dict[str, Any]]:
        where, values = ["kind = ?" if cause is None and page is None else "+kind = ?"], [kind]
        if cause is not None:
            where.append("cause = (SELECT id FROM causes WHERE kind = ? AND cause = ?)")
            values += [kind, cause]
        if page is not None:
            where.append("page = ?")
            values.append(page)
        query = f"SELECT {_COLUMNS} FROM findings f WHERE {' AND '.join(where)} ORDER BY id LIMIT ? OFFSET ?"
        for row in self.db.execute(query, (*values, -1 if limit is None else limit, offset)):
            yield dict(zip(FIELDS, row, strict=True))

    def groups(self, kind: str, offset: int = 0, limit: int | None = None) -> Iterator[Group]:
        """The largest first."""
        query = "SELECT cause, places, pages, targets, example FROM causes WHERE kind = ? ORDER BY places DESC, cause"
        for *group, example in self.db.execute(
            f"{query} LIMIT ? OFFSET ?", (kind, -1 if limit is None else limit, offset)
        ):
            row = self.db.execute(f"SELECT {_COLUMNS} FROM findings f WHERE id = ?", (example,)).fetchone()
            yield Group._make([kind, *group, dict(zip(FIELDS, row, strict=True))])

    def totals(self, kind: str) -> tuple[int, int]:
        """The numbers of places and of causes."""
        places, causes = self.db.execute(
            "SELECT total(places), count(*) FROM causes WHERE kind = ?", (kind,)
        ).fetchone()
        return int(places), causes

    def gaps(self, kind: str) -> list[Gap]:
        return msgspec.json.decode(self.note(f"unchecked {kind}") or "[]", type=list[Gap])

    def set_gaps(self, kind: str, gaps: list[Gap]) -> None:
        self.set_note(f"unchecked {kind}", msgspec.json.encode(gaps).decode())

    @contextmanager
    def scratch(self) -> Iterator["Scratch"]:
        self.db.execute("CREATE TEMP TABLE scratch (name TEXT, key TEXT, value, PRIMARY KEY (name, key)) WITHOUT ROWID")
        yield Scratch(self)
        self.db.execute("DROP TABLE temp.scratch")


class Scratch:
    """Named maps in a temporary file, for what a check must remember about every URL."""

    def __init__(self, file: DerivedFile) -> None:
        self._db = file.db

    def add(self, name: str, key: str, value: str = "") -> bool:
        """Keep the first value for a key, and say whether this was it."""
        return self._db.execute("INSERT OR IGNORE INTO scratch VALUES (?, ?, ?)", (name, key, value)).rowcount > 0

    def get(self, name: str, key: str) -> str | None:
        value: str | None = first(self._db, "SELECT value FROM scratch WHERE name = ? AND key = ?", name, key)
        return value

    def items(self, name: str) -> Iterator[tuple[str, str]]:
        return iter(self._db.execute("SELECT key, value FROM scratch WHERE name = ?", (name,)))

    def count_values(self, name: str) -> dict[str, int]:
        return dict(
            self._db.execute("SELECT value, count(*) FROM scratch WHERE name = ? GROUP BY 1 ORDER BY 2 DESC", (name,))
        )
