"""A crawl as the SQL tables pages(url, title, content) and links(source, target)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gossamer.errors import require_extra
from gossamer.output.batches import in_batches
from gossamer.output.escaping import storable_text
from gossamer.output.files import Exported
from gossamer.page.page import Page
from gossamer.reports.graph.graph import Graph
from gossamer.store.reader import CrawlReader, PageEntry

_BATCH_ROWS = 500
_BATCH_CHARACTERS = 2_000_000
_ESCAPED = b"\n\r\\'\"\x1a"  # each of these takes two bytes in a MySQL statement


def export_sql(reader: CrawlReader, address: str | Path, graph: Graph) -> Exported:
    """Replace the rows of this crawl's pages, and leave all other rows alone."""
    require_extra("sql", "Export to SQL", "sqlalchemy")
    from gossamer.reports.export.sql_target import open_target

    counts = {"pages": 0, "links": 0}
    too_large: list[str] = []
    with open_target(address) as target:
        # All deletions come first: a table of the user's own may take two of our URLs for one.
        for batch in in_batches(({"url": page.row.url} for page in reader.pages()), _BATCH_ROWS, _BATCH_CHARACTERS):
            target.forget([row["url"] for row in batch])
        for table, rows in (("pages", _page_rows(reader, target.largest_row, too_large)), ("links", graph.edges())):
            for batch in in_batches(rows, _BATCH_ROWS, _BATCH_CHARACTERS):
                target.insert(table, batch)
                counts[table] += len(batch)
    note = (
        f"{len(too_large):,} pages have no content, being larger than the server's max_allowed_packet, "
        f"such as {min(too_large, default='')}. Raise it and export again."
    )
    return Exported(target.name, counts, [note] if too_large else [])


def _page_rows(reader: CrawlReader, largest: int | None, too_large: list[str]) -> Iterator[dict[str, Any]]:
    for page in reader.pages():
        row = _page_row(reader, page)
        if largest and _statement_size(row) > largest:
            too_large.append(row["url"])
            row["content"] = None
        yield row


def _page_row(reader: CrawlReader, page: PageEntry) -> dict[str, Any]:
    headers, body = reader.shards[page.shard].response(page.capture)
    rendered = page.capture.kind == "conversion"
    content_type = "text/html; charset=utf-8" if rendered else headers.get("content-type", page.capture.content_type)
    content = storable_text(Page(page.row.url, body, content_type).html)
    return {"url": page.row.url, "title": page.capture.title and storable_text(page.capture.title), "content": content}


def _statement_size(row: dict[str, Any]) -> int:
    data = "".join(filter(None, row.values())).encode()
    return 2 * len(data) - len(data.translate(None, _ESCAPED)) + 200
