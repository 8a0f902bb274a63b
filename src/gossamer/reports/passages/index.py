"""The derived database of a crawl's passages: their words, and their vectors once a model has read them."""

from collections.abc import Iterable, Iterator

from msgspec import json

from gossamer.offline.analyser import Analyser
from gossamer.output.rows import Row
from gossamer.page.text.template import text_key
from gossamer.reports.text.index import GAP, spaced
from gossamer.reports.text.reading import Text
from gossamer.reports.text.rows import chunk_rows
from gossamer.reports.text.store import MATCH_END, MATCH_START, TOKENIZER, PageIndex
from gossamer.reports.text.updating import Update
from gossamer.store.database import first
from gossamer.web.urls import host_of

PASSAGE_WORDS = 150  # with its headings, about what the models were trained on
_HEADING_WEIGHT = 2
_BATCH = 5000  # passages
_IN_SCOPE = "CROSS JOIN pages USING (url) WHERE ?1 IN ('', host) AND ?2 IN ('', language)"

Scope = tuple[str, str]  # a host and a language


class PassageIndex(PageIndex):
    """A vector is kept under the key of what the model read, so it outlasts every change but one of that text."""

    SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS pages (url TEXT PRIMARY KEY, host TEXT, language TEXT);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, url TEXT, key INTEGER, section INTEGER);
    CREATE INDEX IF NOT EXISTS of_page ON passages (url);
    CREATE INDEX IF NOT EXISTS of_key ON passages (key);
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5 (context, text, row UNINDEXED, tokenize = "{TOKENIZER}");
    CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, model INTEGER, vector BLOB)
    """

    def clear(self) -> None:
        for table in ("pages", "passages", "texts"):
            self.db.execute(f"DELETE FROM {table}")
        self.forget_notes()

    def remove(self, url: str) -> None:
        self.db.execute("DELETE FROM texts WHERE rowid IN (SELECT id FROM passages WHERE url = ?)", (url,))
        for table in ("passages", "pages"):
            self.db.execute(f"DELETE FROM {table} WHERE url = ?", (url,))

    def add(self, url: str, page: Text) -> int:
        """Returns the number of its passages."""
        self.db.execute("INSERT INTO pages VALUES (?, ?, ?)", (url, host_of(url), page.language or ""))
        count = 0
        for row, text in chunk_rows(url, page, PASSAGE_WORDS):
            context = _context(row)
            keys = text_key(_whole(context, text)), text_key(f"{url} {context}")
            added = self.db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", (url, *keys))
            values = (added.lastrowid, spaced(context), spaced(text), json.encode(row))
            self.db.execute("INSERT INTO texts (rowid, context, text, row) VALUES (?, ?, ?, ?)", values)
            count += 1
        return count

    def by_words(self, expression: str, scope: Scope, limit: int) -> list[int]:
        """The keys of the best matches of an FTS5 query."""
        query = (
            f"SELECT key FROM texts CROSS JOIN passages ON id = texts.rowid {_IN_SCOPE} AND texts MATCH ?3 "
            f"ORDER BY bm25(texts, {_HEADING_WEIGHT}, 1), key LIMIT ?4"
        )
        return list(dict.fromkeys(key for (key,) in self.db.execute(query, (*scope, expression, limit))))

    def copy_of(self, key: int, scope: Scope) -> int:
        """The id of a passage with this key. Of several it is the one with the shortest URL."""
        query = f"SELECT id FROM passages {_IN_SCOPE} AND key = ?3 ORDER BY length(url), url, id"
        return int(first(self.db, query, *scope, key))

    def section_of(self, key: int) -> int:
        """A number that passages share if they have the same page and headings."""
        return int(first(self.db, "SELECT section FROM passages WHERE key = ? ORDER BY length(url), url, id", key))

    def highlighted(self, expression: str, passage: int) -> tuple[Row, str]:
        """Its row and its plain text, with MATCH_START and MATCH_END around what matches."""
        query = "SELECT highlight(texts, 1, ?, ?) FROM texts WHERE texts MATCH ? AND rowid = ?"
        row, text = self.db.execute("SELECT row, text FROM texts WHERE rowid = ?", (passage,)).fetchone()
        return json.decode(row), first(self.db, query, MATCH_START, MATCH_END, expression, passage) or text

    def as_read(self, key: int) -> str:
        """What a model is given."""
        query = "SELECT context, text FROM passages CROSS JOIN texts ON id = texts.rowid WHERE key = ?"
        return _whole(*self.db.execute(query, (key,)).fetchone()).replace(GAP, "")

    def english_share(self) -> float:
        return float(first(self.db, "SELECT coalesce(avg(language = 'en'), 1) FROM pages WHERE language != ''"))

    def count_unread(self, model: int) -> int:
        return int(first(self.db, f"SELECT count(DISTINCT key) {_UNREAD}", model))

    def unread(self, model: int, after: int, limit: int) -> list[tuple[int, int]]:
        """The ids and keys of further passages that lack this model's vector."""
        query = f"SELECT id, key {_UNREAD} AND id > ?2 ORDER BY id LIMIT ?3"
        return self.db.execute(query, (model, after, limit)).fetchall()

    def add_vectors(self, model: int, vectors: Iterable[tuple[int, bytes]]) -> None:
        with self.transaction():
            self.db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", ((k, model, v) for k, v in vectors))

    def drop_unused_vectors(self) -> None:
        with self.transaction():
            self.db.execute("DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE key = vectors.key)")

    def vectors(self, model: int, scope: Scope) -> Iterator[tuple[int, bytes]]:
        used = f"SELECT 1 FROM passages {_IN_SCOPE} AND key = vectors.key"
        return self.db.execute(f"SELECT key, vector FROM vectors WHERE model = ?3 AND EXISTS ({used})", (*scope, model))


_UNREAD = "FROM passages WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE key = passages.key AND model = ?1)"


class _Update(Update[PassageIndex]):
    _added = 0

    def put(self, url: str, page: Text | None) -> None:
        self._index.remove(url)
        self._added += self._index.add(url, page) if page else 0

    def is_full(self) -> bool:
        return self._added > _BATCH

    def save(self) -> None:
        self._added = 0


def open_passages(analyser: Analyser) -> PassageIndex:
    """Its words are up to date with the analysed pages."""
    index = analyser.file("passages", PassageIndex)
    _Update(analyser, index).run("Indexing passages")
    return index


def _context(row: Row) -> str:
    """The headings, after the title unless the first of them is in it."""
    title, headings = " ".join((row["title"] or "").split()), row["headings"]
    return " > ".join(headings if not title or (headings and headings[0] in title) else [title, *headings])


def _whole(context: str, text: str) -> str:
    return f"{context}\n{text}"
