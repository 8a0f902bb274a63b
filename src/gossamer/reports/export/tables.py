"""A crawl as a folder of Parquet tables: pages, links and findings."""

from datetime import datetime
from pathlib import Path

from gossamer.offline.analyser import Analyser
from gossamer.output.files import Exported
from gossamer.output.parquet import write_parquet
from gossamer.reports.audit.audit import FIELDS, Audit
from gossamer.reports.graph.graph import Graph
from gossamer.reports.pages import PAGE_FIELDS, page_rows

_NOT_TEXT: dict[str, type] = {
    **dict.fromkeys(("status", "depth", "size", "line", "column"), int),
    **dict.fromkeys(("truncated", "noindex", "nofollow"), bool),
    "score": float,
    "fetched_at": datetime,
}


def export_tables(analyser: Analyser, folder: Path, graph: Graph) -> Exported:
    audit = Audit(analyser)
    tables = (
        ("pages", page_rows(analyser.reader), PAGE_FIELDS),
        ("links", graph.edges(), graph.edge_columns),
        ("findings", audit, FIELDS),
    )
    counts = {
        name: write_parquet(rows, {field: _NOT_TEXT.get(field, str) for field in fields}, folder / f"{name}.parquet")
        for name, rows, fields in tables
    }
    return Exported(str(folder), counts, [f"Not checked: {gap}" for gap in audit.not_checked()])
