"""One page under several URLs, and which of them the corpus lists it under.

Twins have the same text. Where their addresses or a canonical link say that they are one page, nearly the same will do.
Neither is believed without the text, since whole sites name their home page as canonical.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

from gossamer.frontier.views.copies import TRACKING
from gossamer.page.text.template import text_key
from gossamer.page.words import rough_words
from gossamer.reports.duplicates import fingerprint
from gossamer.store.database import first
from gossamer.store.reader import CrawlReader
from gossamer.store.tables import Closing
from gossamer.web.urls import origin_of, strip_params

_SCHEMA = """
CREATE TABLE pages (url TEXT PRIMARY KEY, digest INTEGER, family INTEGER, address TEXT, canonical TEXT);
CREATE INDEX families ON pages (family);
CREATE INDEX addresses ON pages (address);
CREATE TABLE best (family INTEGER PRIMARY KEY, url TEXT, digest INTEGER)
"""
_SAID_TO_BE_ONE = """
SELECT a.url, b.url FROM pages a JOIN pages b ON b.url = a.canonical WHERE a.digest != b.digest UNION
SELECT a.url, b.url FROM pages a JOIN pages b ON b.rowid = (SELECT min(rowid) FROM pages WHERE address = a.address)
WHERE a.digest != b.digest ORDER BY 2
"""


class Twins(Closing):
    """Its tables are in a temporary file."""

    def __init__(
        self, reader: CrawlReader, pages: Iterable[tuple[str, str, str | None]], text_of: Callable[[str], str]
    ) -> None:
        """`pages` gives each URL with its text and the canonical URL that it names."""
        self._reader, self._seeds = reader, set(map(origin_of, reader.folder.spec().get_seed_urls()))
        self._db = db = sqlite3.connect("", check_same_thread=False)
        db.executescript(_SCHEMA)
        rows = ((url, text_key(text), _address(url), self._final(url, named)) for url, text, named in pages if text)
        db.executemany("INSERT INTO pages VALUES (?1, ?2, ?2, ?3, ?4)", rows)
        sketch = lru_cache(maxsize=16)(lambda url: fingerprint.sketch(rough_words(text_of(url))))
        family = "(SELECT family FROM pages WHERE url = ?)"
        for url, other in db.execute(_SAID_TO_BE_ONE):
            one, another = sketch(url), sketch(other)
            if fingerprint.similarity(one, another, min(map(fingerprint.ceiling, (one, another)))) >= fingerprint.NEAR:
                db.execute(f"UPDATE pages SET family = {family} WHERE family = {family}", (other, url))
        for (shared,) in db.execute("SELECT family FROM pages GROUP BY family HAVING count(*) > 1"):
            db.execute("INSERT INTO best SELECT family, url, digest FROM pages WHERE url = ?", (self._best(shared),))

    def _final(self, url: str, canonical: str | None) -> str | None:
        entry = self._reader.find(canonical) if canonical and canonical != url else None
        return self._reader.redirect_chain(entry)[-1].row.url if entry else canonical

    def _best(self, family: int) -> str:
        members: dict[str, str | None] = dict(
            self._db.execute("SELECT url, canonical FROM pages WHERE family = ?", (family,))
        )
        votes = Counter(named for url, named in members.items() if named != url)

        def rank(url: str) -> tuple[object, ...]:
            entry, named = self._reader.find(url), members[url]
            says = (named != url and named in members, strip_params(url, TRACKING) != url, named != url)
            place = (origin_of(url) not in self._seeds, url.startswith("http:"), entry and entry.row.depth)
            return -votes[url], *says, *place, len(url), url

        return min(members, key=rank)

    def gives_way(self, url: str) -> bool | None:
        """None if the page is the one to list; else whether its text is exactly that one's."""
        query = "SELECT p.digest = b.digest FROM pages p JOIN best b USING (family) WHERE p.url = ?1 AND b.url != ?1"
        is_exact = first(self._db, query, url)
        return None if is_exact is None else bool(is_exact)

    def close(self) -> None:
        self._db.close()


def _address(url: str) -> str:
    return re.sub(r"^https?://(?:www\.)?", "", strip_params(url, TRACKING))
