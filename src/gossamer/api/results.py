"""A crawl folder, as programs see it."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gossamer.api.places import place_of
from gossamer.api.snapshots import Kept, Rows, snapshot_of
from gossamer.crawler.status import LIVE_STATES, Status
from gossamer.crawler.status import revisited as revisited
from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.reports.catalogue import report_named, summaries
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader

if TYPE_CHECKING:
    from gossamer.api.refreshing import Interval
    from gossamer.archive.replay.server import Replay
    from gossamer.archive.verify import Verification
    from gossamer.crawler.run.planning import SpecSource
    from gossamer.offline.analyser import Analyser, Progress
    from gossamer.offline.analyses import Analysed, Wanted
    from gossamer.offline.map_reduce import Mapper, Reducer
    from gossamer.reports.audit.audit import Audit, Baseline
    from gossamer.reports.audit.settings import Config
    from gossamer.reports.catalogue.corpus import CorpusSummary
    from gossamer.reports.catalogue.extract import ExtractionSummary, Fields
    from gossamer.reports.catalogue.words import WordsSummary
    from gossamer.reports.changes.diff import Changes
    from gossamer.reports.export.base import Exported
    from gossamer.reports.graph.graph import Graph

Result = TypeVar("Result")


def open(folder: str | os.PathLike[str], *, round: int | None = None) -> "Crawl":
    """Open a crawl, finished or running: a folder, or the URL of a cluster's crawl. `round` shows an earlier state."""
    if os.fspath(folder).startswith(("http://", "https://")):
        raise UsageError(f"{folder} is a site, not a crawl. Run `gossamer crawl {folder} -o out`, then name out.")
    return Crawl(folder, round=round)


def is_live(status: Status) -> bool:
    return status.state in LIVE_STATES


class Crawl:
    """Each call reads the crawl as it stands then. Listings are streamed, as dicts with the commands' fields.

    Every report is a method of its name. Those that are spelled out here are typed, and have released signatures.
    `workers` is the number of processes, and `progress` is called with a name, the pages done and their total.
    """

    def __init__(self, folder: str | os.PathLike[str], *, round: int | None = None) -> None:
        self._place, self._round = place_of(folder, round), round

    def __repr__(self) -> str:
        return f"gossamer.open({self._place.name!r}{f', round={self._round}' if self._round else ''})"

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
        folder = self._folder  # once, since that of a cluster's crawl is brought up to date each time
        with storage_errors(folder.path), CrawlReader(folder) as reader:
            yield reader

    @contextmanager
    def _analysing(self, **run: Any) -> Iterator["Analyser"]:
        from gossamer.offline.analyser import Analyser

        with self._reading() as reader, Analyser(reader, **run) as analyser:
            yield analyser

    def _kept(self, make: Callable[["Analyser"], Result], **run: Any) -> Result:
        from gossamer.api.map_reduce import analyser_on

        with storage_errors(self.path), analyser_on((snapshot := snapshot_of(self._folder)).reader, **run) as analyser:
            return cast(Result, Kept(make(analyser), analyser, snapshot))

    @contextmanager
    def _report(self, name: str, /, *arguments: Any, **options: Any) -> Iterator[Any]:
        with self._analysing(**{key: options.pop(key, None) for key in ("workers", "progress")}) as analyser:
            yield report_named(name)(analyser, *arguments, **options)
            if unread := analyser.unreadable():
                logging.getLogger("gossamer").warning("%s", unread)

    def _rows(self, name: str, /, *arguments: Any, **options: Any) -> Iterator[Row]:
        with self._report(name, *arguments, **options) as report:
            yield from report

    if not TYPE_CHECKING:  # or a type checker would accept any attribute

        def __getattr__(self, name):
            if name not in summaries():
                raise AttributeError(f"'Crawl' object has no attribute {name!r}", name=name, obj=self)
            return lambda *arguments, **options: Rows(self._report(name, *arguments, **options))

    def __dir__(self) -> set[str]:
        return {*super().__dir__(), *summaries()}

    def status(self) -> Status:
        return self._place.status()

    def pages(
        self, *, all: bool = False, sort: str = "fetched", facts: bool = False, progress: "Progress | None" = None
    ) -> Iterator[Row]:
        """Pages in fetch order, or best first with `sort="score"`. With `all`, every known URL.

        `facts` adds columns that are read from the archive: words, links, images by type and so on.
        """
        return self._rows("pages", all, sort, facts, progress=progress)

    def hosts(self) -> Iterator[Row]:
        return self._rows("hosts")

    def items(self, *, having: str | None = None) -> Iterator[Row]:
        """What a scraper has yielded."""
        return self._rows("items", having)

    def posts(self) -> Iterator[Row]:
        """What the API crawler found."""
        return self._rows("posts")

    def why(self, url: str) -> Row:
        """A URL's outcome, the rule behind it, its path from a seed, the links to it and its score by parts."""
        from gossamer.reports.why import why

        with self._reading() as reader:
            return why(reader, url)

    def body(self, url: str) -> bytes:
        """The stored body, after redirects and content decoding."""
        from gossamer.reports.why import stored_body

        with self._reading() as reader:
            return stored_body(reader, url)[0]

    def screenshot(self, url: str) -> bytes:
        """The PNG that `screenshots=True` made of a page."""
        from gossamer.reports.why import stored_screenshot

        with self._reading() as reader:
            return stored_screenshot(reader, url)

    def graph(self, **options: Any) -> "Graph":
        """The link graph; iterate it for (source, target) pairs. The options are those of `gossamer graph`."""
        from gossamer.reports.graph.graph import Graph

        return self._kept(lambda analyser: Graph(analyser, **options), progress=options.pop("progress", None))

    def rank(self, top: int | None = None) -> list[Row]:
        return list(self._rows("rank", top=top))

    def audit(
        self,
        kinds: str | Iterable[str] | None = None,
        *,
        baseline: "Baseline | None" = None,
        config: "Config | None" = None,
        output: str | os.PathLike[str] | None = None,
        **run: Any,
    ) -> "Audit":
        """The site audit; iterate it for the findings. It is also written to `output`, in the format that names.

        `run` takes `workers`, `executor` and `progress`.
        """

        def make(analyser: "Analyser") -> "Audit":
            chosen = [kinds] if isinstance(kinds, str) else list(kinds or ())
            declared: Any = report_named("audit")
            report = declared(analyser, kind=chosen, baseline=baseline, config=config)
            if output:
                report.write(None, os.fspath(output))
            return cast("Audit", report.audit)

        return self._kept(make, **run)

    def analyse(self, *analyses: "Wanted", allow_code: bool = False, **run: Any) -> "Analysed":
        """Run analyses over the pages, by name or as functions of a page; without any, the spec's."""
        from gossamer.reports.analyses import analyse

        return self._kept(lambda analyser: analyse(analyser, analyses, allow_code=allow_code), **run)

    def map_reduce(self, map: "Mapper | str", reduce: "Reducer | str", **run: Any) -> Iterator[tuple[Any, Any]]:
        """`map(page, context)` yields (key, value) pairs, and `reduce(key, values, context)` gives a key's result.

        Here and in `analyse`, `cluster=ADDRESS` runs the functions on Dask.
        """
        from gossamer.api.map_reduce import run_map_reduce

        with self._reading() as reader:
            yield from run_map_reduce(reader, map, reduce, **run)

    def report(self, **run: Any) -> str:
        """One self-contained HTML page about the crawl."""
        from gossamer.reports.catalogue.report import report_html

        with self._analysing(**run) as analyser:
            return report_html(analyser)

    def corpus(
        self,
        language: str | Iterable[str] | None = None,
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> "Rows[CorpusSummary]":
        """Each page's main text, metadata and comments. The options are those of `gossamer corpus`."""
        return Rows(self._report("corpus", language, workers=workers, progress=progress, **options))

    def extract(
        self,
        css: "Fields" = (),
        xpath: "Fields" = (),
        json_ld: "Fields" = (),
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> "Rows[ExtractionSummary]":
        """A row of fields for each page or match, as in `extract(css={"price:number": ".price"}, each="li")`."""
        return Rows(self._report("extract", css, xpath, json_ld, workers=workers, progress=progress, **options))

    def words(
        self, top: int | None = None, *, workers: int | None = None, progress: "Progress | None" = None, **options: Any
    ) -> "Rows[WordsSummary]":
        """Words, commonest first. The options are those of `gossamer words`."""
        return Rows(self._report("words", top, workers=workers, progress=progress, **options))

    def search(
        self,
        query: str,
        limit: int | None = 20,
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> list[Row]:
        """The best pages for a query, with snippets. With `passages=True`, the best chunks for a question.

        `offset`, `host` and `language` narrow the list.
        """
        return list(self._rows("search", query, limit, workers=workers, progress=progress, **options))

    def export(self, target: str | os.PathLike[str], **options: Any) -> "Exported":
        """Write a WACZ, a WARC, Parquet tables, RDF, a sitemap or SQL tables, as the target's name says.

        With `mirror=True`, the target is a folder for an offline copy.
        """
        from gossamer.reports.export.registry import export

        return export(self._place, os.fspath(target), **options)

    def replay(self, *, port: int = 0) -> "Replay":
        """Serve the archived pages to a browser, in the background, until the result is closed or its `with` ends."""
        from gossamer.api.replaying import start_replay

        with storage_errors(self.path):
            return start_replay(CrawlReader(self._folder), port, is_live=is_live(self.status()))

    def verify(self, *, repair: bool = False) -> "Verification":
        """Check every committed record and the state against each other. `repair` queues again what is damaged."""
        if repair:
            self._place.spec_folder().check_usable()
        if url := self._place.spec_folder().manifest.replica_of:
            from gossamer.cluster import repair as shared

            return (shared.repair if repair else shared.verify)(url)
        from gossamer.archive import verify

        return (verify.repair if repair else verify.verify)(self._folder)

    def recrawl(self, folder: str | os.PathLike[str], **options: Any) -> "Crawl":
        """Crawl again into a new folder, downloading only what has changed. `options` are those of `crawl`."""
        from gossamer.api.recrawling import recrawl_folder
        from gossamer.api.running import run_crawl

        with recrawl_folder(self._place.whole_folder(), folder, options):
            return open(run_crawl(options.pop("seeds", ()), folder, options))

    def refresh(
        self,
        *,
        budget: int | str | None = None,
        every: "Interval | None" = None,
        webhook: str | None = None,
        **options: Any,
    ) -> "Crawl":
        """Visit the crawl again in place, as a new round, or continue the round that was cut short.

        `options` are those of `crawl`. With `every` it returns only when it is stopped, or the campaign has ended.
        """
        from gossamer.api.refreshing import Refresh
        from gossamer.api.running import run_crawl

        (folder := self._place.spec_folder()).check_usable()
        refresh = Refresh.asked_for(budget, every, webhook)
        return open(run_crawl(options.pop("seeds", ()), folder.location, options, refresh=refresh))

    def diff(
        self,
        newer: "Crawl | str | os.PathLike[str] | None" = None,
        *,
        since: int | None = None,
        select: str | None = None,
        drop: str | None = None,
        noise: bool = False,
    ) -> "Changes":
        """What a newer crawl has changed, or else this round; iterate it for the rows."""
        from gossamer.reports.changes.diff import Changes, folders_to_compare

        other = None if newer is None else (newer if isinstance(newer, Crawl) else open(newer))._folder
        return Changes(*folders_to_compare(self._folder, other, since), select, drop, noise)

    def steer(self, seeds: Iterable[str] | str = (), *, spec: "SpecSource | None" = None, **options: Any) -> CrawlSpec:
        """Put a new spec in force, at once if the crawl is running, else for its next run."""
        from gossamer.api.running import taught
        from gossamer.crawler.run.planning import next_spec

        seeds, options = taught(
            seeds, self._place.name, options | {"spec": spec}, logging.getLogger("gossamer").warning
        )
        given = options.pop("spec")
        return self._revise(lambda history: next_spec(history, seeds, given, options))

    def _revise(self, change: "Callable[[list[CrawlSpec]], CrawlSpec]") -> CrawlSpec:
        from gossamer.crawler.run.planning import preflight
        from gossamer.crawler.scraping.planning import check_scraper_spec

        is_scraper = self.status().items is not None

        def revised(history: "list[CrawlSpec]") -> "CrawlSpec":
            wanted = change(history)
            if is_scraper:
                check_scraper_spec(wanted)
            for text in preflight(wanted) if wanted != history[-1] else ():
                logging.getLogger("gossamer").warning("%s", text)
            return wanted

        return self._place.revise(revised)

    def pause(self) -> bool:
        """Start no more requests until `unpause`. Like `unpause` and `stop`, returns False if nothing is running."""
        return self._place.command({"command": "pause"})

    def unpause(self) -> bool:
        return self._place.command({"command": "resume"})

    def stop(self) -> bool:
        """Ask the running crawler to commit its work and exit."""
        return self._place.command({"command": "stop"})
