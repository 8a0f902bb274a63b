"""Every mention of every name, stored so that any page of names, or of a name's pages, is one indexed read."""

import zlib
from typing import Any

from msgspec import json, msgpack

from gossamer.offline.analyser import Analyser
from gossamer.offline.cache import DerivedFile
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.page.folding import FoldedText
from gossamer.reports.entities.mentions import PASSAGES, Mentioned, Mentions, PageMentions
from gossamer.reports.entities.names import Named
from gossamer.reports.entities.passages import Passages
from gossamer.reports.entities.reading import NAMES
from gossamer.store.database import first


class _MentionFile(DerivedFile):
    SCHEMA = """
    CREATE TABLE IF NOT EXISTS names (
      id INTEGER PRIMARY KEY, name TEXT, folded TEXT, uri TEXT, kind TEXT, in_spec INTEGER, pages INTEGER,
      mentions INTEGER);
    CREATE INDEX IF NOT EXISTS widest ON names (in_spec DESC, pages DESC, mentions DESC, name);
    CREATE INDEX IF NOT EXISTS by_name ON names (name);
    CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, url TEXT, checksum INTEGER);
    CREATE TABLE IF NOT EXISTS mentions (name INTEGER, page INTEGER, times INTEGER, places BLOB);
    CREATE INDEX IF NOT EXISTS most ON mentions (name, times DESC)
    """


class MentionIndex:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser, self._file = analyser, analyser.file("mentions", _MentionFile)

    def rebuild(self) -> None:
        """Whole, since a new page can make a name of what the earlier ones only hinted at."""
        self._analyser.update(NAMES)
        mentions, db = Mentions(self._analyser), self._file.db
        numbers = {named: number for number, named in enumerate(mentions.names.all)}
        with self._file.transaction():
            for table in ("names", "pages", "mentions"):
                db.execute(f"DELETE FROM {table}")
            for at, page in enumerate(mentions):
                db.execute("INSERT INTO pages VALUES (?, ?, ?)", (at, page.url, _checksum(page.passages)))
                rows = ((numbers[named], at, it.times, msgpack.encode(it.places)) for named, it in page.names.items())
                db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?)", rows)
            db.executemany(
                "INSERT INTO names SELECT ?1, ?2, ?3, ?4, ?5, ?6, count(*), total(times) FROM mentions WHERE name = ?1",
                (
                    (number, named.name, FoldedText(named.name).lower, named.uri, named.kind, named.is_asked_for)
                    for named, number in numbers.items()
                ),
            )
            db.execute("DELETE FROM names WHERE NOT (pages OR in_spec)")
            self._file.set_note("left out", json.encode(mentions.left_out()).decode())

    def kinds(self) -> list[str]:
        return [kind for (kind,) in self._file.db.execute("SELECT DISTINCT kind FROM names WHERE kind NOT NULL")]

    def names(self, part: str, kind: str, offset: int, limit: int) -> Window:
        """In the order of `gossamer entities`. Case and accents do not matter in the `part` of a name."""
        where, values = "FROM names WHERE instr(folded, ?1) AND ?2 IN ('', kind)", (FoldedText(part).lower, kind)
        order = "ORDER BY in_spec DESC, pages DESC, mentions DESC, name LIMIT ?3 OFFSET ?4"
        found = self._file.db.execute(
            f"SELECT name, uri, kind, in_spec, pages, mentions {where} {order}", (*values, limit, offset)
        )
        columns = [column for column, *_ in found.description]
        rows = [dict(zip(columns, row, strict=True)) | {"in_spec": bool(row[3])} for row in found]
        return self._window(rows, offset, limit, first(self._file.db, f"SELECT count(*) {where}", *values))

    def pages(self, name: str, uri: str, offset: int, limit: int) -> Window:
        """Those that mention it most come first. The URI tells namesakes apart."""
        query = "SELECT id, pages FROM names WHERE name = ?1 AND ?2 IN ('', uri) ORDER BY ?2 = '' AND uri NOT NULL"
        number, total = self._file.db.execute(query, (name, uri)).fetchone() or (None, 0)
        query = (
            "SELECT url, checksum, times, places FROM mentions CROSS JOIN pages ON id = page "
            "WHERE name = ? ORDER BY times DESC LIMIT ? OFFSET ?"
        )
        named = Named(name)
        rows = [self._page(named, *row) for row in self._file.db.execute(query, (number, limit, offset))]
        return self._window(rows, offset, limit, total)

    def _page(self, named: Named, url: str, checksum: int, times: int, places: bytes) -> Row:
        row: dict[str, Any] = {"url": url, "title": None, "name": named.name, "mentions": times, "passages": []}
        page = self._analyser.result(NAMES, url)
        if page and _checksum(passages := Passages(page.text)) == checksum:  # or the places are those of another text
            mentioned = PageMentions(url, page.title, passages, {named: Mentioned(times, msgpack.decode(places))})
            row |= {"title": page.title or None, "passages": mentioned.passages_of(named, PASSAGES)}
        return row

    def _window(self, rows: list[Row], offset: int, limit: int, total: int) -> Window:
        return Window(rows, offset, limit, total, left_out=json.decode(self._file.note("left out") or "[]"))


def _checksum(passages: Passages) -> int:
    return zlib.crc32(passages.folded.cased.encode(errors="replace"))
