"""The link graph."""

import sys
from dataclasses import asdict
from functools import cached_property

from gossamer.errors import UsageError
from gossamer.output.file_names import file_named, format_suffix, is_terminal
from gossamer.output.rows import ROW_FORMATS, write_rows
from gossamer.output.wording import counted
from gossamer.reports.base import Download, Report, Section, option
from gossamer.reports.graph.formats import FORMATS, format_for
from gossamer.reports.graph.graph import Graph
from gossamer.reports.graph.view import GraphOptions

_FILES = [
    Download("graph.graphml", "GraphML"),
    Download("graph.tsv", "Edge list"),
    Download("graph.csv", "CSV"),
    Download("graph.dot", "DOT"),
    Download("graph.svg", "SVG picture"),
    Download("graph.pcrawler.txt", "PCrawler", format="pcrawler"),
    Download("graph.parquet", "Parquet", extra="parquet"),
    Download("host-graph.graphml", "GraphML by site", {"hosts": True}),
    Download("name-graph.graphml", "GraphML of names", {"entities": True}),
]
_OF_NAMES = ("name", "kind", "pages", "mentions", "rank")


class OfTheGraph(Report):
    hosts: bool = option(False, "One node a host; an edge's weight is the number of links it stands for.")
    external: bool = option(False, "Add the link targets outside the scope.")
    all_targets: bool = option(False, "Add every link target: outside ones, files, errors and URLs not fetched.")
    merge_aliases: bool = option(False, "One node for pages with the same bytes.")
    content_links: bool = option(False, "Drop the links of the navigation template.")

    route = partial_as = None

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.analyser, **{name: getattr(self, name, False) for name in asdict(GraphOptions())})

    def notes(self) -> list[str]:
        return self.graph.left_out()


class LinkGraph(OfTheGraph):
    """Write the link graph: distinct links from page to page, with redirects resolved and no self-loops."""

    anchors: bool = option(False, "Give each edge its link text and rel.")
    entities: bool = option(False, "Instead, who appears with whom: names, joined by the pages that they share.")
    nodes: bool = option(False, "List the nodes and their attributes, as a listing or parquet.")

    columns, formats, route = ("source", "target"), (*FORMATS, *ROW_FORMATS), None
    downloads = (Section("Link graph", "Which page links to which. GraphML opens in Gephi and Cytoscape.", _FILES),)

    def write(self, format_: str | None, output: str | None) -> None:
        if (path := file_named(output)) and not format_:
            suffix = format_suffix(path)
            is_listing = suffix in ROW_FORMATS and (self.nodes or suffix != "tsv")  # edges.tsv is the bare edge list
            format_ = suffix if is_listing else format_for(path)
        if format_ == "parquet" and is_terminal(output):
            raise UsageError("Parquet is not text. Name a file with -o.")
        if self.nodes and format_ in (None, *ROW_FORMATS):
            shown = ("url", "kind", "depth", "in_links", "out_links", "title")
            write_rows(
                self.graph.nodes(), self.graph.node_columns, format_, output, _OF_NAMES if self.entities else shown
            )
        elif format_ in ROW_FORMATS:
            write_rows(self.graph.edges(), self.graph.edge_columns, format_, output)
        else:
            self.graph.write(path or sys.stdout.buffer, format_, nodes=self.nodes)
        self.summary = path and f"Wrote a graph of {counted(self.graph.node_count, 'node')} to {path}"
