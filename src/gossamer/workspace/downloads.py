"""Every export as one file. Each is written by its own command, in a process of its own."""

import shutil
import subprocess
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gossamer.errors import GossamerError, require_extra
from gossamer.spec.problems import quoted, suggestion
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.jobs import spawn
from gossamer.workspace.problems import Conflict, NotFound

_AT_ONCE = threading.BoundedSemaphore(4)
_MODULES = {"parquet": "pyarrow", "sql": "sqlalchemy"}


class Download(NamedTuple):
    file: str
    label: str
    command: str  # without the crawl and the target
    extra: str | None = None

    @property
    def available(self) -> bool:
        return self.extra is None or find_spec(_MODULES[self.extra]) is not None


class Shelf(NamedTuple):
    title: str
    about: str
    downloads: list[Download]


def _listing(command: str, stem: str = "") -> list[Download]:
    stem = stem or command
    return [Download(f"{stem}.csv", "CSV", command), Download(f"{stem}.jsonl", "JSON lines", command)]


SHELVES = [
    Shelf(
        "Report", "One page with charts, to read or to send to someone.", [Download("report.html", "HTML", "report")]
    ),
    Shelf(
        "Web archive",
        "Every response as it was received. WACZ opens in ReplayWeb.page; WARC suits any archive.",
        [Download("archive.wacz", "WACZ", "export"), Download("archive.warc.gz", "WARC", "export")],
    ),
    Shelf(
        "Text corpus",
        "The main text of each page, without menus and duplicates.",
        [
            *_listing("corpus"),
            Download("corpus.txt", "Plain text", "corpus"),
            Download("corpus.md", "Markdown", "corpus"),
            Download("corpus.parquet", "Parquet", "corpus", "parquet"),
        ],
    ),
    Shelf(
        "Link graph",
        "Which page links to which. GraphML opens in Gephi and Cytoscape.",
        [
            Download("graph.graphml", "GraphML", "graph"),
            Download("graph.tsv", "Edge list", "graph"),
            Download("graph.dot", "DOT", "graph"),
            Download("graph.svg", "SVG picture", "graph"),
            Download("graph.pcrawler.txt", "PCrawler", "graph --format pcrawler"),
            Download("graph.parquet", "Parquet", "graph", "parquet"),
            Download("host-graph.graphml", "GraphML by site", "graph --hosts"),
        ],
    ),
    Shelf(
        "Audit",
        "Broken links and other faults, each with its page and line.",
        [
            Download("audit.html", "HTML", "audit"),
            *_listing("audit"),
            Download("audit.xml", "JUnit", "audit --format junit"),
        ],
    ),
    Shelf(
        "Pages",
        "A row for each page: title, size, depth, score.",
        [*_listing("pages"), Download("sitemap.xml", "Sitemap", "export")],
    ),
    Shelf("All URLs", "Every URL that was met, with what became of it and why.", _listing("pages --all", "urls")),
    Shelf("PageRank", "Each page's rank, and its links in and out.", _listing("rank")),
    Shelf("Words", "How often each word occurs, and on how many pages.", _listing("words")),
    Shelf("Posts", "What the keyword searches found.", _listing("posts")),
    Shelf("Sites", "Each host's pages, errors, delay and robots.txt.", _listing("hosts")),
    Shelf(
        "Database",
        "Pages, links and text as tables, or the crawl as linked data.",
        [
            Download("crawl.sqlite", "SQLite", "export", "sql"),
            Download("tables.zip", "Parquet tables", "export", "parquet"),
            Download("crawl.ttl", "RDF", "export"),
        ],
    ),
]
DOWNLOADS = {download.file: download for shelf in SHELVES for download in shelf.downloads}


def write_download(campaign: Campaign, file: str, scratch: Path) -> Path:
    """Write the file into an empty folder. An export that takes several files comes as a ZIP."""
    if file not in DOWNLOADS:
        raise NotFound(f"There is no download called {quoted(file)}. {suggestion(file, list(DOWNLOADS))}")
    download, folder = DOWNLOADS[file], scratch / "files"
    if download.extra:
        require_extra(download.extra, file, _MODULES[download.extra])
    folder.mkdir()
    command, *options = download.command.split()
    target = str(folder if file.endswith(".zip") else folder / file)
    _run(command, campaign.location, *options, *([target] if command == "export" else ["-o", target]))
    if [path.name for path in folder.iterdir()] == [file]:
        return folder / file
    return Path(shutil.make_archive(str(scratch / file.partition(".")[0]), "zip", folder))


def _run(*arguments: str) -> None:
    if not _AT_ONCE.acquire(blocking=False):
        raise Conflict("Several downloads are being prepared already. Try again when one has arrived.")
    try:
        with spawn("gossamer", *arguments, errors=subprocess.PIPE) as child:
            said = child.communicate()[1].decode(errors="replace")
    finally:
        _AT_ONCE.release()
    if child.returncode:
        message = said.rpartition("Error: ")[2].strip() or "The export's process was killed."
        raise Conflict(message) if child.returncode == 2 else GossamerError(message)
