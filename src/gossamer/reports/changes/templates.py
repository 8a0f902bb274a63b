"""Holds the edits of all pages, on disk, until it is known which are the template's and which are noise elsewhere."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import msgspec

from gossamer.page.text.template import sections_of, text_key
from gossamer.reports.changes.edits import Edit, Found
from gossamer.store.tables import Closing

_SCHEMA = """
CREATE TABLE sections (name TEXT PRIMARY KEY, pages INTEGER);
CREATE TABLE restless (mark INTEGER PRIMARY KEY);
CREATE TABLE edits (url, title, site, section, key, side, mark, other_mark, edit)
"""
# The same edit is the template's if it is on most pages of a site or section, or on very many. A story that is edited
# changes in a few lists too, and several products sell out together: those are pages in their own right. What is on
# only a few pages, each of which has a row anyway, stays with them.
_SHARED = """
CREATE TABLE shared AS
  SELECT DISTINCT site, key, side FROM (
    SELECT site, site AS name, key, side, count(DISTINCT url) AS n FROM edits GROUP BY site, key, side UNION ALL
    SELECT site, section, key, side, count(DISTINCT url) FROM edits GROUP BY section, key, side
  ) JOIN sections USING (name)
  WHERE (side AND (n >= 5 OR (n >= 2 AND n >= 0.5 * pages))) OR (n >= 25 AND n >= 0.25 * pages)
    OR (n >= 4 AND n >= 0.8 * pages) OR (n = 3 AND pages = 3 AND name = site);
CREATE UNIQUE INDEX by_key ON shared (site, key, side);
CREATE VIEW own AS SELECT rowid, * FROM edits WHERE (site, key, side) NOT IN shared;
CREATE VIEW common AS SELECT rowid, * FROM edits WHERE (site, key, side) IN shared;
DELETE FROM shared WHERE site IN (
  SELECT site FROM common JOIN sections ON name = site GROUP BY site
  HAVING min(url IN (SELECT url FROM own)) AND 2 * count(DISTINCT url) < pages)
"""


class Edited(NamedTuple):
    """A page and its own edits, or a template and the pages that it is on."""

    url: str
    title: str | None
    edits: list[Edit]
    pages: list[str]


class EditPool(Closing):
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self._decode = msgspec.msgpack.Decoder(Edit).decode

    def close(self) -> None:
        self._db.close()

    def count_page(self, url: str) -> None:
        """Every page that was compared, changed or not."""
        query = "INSERT INTO sections VALUES (?, 1) ON CONFLICT DO UPDATE SET pages = pages + 1"
        self._db.executemany(query, zip(sections_of(url)))

    def add(self, url: str, title: str | None, edits: Iterable[Found], restless: Iterable[int]) -> None:
        site, *folder = sections_of(url)
        for each in edits:
            key = text_key(f"{each.edit.kind} {each.key}")
            marks = (*each.marks, None, None)[:2]
            row = (url, title, site, "".join(folder), key, each.edit.side, *marks, msgspec.msgpack.encode(each.edit))
            self._db.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._db.executemany("INSERT OR IGNORE INTO restless VALUES (?)", zip(restless))

    def settle(self) -> int:
        """Call it once all are added. Returns the number of pages that have an edit left."""
        self._db.execute("DELETE FROM edits WHERE mark IN restless OR other_mark IN restless")
        self._db.executescript(_SHARED)
        return int(self._db.execute("SELECT count(DISTINCT url) FROM edits").fetchone()[0])

    def pages(self) -> Iterator[Edited]:
        rows = self._db.execute("SELECT url, title, edit FROM own ORDER BY rowid")
        for (url, title), group in groupby(rows, key=lambda row: row[:2]):
            yield Edited(url, title, [self._decode(row[2]) for row in group], [])

    def templates(self) -> Iterator[Edited]:
        """One for each site."""
        for (site,) in self._db.execute("SELECT DISTINCT site FROM shared").fetchall():
            edits = "SELECT edit, min(rowid) FROM common WHERE site = ? GROUP BY key, side ORDER BY count(*) DESC, 2"
            order = "url IN (SELECT url FROM own), length(url), url"  # the first, which names the row, has no other
            pages = f"SELECT DISTINCT url FROM common WHERE site = ? ORDER BY {order}"
            urls = [url for (url,) in self._db.execute(pages, (site,))]
            yield Edited(urls[0], None, [self._decode(row[0]) for row in self._db.execute(edits, (site,))], urls)
