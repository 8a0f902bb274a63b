"""A graph as a file. Each text format is a stream of lines."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gossamer.errors import UsageError
from gossamer.output.escaping import clip, dot_label, dot_string, xml_text
from gossamer.output.file_names import format_suffix
from gossamer.output.rows import Row
from gossamer.reports.graph.view import GraphOptions

FORMATS = ("edges", "pcrawler", "graphml", "dot", "parquet", "svg")
NODE_COLUMNS: dict[str, type] = {
    "url": str,
    "kind": str,
    "title": str,
    "status": int,
    "depth": int,
    "size": int,
    "pages": int,
    "pagerank": float,
    "rank": int,
    "in_links": int,
    "out_links": int,
    "component": int,
}
NAME_COLUMNS: dict[str, type] = {"name": str, "uri": str, "kind": str, "pages": int, "mentions": int}
NAME_COLUMNS |= {"pagerank": float, "rank": int, "component": int}

_OTHER_SUFFIXES = {"gv": "dot", "xml": "graphml"} | dict.fromkeys(("", "tsv", "txt", "edgelist", "ncol"), "edges")
_GRAPHML_TYPES = {str: "string", int: "long", float: "double"}
_DOT_STRING = 2000  # Graphviz cannot scan a quoted string beyond 16 kB, and a character can take four bytes


def format_for(path: Path) -> str:
    suffix = format_suffix(path)
    if suffix not in FORMATS and suffix not in _OTHER_SUFFIXES:
        raise UsageError(f"No graph format ends in .{suffix}. Name the format: {', '.join(FORMATS)}.")
    return _OTHER_SUFFIXES.get(suffix, suffix)


def check_format(format: str, options: GraphOptions, *, nodes: bool) -> None:
    if format not in FORMATS:
        raise UsageError(f"There is no graph format {format!r}. Use one of: {', '.join(FORMATS)}.")
    if nodes and format != "parquet":
        raise UsageError(f"The {format} format has no table of nodes. Use parquet, csv, jsonl or table with --nodes.")
    if format == "pcrawler" and options not in (GraphOptions(), GraphOptions(external=True)):
        raise UsageError("The pcrawler format lists every page with all its links. Drop the options that reshape it.")


def graphml(
    nodes: Iterator[Row], edges: Iterator[Row], edge_columns: dict[str, type], *, of_names: bool
) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    edge_columns = dict(list(edge_columns.items())[2:])
    for owner, columns in (("node", NAME_COLUMNS if of_names else NODE_COLUMNS), ("edge", edge_columns)):
        for name, kind in columns.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{_GRAPHML_TYPES[kind]}"/>\n'
    yield f'<graph id="crawl" edgedefault="{"undirected" if of_names else "directed"}">\n'
    for row in nodes:
        yield f'<node id="{xml_text(row["name" if of_names else "url"])}">{_graphml_data(row)}</node>\n'
    for row in edges:
        source, target = xml_text(row.pop("source")), xml_text(row.pop("target"))
        yield f'<edge source="{source}" target="{target}">{_graphml_data(row)}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _graphml_data(row: Mapping[str, Any]) -> str:
    known = ((key, value) for key, value in row.items() if value is not None)
    return "".join([f'<data key="{key}">{xml_text(str(value))}</data>' for key, value in known])


def dot(nodes: Iterator[Row], edges: Iterator[Row], *, titled: bool, of_names: bool) -> Iterator[str]:
    kind, key, arrow = ("graph", "name", "--") if of_names else ("digraph", "url", "->")
    yield kind + ' crawl {\n  graph [overlap=false];\n  node [shape=box, style=rounded, fontname="Helvetica"];\n'
    for row in nodes:
        url = row.pop(key)
        label = dot_label(clip((titled and row.get("title")) or url, 60))
        yield f"  {_dot_value(url)} [{', '.join([f'label={label}', *_dot_attributes(row)])}];\n"
    for row in edges:
        ends = f"{_dot_value(row.pop('source'))} {arrow} {_dot_value(row.pop('target'))}"
        yield f"  {ends} [{', '.join(_dot_attributes(row))}];\n" if row else f"  {ends};\n"
    yield "}\n"


def _dot_attributes(row: Mapping[str, Any]) -> list[str]:
    return [f"{key}={_dot_value(value)}" for key, value in row.items() if value is not None]


def _dot_value(value: object) -> str:
    if isinstance(value, int):
        return str(value)
    text = str(value)
    return " + ".join([dot_string(text[at : at + _DOT_STRING]) for at in range(0, len(text) or 1, _DOT_STRING)])
