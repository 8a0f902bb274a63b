"""A graph reduced to what a picture can show: a few dots, their strongest lines, and a colour for each group."""

import re
from collections import Counter
from typing import Any

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from gossamer.errors import UsageError
from gossamer.reports.graph.layout import communities, lay_out, strongest_pairs
from gossamer.reports.graph.measures import Matrix, Measures, Vector
from gossamer.reports.graph.view import GraphOptions, View
from gossamer.web.urls import host_of

WIDTH, HEIGHT = 1200, 760
MANY_HOSTS = 24
MAX_DOTS = 1000  # the layout compares all pairs
# Mid tones, which hold on light and dark grounds.
COLOURS = ("#4c7fd0", "#ec9336", "#3aa981", "#dd5f5f", "#9670cf", "#3fb2cc", "#dc7fb5", "#a5b23c", "#a87b58", "#5f6fa0")
GREY = "#a2a9b3"

_ALL_LINES = 200  # up to this many connections, every one is drawn
_LARGEST = 25  # radius
_INK = 7000  # the squared radii add up to no more
_SPREAD_ROUNDS = 30
_UPWARD = 0.2  # a link to a hub says less about where a page belongs than a link from it
_BEFORE_SITE_NAME = re.compile(r"\s[-|–—·•»:(]")


class Dot(Struct):
    url: str
    label: str
    pages: int  # with those folded into it
    pagerank: float  # its own
    colour: str
    x: float
    y: float
    radius: float


class Line(Struct):
    source: int
    target: int
    links: int  # in both directions
    mutual: bool


class Key(Struct):
    label: str
    colour: str


class Picture(Struct):
    caption: str
    dots: list[Dot] = []  # largest first
    lines: list[Line] = []
    legend: list[Key] = []
    width: int = WIDTH
    height: int = HEIGHT


def picture_of(view: View, measures: Measures, limit: int, options: GraphOptions) -> Picture:
    hosts = options.hosts or options.entities  # a node is then no page, and its name is its label
    if not 1 <= limit <= MAX_DOTS:
        raise UsageError(f"A picture has from 1 to {MAX_DOTS} dots, not {limit}.")
    if not measures.size:
        return Picture(f"This crawl has no {'names' if options.entities else 'pages'} yet.")
    hubs = _choose_hubs(measures, limit)
    owner = _fold(measures, hubs)
    placed = np.flatnonzero(owner >= 0)
    owner, rank = owner[placed], measures.pagerank[hubs]

    member = csr_array((np.ones(len(placed)), (placed, owner)), shape=(measures.size, len(hubs)))
    links = (member.T @ (measures.matrix @ member)).toarray()
    np.fill_diagonal(links, 0)
    both = links + links.T
    pairs = int(np.count_nonzero(both)) // 2
    backbone = strongest_pairs(both)
    drawn = both > 0 if pairs <= _ALL_LINES else backbone

    nodes = [view.describe(int(hub)) for hub in hubs]
    labels = _labels(nodes, hosts=hosts)
    community = communities(backbone, len(COLOURS))
    colours, legend = _colours(nodes, labels, np.where(backbone.any(axis=1), community, -1).tolist(), hosts=hosts)
    radii = 3 + np.sqrt(rank * min(_LARGEST**2 / rank[0], _INK / rank.sum()))
    places = lay_out(backbone, community, radii, WIDTH, HEIGHT)
    folded = np.bincount(owner) - 1
    dots = [
        Dot(node["url"], label, node["pages"] + int(more), float(share), colour, *np.round([x, y, radius], 1).tolist())
        for node, label, more, share, colour, (x, y), radius in zip(
            nodes, labels, folded * (not hosts), rank, colours, places, radii, strict=True
        )
    ]
    lines = [_line(links, int(a), int(b)) for a, b in zip(*np.nonzero(np.triu(drawn)), strict=True)]
    noun = "hosts" if hosts else "URLs" if options.external or options.all_targets else "pages"
    edges = int(measures.matrix.nnz) // (2 if options.entities else 1)
    caption = _caption(
        measures, "names" if options.entities else noun, edges, len(dots), len(placed), len(lines), pairs
    )
    return Picture(caption, dots, lines, legend)


def folded_into(view: View, measures: Measures, limit: int) -> dict[str, list[int]]:
    """For each dot's name, the nodes that it stands for, by their places in the order of rank."""
    if not measures.size:
        return {}
    hubs = _choose_hubs(measures, limit)
    owners = _fold(measures, hubs)[measures.best_first]
    return {view.name(int(hub)): np.flatnonzero(owners == dot).tolist() for dot, hub in enumerate(hubs)}


def _choose_hubs(measures: Measures, limit: int) -> Vector:
    """The best node of each of the largest components, and the best of the rest, in order of rank."""
    leaders = [leader for _, leader in measures.component_leaders(strong=False)[: limit // 3]]
    hubs = np.array(list(dict.fromkeys(leaders + measures.best_first[:limit].tolist()))[:limit])
    return np.asarray(hubs[np.argsort(measures.position[hubs])])


def _fold(measures: Measures, hubs: Vector) -> Vector:
    """Give each node to a near hub, spreading outwards; -1 if none reaches it.

    A tie to a node counts for less the more links that node has, so the navigation does not swallow the site.
    """
    owner = np.full(measures.size, -1)
    owner[hubs] = np.arange(len(hubs))
    pulls = [1 / np.maximum(measures.out_links, 1), _UPWARD / np.maximum(measures.in_links, 1)]
    front = hubs
    for _ in range(_SPREAD_ROUNDS):
        if not len(front) or owner.min() >= 0:
            break
        down, up = (csr_array((pull[front], (front, owner[front])), shape=(measures.size, len(hubs))) for pull in pulls)
        votes: Matrix = csr_array(measures.matrix.T @ down + measures.matrix @ up)
        front = np.flatnonzero((np.diff(votes.indptr) > 0) & (owner < 0))
        owner[front] = _best_columns(votes[front])
    return owner


def _best_columns(votes: Matrix) -> Vector:
    """The column of each row's largest entry. No row is empty. SciPy's argmax loops over rows in Python."""
    rows = np.repeat(np.arange(votes.shape[0]), np.diff(votes.indptr))
    return np.asarray(votes.indices[np.lexsort((-votes.data, rows))[votes.indptr[:-1]]])


def _line(links: Vector, a: int, b: int) -> Line:
    source, target = (a, b) if links[a, b] >= links[b, a] else (b, a)
    return Line(source, target, int(links[a, b] + links[b, a]), bool(links[target, source]))


def _labels(nodes: list[dict[str, Any]], *, hosts: bool) -> list[str]:
    """A page's title, less the site's name, if that tells it from the others, else the end of its URL."""
    if hosts:
        return [node["url"] for node in nodes]
    titles = [node["title"] or "" for node in nodes]
    uses, endings = Counter(titles), Counter(ending for title in titles for ending in _endings(title))
    return [
        title.removesuffix(next((ending for ending in _endings(title) if endings[ending] > 2), ""))
        if title and uses[title] == 1
        else _short(node)
        for node, title in zip(nodes, titles, strict=True)
    ]


def _endings(title: str) -> list[str]:
    """What might be the site's name, longest first."""
    return [title[match.start() :] for match in _BEFORE_SITE_NAME.finditer(title)]


def _short(node: dict[str, Any]) -> str:
    host, _, path = str(node["url"]).partition("://")[2].partition("/")
    return host if node["kind"] == "external" or not path else "/".join(path.rstrip("/").split("/")[-2:])


def _colours(
    nodes: list[dict[str, Any]], labels: list[str], community: list[int], *, hosts: bool
) -> tuple[list[str], list[Key]]:
    """By host if there are several, else by community, which is named after its largest dot."""
    inside = [index for index, node in enumerate(nodes) if node["kind"] != "external"]
    groups = {} if hosts else {index: host_of(nodes[index]["url"]) for index in inside}
    if len(set(groups.values())) < 2:
        names = {community[index]: labels[index] for index in reversed(inside)}
        groups = {index: names[community[index]] for index in inside if community[index] >= 0}
    colour_of = dict(zip(dict.fromkeys(groups.values()), COLOURS, strict=False))
    colours = [colour_of.get(groups.get(index, ""), GREY) for index in range(len(nodes))]
    legend = [Key(name, colour) for name, colour in colour_of.items()]
    if GREY in colours and legend:
        legend.append(Key("outside the scope" if colours.count(GREY) == len(nodes) - len(inside) else "other", GREY))
    return colours, legend


def _caption(measures: Measures, noun: str, edges: int, dots: int, placed: int, lines: int, pairs: int) -> str:
    parts = [f"{measures.size:,} {noun} and {edges:,} edges."]
    if dots < measures.size:
        parts.append(f"Each dot is one of the {dots} leading {noun}, with those closest to it folded in.")
    if placed < measures.size:
        parts.append(f"{measures.size - placed:,} {noun} far from any dot are not shown.")
    if lines < pairs:
        parts.append(f"The {lines:,} strongest of {pairs:,} connections are drawn.")
    return " ".join([*parts, "Size shows PageRank."])
