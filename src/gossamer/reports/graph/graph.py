"""The web graph of a crawl."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from gossamer.errors import UsageError, require_extra
from gossamer.offline.analyser import Analyser
from gossamer.output.escaping import terminal_text
from gossamer.output.file_names import is_gzip
from gossamer.output.files import whole_file
from gossamer.output.parquet import arrow_table, write_parquet
from gossamer.reports.base import Row, crawl_gaps
from gossamer.reports.graph.formats import NAME_COLUMNS, NODE_COLUMNS, check_format, dot, format_for, graphml
from gossamer.reports.graph.pcrawler import pcrawler_blocks
from gossamer.reports.graph.view import Edge, GraphOptions, GraphView, View

if TYPE_CHECKING:
    from gossamer.reports.graph.measures import Matrix, Measures
    from gossamer.reports.graph.picture import Picture

RANK_FIELDS = ("url", "pagerank", "in_links", "out_links")
COMPONENT_FIELDS = ("component", "nodes", "share", "top_url")
DEGREE_FIELDS = ("degree", "nodes_in", "nodes_out")
PICTURE_LIMIT = 150


class Graph:
    """Distinct links from page to page, with redirects resolved and no self-loops. Iterate for (source, target).

    hosts: one node a host, and edges weighted by the links they stand for.
    external: add the targets outside the scope. all_targets: also files, errors and URLs not fetched.
    merge_aliases: one node for pages with the same bytes.
    content_links: drop the navigation template. anchors: give edges their link text and rel.
    entities: instead, a node for each name, and an undirected edge weighted by the pages that two of them share.
    """

    def __init__(self, analyser: Analyser, **options: bool) -> None:
        if unknown := options.keys() - asdict(GraphOptions()):
            raise UsageError(f"A graph has no option {min(unknown)}. Use {', '.join(asdict(GraphOptions()))}.")
        self.options = GraphOptions(**options)
        self._analyser, self._reader = analyser, analyser.reader

    @cached_property
    def _view(self) -> View:
        if self.options.entities:
            from gossamer.reports.graph.together import NamesView

            return NamesView(self._analyser)
        return GraphView(self._analyser, self.options)

    @cached_property
    def _measures(self) -> "Measures":
        from gossamer.reports.graph.measures import Measures, link_matrix

        return Measures(link_matrix(self._view, weighted="weight" in self.edge_columns))

    @property
    def node_count(self) -> int:
        return len(self._view)

    @property
    def edge_count(self) -> int:
        return int(self._measures.matrix.nnz) // (2 if self.options.entities else 1)

    @property
    def node_columns(self) -> dict[str, type]:
        return NAME_COLUMNS if self.options.entities else NODE_COLUMNS

    @property
    def edge_columns(self) -> dict[str, type]:
        extra: dict[str, type] = {"weight": int} if self.options.hosts or self.options.entities else {}
        return {"source": str, "target": str} | ({"text": str, "rel": str} if self.options.anchors else extra)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        name = self._view.name
        for node in range(len(self._view)):
            source = name(node)
            for target in self._edges_from(node):
                yield source, name(target)

    def _edges_from(self, node: int) -> dict[int, Edge]:
        edges = self._view.edges_from(node)
        return {target: edge for target, edge in edges.items() if target > node} if self.options.entities else edges

    def edges(self) -> Iterator[Row]:
        """A row for each edge, with the fields of `edge_columns`."""
        name, extras = self._view.name, list(self.edge_columns)[2:]
        for node in range(len(self._view)):
            for target, edge in self._edges_from(node).items():
                yield {"source": name(node), "target": name(target), **{key: getattr(edge, key) for key in extras}}

    def nodes(self) -> Iterator[Row]:
        """A row for each node: the pages in fetch order, then any other targets."""
        measures = self._measures
        for node in range(len(self._view)):
            place = {"rank": int(measures.position[node]), "component": int(measures.component[node])}
            row = self._view.describe(node) | self._ranked(node) | place
            yield {column: row[column] for column in self.node_columns}

    def rank(self, top: int | None = None) -> Iterator[Row]:
        """PageRank (damping 0.85) and degrees, best first."""
        if top is not None and top < 0:
            raise UsageError(f"top is {top}. Give a number of rows, or none for all.")
        return (self._ranked(int(node)) for node in self._measures.best_first[:top])

    def _ranked(self, node: int) -> Row:
        measures = self._measures
        return {
            "url": self._view.name(node),
            "pagerank": float(measures.pagerank[node]),
            "in_links": int(measures.in_links[node]),
            "out_links": int(measures.out_links[node]),
        }

    def components(self, *, strong: bool = False) -> Iterator[Row]:
        """Weakly or strongly connected components, largest first, each named by its best-ranked node."""
        for number, (size, leader) in enumerate(self._measures.component_leaders(strong=strong), 1):
            values = (number, size, size / self.node_count, self._view.name(leader))
            yield dict(zip(COMPONENT_FIELDS, values, strict=True))

    def degrees(self) -> Iterator[Row]:
        """The degree distribution: how many nodes have that many links in, and how many out."""
        return (dict(zip(DEGREE_FIELDS, counts, strict=True)) for counts in self._measures.degree_counts())

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph` keyed by URL, or a `Graph` keyed by name, with the attributes of nodes and edges."""
        require_extra("graph", "A networkx graph", "networkx")
        import networkx

        graph = networkx.Graph() if self.options.entities else networkx.DiGraph()
        for row in self.nodes():
            graph.add_node(row.pop(next(iter(row))), **{key: value for key, value in row.items() if value is not None})
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in self.edges())
        return graph

    def to_sparse(self) -> tuple["Matrix", list[str]]:
        """A SciPy CSR array with sources as rows, and the URL of each row and column."""
        return self._measures.matrix.sorted_indices(), [self._view.name(node) for node in range(self.node_count)]

    def to_arrow(self, *, nodes: bool = False) -> Any:
        """A `pyarrow.Table` of the edges, or of the nodes."""
        return arrow_table(*self._table(nodes))

    def picture(self, limit: int = PICTURE_LIMIT) -> "Picture":
        """A layout of at most `limit` dots. A larger graph is summarised, by host if it has many."""
        from gossamer.reports.graph.picture import picture_of

        if self._is_drawn_by_host(limit):
            options = asdict(self.options) | {"hosts": True, "anchors": False}
            return Graph(self._analyser, **options).picture(limit)
        return picture_of(self._view, self._measures, limit, self.options)

    def _is_drawn_by_host(self, limit: int) -> bool:
        from gossamer.reports.graph.link_ends import hosts_with_pages
        from gossamer.reports.graph.picture import MANY_HOSTS

        crowded = self._reader.tally().pages > limit and hosts_with_pages(self._reader) > MANY_HOSTS
        return crowded and not (self.options.hosts or self.options.entities)

    def _folded(self) -> dict[str, list[int]]:
        """What the dots of `picture` stand for, unless they are the hosts of a graph of pages."""
        from gossamer.reports.graph.picture import folded_into

        return {} if self._is_drawn_by_host(PICTURE_LIMIT) else folded_into(self._view, self._measures, PICTURE_LIMIT)

    def write(
        self, target: str | os.PathLike[str] | IO[bytes], format: str | None = None, *, nodes: bool = False
    ) -> None:
        """Write edges, pcrawler, graphml, dot, parquet or svg. By default, a path's suffix chooses."""
        if isinstance(target, str | os.PathLike):
            with (
                whole_file(path := Path(target)) as raw,
                gzip.GzipFile("", "wb", fileobj=raw) if is_gzip(path) else nullcontext(raw) as file,
            ):
                self.write(cast(IO[bytes], file), format or format_for(path), nodes=nodes)
            return
        check_format(format := format or "edges", self.options, nodes=nodes)
        if format == "parquet":
            write_parquet(*self._table(nodes), target)
        else:
            target.writelines(line.encode() for line in self._lines(format))

    def _table(self, nodes: bool) -> tuple[Iterator[Row], dict[str, type]]:
        return (self.nodes(), self.node_columns) if nodes else (self.edges(), self.edge_columns)

    def _lines(self, format: str) -> Iterable[str]:
        if format == "pcrawler":
            return pcrawler_blocks(self._reader)
        if format == "svg":
            return [self._repr_svg_()]
        if format == "graphml":
            return graphml(self.nodes(), self.edges(), self.edge_columns, of_names=self.options.entities)
        if format == "dot":
            return dot(self.nodes(), self.edges(), titled=not self.options.hosts, of_names=self.options.entities)
        if self.options.anchors or self.options.entities:
            return ("\t".join(map(terminal_text, map(str, row.values()))) + "\n" for row in self.edges())
        return (f"{source}\t{target}\n" for source, target in self)

    def left_out(self) -> list[str]:
        """What the graph lacks, beyond what its options exclude."""
        notes = crawl_gaps(self._reader, "graph")
        if self._reader.folder.manifest.scraper:
            notes.append("This is a scraper's folder, so the graph has only the links that its handlers followed.")
        if self.options.anchors or self.options.content_links or self.options.entities:
            notes += self._view.left_out()
        return notes

    def _repr_svg_(self) -> str:
        """Jupyter shows the picture."""
        from gossamer.reports.graph.svg import draw

        return draw(self.picture(), inline=False)
