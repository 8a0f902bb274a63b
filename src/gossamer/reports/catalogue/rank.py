"""Pages by PageRank."""

from collections.abc import Iterator
from itertools import islice

from gossamer.errors import UsageError
from gossamer.output.rows import write_rows
from gossamer.output.wording import counted
from gossamer.reports.base import Row, Section, as_rows, option
from gossamer.reports.catalogue.graph import OfTheGraph
from gossamer.reports.graph.graph import COMPONENT_FIELDS, DEGREE_FIELDS, RANK_FIELDS


class Rank(OfTheGraph):
    """List pages by PageRank (damping 0.85), with their links in and out."""

    top: int | None = option(None, "Only the first N rows.", "N", served=False)
    components: bool = option(False, "List the connected components instead, largest first.", served=False)
    strong: bool = option(False, "List the strongly connected components instead.", served=False)
    degrees: bool = option(False, "List the degree distribution instead.", served=False)

    columns, route = RANK_FIELDS, None  # the service lists the head of a cached graph
    downloads = (Section("PageRank", "Each page's rank, and its links in and out.", as_rows("rank")),)

    def write(self, format_: str | None, output: str | None) -> None:
        if self.degrees and (self.components or self.strong):
            raise UsageError("--degrees and --components are different listings. Ask for one at a time.")
        graph = self.graph
        if self.degrees:
            write_rows(islice(graph.degrees(), self.top), DEGREE_FIELDS, format_, output)
        elif self.components or self.strong:
            write_rows(islice(graph.components(strong=self.strong), self.top), COMPONENT_FIELDS, format_, output)
        else:
            super().write(format_, output)
        self.summary = f"{counted(graph.node_count, 'node')}, {counted(graph.edge_count, 'edge')}."

    def rows(self) -> Iterator[Row]:
        return self.graph.rank(self.top)
