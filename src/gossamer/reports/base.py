"""What a report declares. Its command, route, MCP tool, downloads and method of `Crawl` are all made from this."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, dataclass_transform

from gossamer.crawler.status import status_of
from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.file_names import chosen_format
from gossamer.output.files import write_text
from gossamer.output.rows import ROW_FORMATS, Row, write_rows
from gossamer.output.window import Window
from gossamer.page.analysis import Analysis
from gossamer.reports.downloads import Download, Section, as_rows
from gossamer.reports.options import Option, argument, option, options_of
from gossamer.store.reader import CrawlReader

__all__ = ["Download", "Listing", "Report", "Row", "Section", "Window", "argument", "as_rows", "crawl_gaps", "option"]


def crawl_gaps(reader: CrawlReader, what: str) -> list[str]:
    """What the crawl itself lacks, as warnings about something that was read from it."""
    missing = [gap for gap in status_of(reader).gaps if gap.missing]
    return [f"The {what} is partial, with {gap.description}." for gap in missing]


@dataclass_transform()
@dataclass
class Listing:
    """Rows that the HTTP service gives a window at a time. Its docstring is its help, and its fields its options."""

    analyser: Analyser

    route: ClassVar[str | None] = None  # under /api/crawls/{name}/
    # The service works these out in the background. The named steps bring themselves up to date when they are read.
    needs: ClassVar[Sequence[Analysis | Literal["audit", "duplicates", "index"]]] = ()
    for_a_model: ClassVar[str] = ""  # describes its MCP tool, if the first paragraph of its help will not do
    model_defaults: ClassVar[Mapping[str, Any]] = {}  # of that tool's arguments
    window_size: ClassVar[int] = 100
    partial_as: ClassVar[str | None] = "listing"  # its name in warnings of the crawl's gaps; None if `notes` has them

    def __init_subclass__(cls) -> None:
        dataclass(cls)

    def __post_init__(self) -> None:
        for each in self.options():
            if (value := getattr(self, each.name)) is None:
                continue
            if each.choices and value not in each.choices:
                raise UsageError(f"{each.name} must be {' or '.join(each.choices)}, not {value!r}.")
            if each.kind in (int, float) and value < each.least:
                raise UsageError(f"{each.name} must be {each.least} or more, not {value}.")

    @classmethod
    def options(cls) -> list[Option]:
        return options_of(cls)

    @classmethod
    def served_options(cls) -> dict[str, Option]:
        """By their names in the route's query. A caller from the network may name no file and no folder."""
        safe = (each for each in cls.options() if each.served and each.kind in (str, bool, int, float))
        safe = (each for each in safe if not {"FILE", "DIR"} & set((each.metavar or "").split("|")))
        return {each.served if isinstance(each.served, str) else each.name: each for each in safe}

    @classmethod
    def steps_for(cls, options: Mapping[str, Any]) -> Sequence[str]:
        """The service waits for the first of these in place of `needs`, and only begins the others."""
        return ()

    @property
    def reader(self) -> CrawlReader:
        return self.analyser.reader

    def __iter__(self) -> Iterator[Row]:
        self.analyser.update(*(need for need in self.needs if not isinstance(need, str)))
        self.analyser.check_readable()
        row = None
        for row in self.rows():
            yield row
        self.analyser.check_readable(answered=row is not None)

    def rows(self) -> Iterable[Row]:
        raise NotImplementedError

    def window(self, offset: int, limit: int) -> Window:
        """Override it if an index finds the rows, or counts them, sooner."""
        return Window.of(self.rows(), offset, limit)

    def notes(self) -> list[str]:
        """What this listing in particular lacks. It is asked after the rows."""
        return [str(unread)] if (unread := self.analyser.unreadable()) else []

    def left_out(self) -> list[str]:
        """What every door says after the rows."""
        return [*self.notes(), *(crawl_gaps(self.reader, self.partial_as) if self.partial_as else ())]


class Report(Listing):
    """A listing that is also a command, a download and a method. Its route is its name, unless it says otherwise."""

    columns: ClassVar[Collection[str]] = ()
    table: ClassVar[Collection[str]] = ()  # the columns that a table shows, if not all
    summary: Any = field(default=None, init=False)  # the command's closing lines, as str() gives them
    formats: ClassVar[tuple[str, ...]] = ROW_FORMATS  # `text` gives those that are not rows
    suffixes: ClassVar[Mapping[str, str]] = {}  # that choose those
    downloads: ClassVar[Sequence[Section] | None] = None  # by default CSV and JSON lines
    folder_as = "DIR"  # in the command's usage
    parallel = False  # it takes --workers, as every report with `needs` does

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.route = vars(cls).get("route", cls.__module__.rpartition(".")[2])

    def text(self, format_: str) -> Iterable[str]:
        raise NotImplementedError

    def write(self, format_: str | None, output: str | None) -> None:
        """To a file, or else to stdout."""
        if (format_ := chosen_format(format_, output, self.suffixes)) in ROW_FORMATS:
            write_rows(self, self.columns, format_, output, self.table)
        else:
            write_text(self.text(format_), output)
