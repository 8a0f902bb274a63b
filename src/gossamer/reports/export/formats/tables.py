"""A crawl as a folder of Parquet tables: pages, links and findings."""

import os
from datetime import datetime
from pathlib import Path

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.files import whole_files
from gossamer.output.parquet import write_parquet
from gossamer.reports.audit.audit import FIELDS, Audit
from gossamer.reports.catalogue.pages import Pages
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported, is_url
from gossamer.reports.graph.graph import Graph

_NOT_TEXT: dict[str, type] = {
    **dict.fromkeys(("status", "depth", "size", "line", "column"), int),
    **dict.fromkeys(("truncated", "noindex", "nofollow"), bool),
    "score": float,
    "fetched_at": datetime,
}


def write(analyser: Analyser, target: str, *, external: bool) -> Exported:
    if (folder := Path(target)).exists() and not folder.is_dir():
        raise UsageError(f"{target} is a file, and Parquet tables go in a folder. Name another target.")
    audit, graph = Audit(analyser), Graph(analyser, external=external)
    tables = (
        ("pages", Pages(analyser), Pages.columns),
        ("links", graph.edges(), graph.edge_columns),
        ("findings", audit, FIELDS),
    )
    counts = {}
    with whole_files(folder, folder) as draft:
        for name, rows, fields in tables:
            with (draft / f"{name}.parquet").open("wb") as file:
                counts[name] = write_parquet(rows, {field: _NOT_TEXT.get(field, str) for field in fields}, file)
    return Exported(str(folder), counts, [f"Not checked: {gap}" for gap in audit.not_checked()])


def _is_folder(target: str) -> bool:
    named_so = target.endswith(("/", os.sep)) or Path(target).suffix.lower() in ("", ".parquet")
    return not is_url(target) and (named_so or os.path.isdir(target))


EXPORT = Export(
    "pages, links and findings as Parquet",
    write,
    recognises=_is_folder,
    example="tables/",
    extra="parquet",
    links=True,
    section=Section("Database", "", [Download("tables.zip", "Parquet tables")]),
)
