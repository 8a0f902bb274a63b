"""`graph` and `rank`."""

import sys
from itertools import islice
from pathlib import Path

import click

import gossamer
from gossamer.cli.output import ROW_FORMATS, Command, folder_argument, listing_options, say, write_rows
from gossamer.cli.progress import progress_bar
from gossamer.errors import UsageError
from gossamer.output.file_names import format_suffix
from gossamer.output.wording import counted
from gossamer.reports.graph.formats import FORMATS, format_for
from gossamer.reports.graph.graph import COMPONENT_FIELDS, DEGREE_FIELDS, NODE_COLUMNS, RANK_FIELDS, Graph

_VIEWS = {
    "--hosts": "One node a host; an edge's weight is the number of links it stands for.",
    "--external": "Add the link targets outside the scope.",
    "--all-targets": "Add every link target: outside ones, files, errors and URLs not fetched.",
    "--merge-aliases": "One node for pages with the same bytes.",
    "--content-links": "Drop the links of the navigation template.",
}


def _view_options(command: Command) -> Command:
    for flag, text in reversed(_VIEWS.items()):
        command = click.option(flag, is_flag=True, help=text)(command)
    return command


@click.command()
@folder_argument
@click.option(
    "--format",
    "format_",
    type=click.Choice([*FORMATS, *ROW_FORMATS]),
    help="Default: by the file's suffix, else edges (source, tab, target).",
)
@click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Write to this file.")
@_view_options
@click.option("--anchors", is_flag=True, help="Give each edge its link text and rel.")
@click.option("--nodes", is_flag=True, help="List the nodes and their attributes, as a listing or parquet.")
def graph(folder: str, format_: str | None, output: str | None, nodes: bool, **options: bool) -> None:
    """Write the link graph: distinct links from page to page, with redirects resolved and no self-loops."""
    path = Path(output) if output and output != "-" else None
    if not format_ and path:
        suffix = format_suffix(path)
        is_listing = suffix in ROW_FORMATS and (nodes or suffix != "tsv")  # edges.tsv is the bare edge list
        format_ = suffix if is_listing else format_for(path)
    if format_ == "parquet" and not path and sys.stdout.isatty():
        raise UsageError("Parquet is not text. Name a file with -o.")
    with progress_bar() as progress:
        links = gossamer.open(folder).graph(progress=progress, **options)
        links.node_count  # noqa: B018  (any analysis runs now, so that its bar is gone before the output starts)
    if format_ in ROW_FORMATS or (nodes and not format_):
        rows, columns = (links.nodes(), NODE_COLUMNS) if nodes else (links.edges(), links.edge_columns)
        shown = ("url", "kind", "depth", "in_links", "out_links", "title") if nodes else None
        write_rows(rows, list(columns), format_, output, shown)
    else:
        links.write(path or sys.stdout.buffer, format_, nodes=nodes)
    if path:
        say(f"Wrote a graph of {counted(links.node_count, 'node')} to {path}")
    _say_what_is_left_out(links)


@click.command()
@folder_argument
@click.option("--top", type=click.IntRange(min=0), metavar="N", help="Only the first N rows.")
@click.option("--components", is_flag=True, help="List the connected components instead, largest first.")
@click.option("--strong", is_flag=True, help="List the strongly connected components instead.")
@click.option("--degrees", is_flag=True, help="List the degree distribution instead.")
@_view_options
@listing_options()
def rank(
    folder: str,
    top: int | None,
    components: bool,
    strong: bool,
    degrees: bool,
    format_: str | None,
    output: str | None,
    **options: bool,
) -> None:
    """List pages by PageRank (damping 0.85), with their links in and out."""
    if degrees and (components or strong):
        raise UsageError("--degrees and --components are different listings. Ask for one at a time.")
    with progress_bar() as progress:
        links = gossamer.open(folder).graph(progress=progress, **options)
        edges = links.edge_count
    fields: tuple[str, ...]
    if degrees:
        rows, fields = links.degrees(), DEGREE_FIELDS
    elif components or strong:
        rows, fields = links.components(strong=strong), COMPONENT_FIELDS
    else:
        rows, fields = links.rank(top), RANK_FIELDS
    write_rows(islice(rows, top), fields, format_, output)
    say(f"{counted(links.node_count, 'node')}, {counted(edges, 'edge')}.")
    _say_what_is_left_out(links)


def _say_what_is_left_out(links: Graph) -> None:
    for note in links.left_out():
        say(note, fg="yellow")
