"""The steps from each format of a shard's database to the next. A database says its format in `user_version`.

A folder's manifest is raised first, so that no older release writes to it again. Each database follows when it is
first opened for writing, in one transaction, so a kill leaves it wholly in the old format, which can still be read.
"""

import sqlite3
from typing import NamedTuple

from gossamer import reasons


class Step(NamedTuple):
    upgrade: str  # it leaves `changed` alone: the rows say what they said before
    read_as_is: str = ""  # temporary tables and views, through which a reader sees what the upgrade would add


SHAPES = """
CREATE TABLE shapes (
  site TEXT, shape TEXT, asked INTEGER, fruitful INTEGER, barren INTEGER, skipped INTEGER, changed INTEGER NOT NULL,
  PRIMARY KEY (site, shape));
CREATE INDEX shapes_changed ON shapes (changed);
"""
DECLARED = """
CREATE TABLE declared (source INTEGER PRIMARY KEY, targets BLOB, changed INTEGER NOT NULL);
CREATE INDEX declared_changed ON declared (changed);
"""
ROUNDS = """
CREATE TABLE past (
  name TEXT, key, round INTEGER, row BLOB, changed INTEGER NOT NULL, PRIMARY KEY (name, key, round)) WITHOUT ROWID;
CREATE TABLE visits (
  url INTEGER, round INTEGER, at REAL, result TEXT, status INTEGER, reason TEXT, conditions TEXT, steady INTEGER,
  edited INTEGER, changed INTEGER NOT NULL, PRIMARY KEY (url, round)) WITHOUT ROWID;
CREATE TABLE due (url INTEGER PRIMARY KEY, host INTEGER, priority REAL, dated INTEGER, changed INTEGER NOT NULL);
CREATE INDEX due_queue ON due (host, priority DESC) WHERE priority NOT NULL;
CREATE INDEX past_changed ON past (changed);
CREATE INDEX visits_changed ON visits (changed);
CREATE INDEX due_changed ON due (changed);
"""
COOKIES = """
CREATE TABLE cookies (site TEXT PRIMARY KEY, round INTEGER, cookies BLOB, changed INTEGER NOT NULL);
CREATE INDEX cookies_changed ON cookies (changed);
"""
CALLS = """
CREATE TABLE calls (
  id INTEGER PRIMARY KEY, url INTEGER, name TEXT, generation INTEGER, state INTEGER, other_data INTEGER DEFAULT 0,
  failed_before INTEGER DEFAULT 0, count INTEGER DEFAULT 0, changed INTEGER NOT NULL, call BLOB, items BLOB,
  UNIQUE (url, name));
CREATE INDEX calls_ready ON calls (generation) WHERE state = 1;
CREATE INDEX calls_changed ON calls (changed);
"""
EXCERPTS = """
CREATE TABLE excerpts (capture INTEGER PRIMARY KEY, version TEXT, data BLOB, changed INTEGER NOT NULL);
CREATE INDEX excerpts_changed ON excerpts (changed);
"""
STEPS = {
    2: Step(
        f"""{SHAPES}{DECLARED}{COOKIES}{ROUNDS}{CALLS}{EXCERPTS}
        UPDATE urls SET reason = typed_reason(reason, outcome) WHERE reason NOT NULL;
        UPDATE robots SET reason = typed_reason(reason, outcome) WHERE reason NOT NULL;
        UPDATE hosts SET note = typed_reason(note, NULL) WHERE note NOT NULL;
        """,
        """CREATE TEMP TABLE declared (source INTEGER PRIMARY KEY, targets BLOB);
        CREATE TEMP TABLE excerpts (capture INTEGER PRIMARY KEY, version TEXT, data BLOB)""",
    ),
}
FORMAT = max(STEPS)


def _due(db: sqlite3.Connection) -> dict[int, Step]:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if not version and not db.execute("SELECT 1 FROM sqlite_master").fetchall():  # SQLite takes it for a new one
        error = sqlite3.DatabaseError("the file is empty")
        error.sqlite_errorcode, error.sqlite_errorname = sqlite3.SQLITE_NOTADB, "SQLITE_NOTADB"
        raise error
    return {target: step for target, step in STEPS.items() if target > version}


def upgrade(db: sqlite3.Connection) -> None:
    db.create_function("typed_reason", 2, lambda text, outcome: reasons.dump(reasons.load(text, outcome)))
    for target, step in _due(db).items():
        db.executescript(f"BEGIN IMMEDIATE; {step.upgrade}; PRAGMA user_version = {target}; COMMIT;")


def read_as_is(db: sqlite3.Connection) -> None:
    for step in _due(db).values():
        db.executescript(step.read_as_is)
