"""A crawl folder, as programs see it."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gossamer.api.archive import ArchiveCare
from gossamer.api.places import place_of
from gossamer.api.texts import TextReports
from gossamer.crawler.status import Status
from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader

if TYPE_CHECKING:
    from gossamer.crawler.run.planning import SpecSource
    from gossamer.offline.analyser import Analyser, Progress
    from gossamer.offline.analyses import Analysed, Wanted
    from gossamer.offline.map_reduce import Mapper, Reducer
    from gossamer.reports.audit.audit import Audit, Baseline
    from gossamer.reports.export.export import Exported
    from gossamer.reports.graph.graph import Graph

Row = dict[str, Any]


def open(folder: str | os.PathLike[str]) -> "Crawl":
    """Open a crawl, finished or running: a folder, or the URL of a cluster's crawl."""
    if os.fspath(folder).startswith(("http://", "https://")):
        raise UsageError(f"{folder} is a site, not a crawl. Run `gossamer crawl {folder} -o out`, then name out.")
    return Crawl(folder)


class Crawl(ArchiveCare, TextReports):
    """Each call reads the crawl as it stands then. Listings are streamed, as dicts with the commands' fields."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._place = place_of(folder)

    def __repr__(self) -> str:
        return f"gossamer.open({self._place.name!r})"

    @property
    def _folder(self) -> CrawlFolder:
        return self._place.folder

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def spec(self) -> CrawlSpec:
        """The spec in force."""
        return self._place.spec_folder().spec()

    @property
    def specs(self) -> list[CrawlSpec]:
        """Every version of the spec, oldest first."""
        return self._place.spec_folder().specs

    @contextmanager
    def _reading(self) -> Iterator[CrawlReader]:
        with storage_errors(self.path), CrawlReader(self._folder) as reader:
            yield reader

    @contextmanager
    def _analysing(self) -> Iterator["Analyser"]:
        from gossamer.offline.analyser import Analyser

        with self._reading() as reader, Analyser(reader) as analyser:
            yield analyser

    def status(self) -> Status:
        return self._place.status()

    def pages(
        self, *, all: bool = False, sort: str = "fetched", facts: bool = False, progress: "Progress | None" = None
    ) -> Iterator[Row]:
        """Pages in fetch order, or best first with `sort="score"`. With `all`, every known URL.

        `facts` adds columns that are read from the archive: words, links, images by type and so on.
        """
        from gossamer.reports.pages import page_rows

        if sort not in ("fetched", "score"):
            raise UsageError(f"Cannot sort by {sort!r}. Choose fetched or score.")
        with self._reading() as reader:
            rows = page_rows(reader, everything=all, by_score=sort == "score")
            if facts:
                from gossamer.reports.facts import rows_with_facts

                rows = rows_with_facts(reader, rows, progress)
            yield from rows

    def hosts(self) -> Iterator[Row]:
        from gossamer.reports.hosts import host_rows

        with self._reading() as reader:
            yield from host_rows(reader)

    def why(self, url: str) -> Row:
        """A URL's outcome, the rule behind it, its path from a seed, the links to it and its score by parts."""
        from gossamer.reports.why import why

        with self._reading() as reader:
            return why(reader, url)

    def body(self, url: str) -> bytes:
        """The stored body, after redirects and content decoding."""
        from gossamer.reports.why import look_up

        with self._reading() as reader:
            entry = reader.redirect_chain(look_up(reader, url))[-1]
            if entry.capture is None or entry.capture.warc is None:
                row = entry.row
                raise UsageError(f"No body is stored for {row.url}: {row.outcome}, {row.reason or 'not fetched yet'}.")
            return reader.body(entry)

    def graph(self, **options: Any) -> "Graph":
        """The link graph; iterate it for (source, target) pairs. The options are those of `gossamer graph`."""
        from gossamer.reports.graph.graph import Graph

        return Graph(CrawlReader(self._folder), **options)

    def rank(self, top: int | None = None) -> list[Row]:
        return list(self.graph().rank(top))

    def audit(
        self, kinds: str | Iterable[str] | None = None, *, baseline: "Baseline | None" = None, **run: Any
    ) -> "Audit":
        """The site audit; iterate it for the findings. `run` takes `workers`, `executor` and `progress`."""
        from gossamer.offline.analyser import Analyser
        from gossamer.reports.audit.audit import Audit

        return Audit(Analyser(CrawlReader(self._folder), **run), kinds, baseline)

    def analyse(self, *analyses: "Wanted", allow_code: bool = False, **run: Any) -> "Analysed":
        """Run analyses over the pages, by name or as functions of a page; without any, the spec's."""
        from gossamer.api.map_reduce import analyser_on
        from gossamer.reports.analyses import analyse

        with analyser_on(CrawlReader(self._folder), **run) as analyser:
            return analyse(analyser, analyses, allow_code=allow_code)

    def map_reduce(self, map: "Mapper | str", reduce: "Reducer | str", **run: Any) -> Iterator[tuple[Any, Any]]:
        """`map(page, context)` yields (key, value) pairs, and `reduce(key, values, context)` gives a key's result.

        Here and in `analyse`, `cluster=ADDRESS` runs the functions on Dask.
        """
        from gossamer.api.map_reduce import run_map_reduce

        with self._reading() as reader:
            yield from run_map_reduce(reader, map, reduce, **run)

    def report(self, **run: Any) -> str:
        """One self-contained HTML page about the crawl."""
        from gossamer.offline.analyser import Analyser
        from gossamer.reports.overview import report_html

        with self._reading() as reader, Analyser(reader, **run) as analyser:
            return report_html(analyser)

    def export(self, target: str | os.PathLike[str], **options: Any) -> "Exported":
        """Write a WACZ, a WARC, Parquet tables, RDF, a sitemap or SQL tables, as the target's name says."""
        from gossamer.reports.export.export import export

        if ".warc" in (name := os.fspath(target).lower()) or name.endswith(".wacz"):
            self._place.whole_folder()
        with self._reading() as reader:
            return export(reader, os.fspath(target), **options)

    def posts(self) -> Iterator[Row]:
        """What the API crawler found."""
        from gossamer.reports.posts import posts

        with self._reading() as reader:
            yield from posts(reader)

    def steer(self, seeds: Iterable[str] | str = (), *, spec: "SpecSource | None" = None, **options: Any) -> CrawlSpec:
        """Put a new spec in force, at once if the crawl is running, else for its next run."""
        from gossamer.crawler.run.planning import next_spec, preflight

        revised = next_spec(self.specs, seeds, spec, options)
        if revised != self.spec:
            for text in preflight(revised):
                logging.getLogger("gossamer").warning("%s", text)
            self._place.put_in_force(revised)
        return self.spec

    def pause(self) -> bool:
        """Start no more requests until `unpause`. Like `unpause` and `stop`, returns False if nothing is running."""
        return self._place.command({"command": "pause"})

    def unpause(self) -> bool:
        return self._place.command({"command": "resume"})

    def stop(self) -> bool:
        """Ask the running crawler to commit its work and exit."""
        return self._place.command({"command": "stop"})
