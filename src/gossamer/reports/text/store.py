"""The derived databases of a crawl's text: site templates, and the index for search and word counts."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gossamer.offline.cache import DerivedFile
from gossamer.store.database import first

ANY = ""  # as a host or a language: all of them
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
MATCH_START, MATCH_END = "\x02", "\x03"
_IN_SCOPE = "CROSS JOIN pages ON id = texts.rowid AND ?2 IN ('', host) AND ?3 IN ('', language)"


class TemplateFile(DerivedFile):
    """The first pages of each section of a site, and the template learnt from them."""

    SCHEMA = """
    CREATE TABLE IF NOT EXISTS samples (section TEXT, url TEXT, outline BLOB, PRIMARY KEY (section, url));
    CREATE TABLE IF NOT EXISTS templates (section TEXT PRIMARY KEY, keys BLOB, changed INTEGER);
    CREATE INDEX IF NOT EXISTS changes ON templates (changed)
    """

    def clear(self) -> None:
        for table in ("samples", "templates"):
            self.db.execute(f"DELETE FROM {table}")
        self.forget_notes()

    def sample_size(self, section: str) -> int:
        return int(first(self.db, "SELECT count(*) FROM samples WHERE section = ?", section))

    def add_sample(self, section: str, url: str, outline: bytes) -> None:
        self.db.execute("REPLACE INTO samples VALUES (?, ?, ?)", (section, url, outline))

    def outlines(self, section: str) -> list[bytes]:
        return [row[0] for row in self.db.execute("SELECT outline FROM samples WHERE section = ?", (section,))]

    def template(self, section: str) -> bytes | None:
        keys: bytes | None = first(self.db, "SELECT keys FROM templates WHERE section = ?", section)
        return keys

    def set_template(self, section: str, keys: bytes, result_number: int) -> None:
        self.db.execute("REPLACE INTO templates VALUES (?, ?, ?)", (section, keys, result_number))

    def urls_affected_after(self, result_number: int) -> Iterator[str]:
        query = "SELECT DISTINCT url FROM templates JOIN samples USING (section) WHERE changed > ?"
        return (url for (url,) in self.db.execute(query, (result_number,)))


class IndexedPage(NamedTuple):
    url: str
    host: str
    language: str | None
    digest: int  # of the title and text
    title: str
    text: str
    runs: bytes  # which stretch of the text is in which language


class PageIndex(DerivedFile):
    """An index whose table `pages` has each URL that it knows."""

    def clear(self) -> None:
        raise NotImplementedError

    def __len__(self) -> int:
        return int(first(self.db, "SELECT count(*) FROM pages"))

    def __contains__(self, url: str) -> bool:
        return bool(first(self.db, "SELECT 1 FROM pages WHERE url = ?", url))

    def urls(self) -> Iterator[str]:
        return (url for (url,) in self.db.execute("SELECT url FROM pages"))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads that agree, whatever is indexed meanwhile."""
        self.db.execute("BEGIN")
        try:
            yield
        finally:
            self.db.rollback()


class TextIndex(PageIndex):
    """Of pages with the same digest, only one is in `texts` and counted; the others are copies."""

    SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS pages (
      id INTEGER PRIMARY KEY, url TEXT UNIQUE, host TEXT, language TEXT, digest INTEGER, copy INTEGER);
    CREATE INDEX IF NOT EXISTS digests ON pages (digest, copy);
    CREATE INDEX IF NOT EXISTS copies ON pages (host, language) WHERE copy;
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5 (
      title, text, runs UNINDEXED, tokenize = "{TOKENIZER}");
    CREATE TABLE IF NOT EXISTS words (
      host TEXT, language TEXT, word TEXT, count INTEGER, pages INTEGER, PRIMARY KEY (host, language, word)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS commonest ON words (host, language, count DESC);
    CREATE TABLE IF NOT EXISTS totals (
      host TEXT, language TEXT, words INTEGER, pages INTEGER, PRIMARY KEY (host, language)) WITHOUT ROWID
    """

    def clear(self) -> None:
        for table in ("pages", "texts", "words", "totals"):
            self.db.execute(f"DELETE FROM {table}")
        self.forget_notes()

    def add(self, page: IndexedPage) -> bool:
        """Returns whether the text is new."""
        copy = bool(first(self.db, "SELECT 1 FROM pages WHERE digest = ? AND NOT copy", page.digest))
        row = self.db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", (*page[:4], copy)).lastrowid
        if not copy:
            self.db.execute("INSERT INTO texts (rowid, title, text, runs) VALUES (?, ?, ?, ?)", (row, *page[4:]))
        return not copy

    def remove(self, url: str) -> tuple[IndexedPage | None, str | None]:
        """Returns the page if it was counted, and then the URL of a copy that should be added in its place."""
        found = self.db.execute("SELECT id, copy, url, host, language, digest FROM pages WHERE url = ?", (url,))
        if (row := found.fetchone()) is None:
            return None, None
        self.db.execute("DELETE FROM pages WHERE id = ?", row[:1])
        if row[1]:
            return None, None
        page = IndexedPage(*row[2:], *self.db.execute("SELECT * FROM texts WHERE rowid = ?", row[:1]).fetchone())
        self.db.execute("DELETE FROM texts WHERE rowid = ?", row[:1])
        return page, first(self.db, "SELECT url FROM pages WHERE digest = ?", page.digest)

    def add_counts(
        self, host: str, language: str, counts: Iterable[tuple[str, int, int]], total: tuple[int, int]
    ) -> None:
        """Add to each word's count and pages, and to the totals of words and pages. The numbers may be negative."""
        self.db.executemany(
            "INSERT INTO words VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET count = count + excluded.count, pages = pages + excluded.pages",
            ((host, language, *row) for row in counts),
        )
        self.db.execute("DELETE FROM words WHERE host = ? AND language = ? AND count = 0", (host, language))
        self.db.execute(
            "INSERT INTO totals VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET words = words + excluded.words, pages = pages + excluded.pages",
            (host, language, *total),
        )

    def words(self, host: str, language: str) -> Iterator[tuple[str, int, int]]:
        query = "SELECT word, count, pages FROM words WHERE host = ? AND language = ? ORDER BY count DESC, word"
        return self.db.execute(query, (host, language))

    def distinct_words(self, host: str, language: str, min_length: int, without: Iterable[str]) -> int:
        count = "SELECT count(*) FROM words WHERE host = ? AND language = ? AND length(word) >= ?"
        among = f"{count} AND word IN (SELECT value FROM json_each(?))"
        scope = (host, language, min_length)
        return int(first(self.db, count, *scope) - first(self.db, among, *scope, json.dumps(list(without))))

    def languages(self, host: str) -> list[tuple[str, int, int]]:
        query = "SELECT language, pages, words FROM totals WHERE host = ? AND language != '' AND words ORDER BY 3 DESC"
        return self.db.execute(query, (host,)).fetchall()

    def totals(self, host: str, language: str) -> tuple[int, int]:
        """Words and pages."""
        query = "SELECT words, pages FROM totals WHERE host = ? AND language = ?"
        return self.db.execute(query, (host, language)).fetchone() or (0, 0)

    def copies(self, host: str) -> int:
        query = "SELECT count(*) FROM pages WHERE copy AND language IS NOT NULL AND ? IN ('', host)"
        return int(first(self.db, query, host))

    def hosts(self) -> Iterator[str]:
        query = "SELECT host FROM totals WHERE host != '' AND language = '' AND words"
        return (host for (host,) in self.db.execute(query))

    def best(self, query: str, host: str, language: str, limit: int, offset: int) -> list[tuple[int, float]]:
        """The ids and scores of the best matches of an FTS5 query. A word in the title counts as ten in the text."""
        sql = (
            f"SELECT texts.rowid, -bm25(texts, 10, 1) FROM texts {_IN_SCOPE if host or language else ''} "
            "WHERE texts MATCH ?1 ORDER BY 2 DESC, 1 LIMIT ?4 OFFSET ?5"
        )
        return self.db.execute(sql, (query, host, language, limit, offset)).fetchall()

    def count(self, query: str, host: str, language: str) -> int:
        joined, scope = (_IN_SCOPE, (host, language)) if host or language else ("", ())
        return int(first(self.db, f"SELECT count(*) FROM texts {joined} WHERE texts MATCH ?1", query, *scope))

    def highlighted(self, query: str, page_id: int) -> tuple[str, str, str]:
        """A match's URL, title and text, the last with MATCH_START and MATCH_END around what matched."""
        sql = (
            "SELECT url, title, highlight(texts, 1, ?, ?) FROM texts CROSS JOIN pages ON id = texts.rowid "
            "WHERE texts MATCH ? AND texts.rowid = ?"
        )
        row: tuple[str, str, str] = self.db.execute(sql, (MATCH_START, MATCH_END, query, page_id)).fetchone()
        return row


class SeenKeys:
    """A set of integers that spills to a temporary file."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE seen (key INTEGER PRIMARY KEY)")

    def add(self, key: int) -> bool:
        """Returns whether the key is new."""
        return self._db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount == 1

    def close(self) -> None:
        self._db.close()
