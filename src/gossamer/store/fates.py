"""URLs counted by their fate: outcome, kind of reason, and role. The account of gaps is made from these counts."""

import sqlite3
from functools import lru_cache
from typing import Literal, NamedTuple, cast

from gossamer.reasons import Reason, Why, load
from gossamer.store.database import first
from gossamer.store.rows import Found, Outcome, Purpose, Share, UrlRow

Role = Literal["own", "list", "guess", "outside"]

_COLUMNS = "outcome, reason, found, purpose"
_TOLD_APART = (Why.HTTP_STATUS, Why.WALL, Why.BESIDE_REDIRECT)  # by their first detail


class Fate(NamedTuple):
    outcome: str
    role: Role
    why: Why | None
    detail: str

    @classmethod
    def named(cls, name: str) -> "Fate":
        outcome, role, why, detail = name.split(" ", 3)
        return cls(outcome, cast(Role, role), Why[why.upper()] if why else None, detail)


def fate_of(row: UrlRow) -> str:
    return _name(row.outcome, row.reason, row.found, row.purpose)


@lru_cache(maxsize=1024)
def _name(outcome: str, reason: Reason | str | None, found: int, purpose: int) -> str:
    reason = load(reason, outcome) if isinstance(reason, str) else reason
    is_outside = purpose & ~Purpose.INSPECT == Purpose.CHECK and not found & Found.ASSET
    role = "outside" if is_outside else "own" if found & ~Found.ON_THE_OFF_CHANCE else "guess"
    role = "list" if found & Found.NAMED else role
    if reason is None:
        return f"{outcome} {role}  "
    detail = reason.details[0] if reason.kind in _TOLD_APART else ""
    return f"{outcome} {role} {reason.kind.name.lower()} {detail}"


def count_fates(db: sqlite3.Connection) -> dict[str, Share]:
    fates: dict[str, Share] = {}
    for *columns, count, url in db.execute(f"SELECT {_COLUMNS}, count(*), min(url) FROM urls GROUP BY {_COLUMNS}"):
        fates.setdefault(_name(*columns), Share(0, url)).count += count
    return fates


def renew_examples(db: sqlite3.Connection, fates: dict[str, Share]) -> None:
    """Forget the fates that no URL has any more, and find an example where the last one has moved on."""
    for name, share in list(fates.items()):
        if not share.count:
            del fates[name]
        elif not share.example:
            db.create_function("fate", 4, _name)
            outcome = name.partition(" ")[0]
            order = "" if outcome == Outcome.QUEUED else "ORDER BY changed DESC"  # the queue has an index
            query = f"SELECT url FROM urls WHERE outcome = '{outcome}' AND fate({_COLUMNS}) = ? {order} LIMIT 1"
            share.example = first(db, query, name)
