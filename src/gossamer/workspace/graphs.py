"""A link graph as it is kept for the cockpit: its picture, and every node with its rank and its dot."""

from typing import Any, Literal

from gossamer.offline.analyser import Analyser
from gossamer.output.window import Window
from gossamer.reports.graph.graph import RANK_FIELDS, Graph

GraphView = Literal["pages", "content", "hosts"]
GRAPH_OPTIONS: dict[GraphView, dict[str, bool]] = {
    "pages": {},
    "content": {"content_links": True},
    "hosts": {"hosts": True},
}


def drawn_graph(analyser: Analyser, view: GraphView) -> dict[str, Any]:
    """The ranks are in columns, which are quick to read back."""
    from gossamer.reports.graph.svg import draw

    graph = Graph(analyser, **GRAPH_OPTIONS[view])
    picture, rows = graph.picture(), list(graph.rank())
    return {
        "nodes": graph.node_count,
        "edges": graph.edge_count,
        "rank": {name: [row[name] for row in rows] for name in RANK_FIELDS},
        "dots": graph._folded(),
        "picture": picture,
        "svg": draw(picture),
    }


def ranked(graph: dict[str, Any] | None, dot: str, offset: int, limit: int) -> Window:
    """The nodes by PageRank: all, or those that the dot with this URL stands for."""
    if not graph:
        return Window([], offset, limit, 0)
    places = graph["dots"].get(dot, ()) if dot else range(graph["nodes"])
    rows = [{name: column[at] for name, column in graph["rank"].items()} for at in places[offset : offset + limit]]
    return Window(rows, offset, limit, len(places))
