"""A crawl as the SQL tables pages(url, title, content) and links(source, target)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gossamer.bounded import batched
from gossamer.offline.analyser import Analyser
from gossamer.offline.batches import StoredPage, load_page
from gossamer.output.escaping import storable_text
from gossamer.output.rows import text_size
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported, is_url
from gossamer.reports.graph.graph import Graph
from gossamer.store.reader import CrawlReader

_BATCH_ROWS = 500
_BATCH_CHARACTERS = 2_000_000
_ESCAPED = b"\n\r\\'\"\x1a"  # each of these takes two bytes in a MySQL statement


def write(analyser: Analyser, address: str, *, external: bool) -> Exported:
    """Replace the rows of this crawl's pages, and leave all other rows alone."""
    from gossamer.output.sql import connected
    from gossamer.reports.export.sql_target import SqlTarget

    reader, graph = analyser.reader, Graph(analyser, external=external)
    counts = {"pages": 0, "links": 0}
    too_large: list[str] = []
    with connected(address if is_url(address) else Path(address)) as database:
        target = SqlTarget(*database)
        # All deletions come first: a table of the user's own may take two of our URLs for one.
        for urls in batched((page.row.url for page in reader.pages()), len, _BATCH_CHARACTERS, _BATCH_ROWS):
            target.forget(urls)
        for table, rows in (("pages", _page_rows(reader, target.largest_row, too_large)), ("links", graph.edges())):
            for batch in batched(rows, text_size, _BATCH_CHARACTERS, _BATCH_ROWS):
                target.insert(table, batch)
                counts[table] += len(batch)
    note = (
        f"{len(too_large):,} pages have no content, being larger than the server's max_allowed_packet, "
        f"such as {min(too_large, default='')}. Raise it and export again."
    )
    return Exported(target.name, counts, [note] if too_large else [])


EXPORT = Export(
    "pages(url, title, content) and links(source, target). Also in a database, where exporting again replaces this "
    "crawl's rows: postgresql://USER:PASSWORD@HOST/DB, mysql://... or sqlite:///FILE",
    write,
    (".sqlite", ".sqlite3", ".db"),
    recognises=is_url,
    extra="sql",
    links=True,
    section=Section(
        "Database",
        "Pages, links and text as tables, or the crawl as linked data.",
        [Download("crawl.sqlite", "SQLite")],
    ),
)


def _page_rows(reader: CrawlReader, largest: int | None, too_large: list[str]) -> Iterator[dict[str, Any]]:
    for shard, _, capture in reader.pages():
        content = storable_text(load_page(reader.shards[shard], StoredPage(capture, capture.url, 0)).html)
        row: dict[str, Any] = {
            "url": capture.url,
            "title": capture.title and storable_text(capture.title),
            "content": content,
        }
        if largest and _statement_size(row) > largest:
            too_large.append(row["url"])
            row["content"] = None
        yield row


def _statement_size(row: dict[str, Any]) -> int:
    data = "".join(filter(None, row.values())).encode()
    return 2 * len(data) - len(data.translate(None, _ESCAPED)) + 200
