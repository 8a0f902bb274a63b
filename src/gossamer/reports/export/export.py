"""Writes a crawl out for other tools. The target's name chooses the format."""

import os
import re
from pathlib import Path

from gossamer.crawler.status import read_status
from gossamer.errors import UsageError
from gossamer.output.files import Exported
from gossamer.output.wording import partial
from gossamer.reports.graph.graph import Graph
from gossamer.reports.graph.view import Progress
from gossamer.store.reader import CrawlReader

__all__ = ["Exported", "export"]

_TARGETS = "x.wacz, x.warc.gz, x.ttl, sitemap.xml, x.sqlite, a SQL URL, or a folder (x/) for Parquet tables"

_KINDS = {
    "wacz": (".wacz",),
    "warc": (".warc.gz", ".warc"),
    "turtle": (".ttl",),
    "sitemap": (".xml", ".xml.gz"),
    "sql": (".sqlite", ".sqlite3", ".db"),
}
_URL = re.compile(r"[A-Za-z][\w+.-]+:/")


def export(
    reader: CrawlReader, target: str | os.PathLike[str], *, external: bool = False, progress: Progress | None = None
) -> Exported:
    """With `external`, a table of links also has those that leave the scope."""
    name = os.fspath(target)
    kind = "sql" if _URL.match(name) else _kind_of_path(reader, name)
    if external and kind not in ("sql", "parquet"):
        raise UsageError("--external adds to the table of links, which only Parquet and SQL exports have. Drop it.")
    graph = Graph(reader, external=external)
    exported = _export_as(kind, reader, name, graph, progress)
    exported.notes.extend(partial("export", reader.tally().outcomes.get("queued", 0)))
    if kind in ("wacz", "warc") and _lacks_assets(reader):
        exported.notes.append("Images, styles and scripts are not in it. Add --preset archive to the crawl for those.")
    return exported


def _lacks_assets(reader: CrawlReader) -> bool:
    """An imported archive holds whatever its own crawler stored."""
    return not reader.folder.spec().crawl_settings.assets and read_status(reader.folder).stop_reason != "imported"


def _kind_of_path(reader: CrawlReader, name: str) -> str:
    path = Path(name)
    if not name:
        raise UsageError(f"The export has no target. Name {_TARGETS}.")
    if path.resolve().is_relative_to(reader.folder.shard_path(0).parent.resolve()):
        raise UsageError(f"{name} lies among the crawl's own files. Name a place outside its shards folder.")
    if not name.endswith(("/", os.sep)):
        for kind, suffixes in _KINDS.items():
            if name.lower().endswith(suffixes):
                return kind
        if path.suffix.lower() not in ("", ".parquet") and not path.is_dir():
            raise UsageError(f"Cannot tell what to export as {name}. Name {_TARGETS}.")
    if path.exists() and not path.is_dir():
        raise UsageError(f"{name} is a file, and Parquet tables go in a folder. Name another target.")
    return "parquet"


def _export_as(kind: str, reader: CrawlReader, name: str, graph: Graph, progress: Progress | None) -> Exported:
    path = Path(name)
    if kind == "sql":
        from gossamer.reports.export.sql import export_sql

        return export_sql(reader, name if _URL.match(name) else path, graph)
    if kind == "wacz":
        from gossamer.reports.export.wacz import export_wacz

        return export_wacz(reader, path)
    if kind == "warc":
        from gossamer.reports.export.warc import export_warc

        return export_warc(reader, path)
    if kind == "turtle":
        from gossamer.reports.export.rdf import export_rdf

        return export_rdf(reader, path)

    from gossamer.offline.analyser import Analyser

    with Analyser(reader, progress=progress) as analyser:
        if kind == "sitemap":
            from gossamer.reports.export.sitemap import export_sitemap

            return export_sitemap(analyser, path)
        from gossamer.reports.export.tables import export_tables

        return export_tables(analyser, path, graph)
