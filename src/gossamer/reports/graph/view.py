"""One view of a crawl's links as numbered nodes. It holds a few bytes a node, and no edge."""

from array import array
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple, Protocol

from gossamer.errors import UsageError
from gossamer.frontier.scope import Scope
from gossamer.offline.analyser import Analyser
from gossamer.reports.graph.link_ends import NOT_A_PAGE, LinkEnds
from gossamer.web.urls import host_of

_LAST = -1


@dataclass(frozen=True)
class GraphOptions:
    hosts: bool = False
    external: bool = False
    all_targets: bool = False
    merge_aliases: bool = False
    content_links: bool = False
    anchors: bool = False
    entities: bool = False

    def __post_init__(self) -> None:
        if self.entities and sum(astuple(self)) > 1:
            raise UsageError("A graph of names has no links to reshape. Drop the other options, or --entities.")
        if self.hosts and self.anchors:
            raise UsageError("An edge between hosts stands for many links and has no text. Drop --anchors or --hosts.")


class Edge(NamedTuple):
    weight: int = 1
    text: str = ""
    rel: str = ""


_PLAIN = Edge()


class View(Protocol):
    """Numbered nodes, and their edges."""

    def __len__(self) -> int: ...
    def name(self, node: int) -> str: ...
    def edges_from(self, node: int) -> dict[int, Edge]: ...
    def describe(self, node: int) -> dict[str, Any]: ...
    def left_out(self) -> list[str]: ...


class GraphView:
    """A node has one or more members: pages or loose ends, in the numbering of `LinkEnds`."""

    def __init__(self, analyser: Analyser, options: GraphOptions) -> None:
        self._reader, self._options = analyser.reader, options
        wanted = (lambda _: True) if options.all_targets else self._is_external if options.external else None
        self._ends = LinkEnds(analyser.reader, wanted)
        self._anchors = None
        if options.anchors or options.content_links:
            from gossamer.reports.graph.anchors import AnchorReader

            self._anchors = AnchorReader(analyser, self._ends, content_only=options.content_links)
        if wanted:
            for page in range(self._ends.pages):  # meeting the loose ends numbers them
                self._links(page)
        self._node_of = array("i", range(len(self._ends)))
        self._first = array("i", self._node_of)
        self._next = array("i", [_LAST]) * len(self._ends)
        if options.hosts or options.merge_aliases:
            self._merge(self._host_leaders() if options.hosts else self._alias_leaders())
        self._known_name = lru_cache(maxsize=200_000)(self._name)

    def name(self, node: int) -> str:
        return self._known_name(node)

    def __len__(self) -> int:
        return len(self._first)

    @cached_property
    def _scope(self) -> Scope:
        folder = self._reader.folder
        adopted = [url for shard in self._reader.shards for url in shard.get("adopted", list[str], [])]
        return Scope(folder.spec(), adopted, folder.layout.domain_of, None)

    def _is_external(self, url: str) -> bool:
        return bool(self._scope.forbids(url) or self._scope.excludes(url))

    def _host_leaders(self) -> Iterator[int]:
        leaders: dict[str, int] = {}
        return (leaders.setdefault(host_of(self._ends.url(member)), member) for member in range(len(self._ends)))

    def _alias_leaders(self) -> Iterator[int]:
        for member, page in enumerate(self._reader.pages()):
            original = self._reader.find(url) if (url := self._reader.alias_of(page.capture)) else None
            yield self._ends.number_of(original.shard, original.row.id) if original else member
        yield from range(self._ends.pages, len(self._ends))

    def _merge(self, each_leader: Iterator[int]) -> None:
        """Make one node of each leader and its followers, chained through `_next`."""
        leaders = array("i", each_leader)
        self._first = array("i", (member for member, leader in enumerate(leaders) if member == leader))
        for node, leader in enumerate(self._first):
            self._node_of[leader] = node
        for member in reversed(range(len(leaders))):
            if (leader := leaders[member]) != member:
                self._node_of[member] = self._node_of[leader]
                self._next[member], self._next[leader] = self._next[leader], member

    def _members(self, node: int) -> Iterator[int]:
        member = self._first[node]
        while member != _LAST:
            yield member
            member = self._next[member]

    def _name(self, node: int) -> str:
        url = self._ends.url(self._first[node])
        return host_of(url) if self._options.hosts else url

    def _links(self, member: int) -> dict[int, Edge]:
        if member >= self._ends.pages:
            return {}
        if self._anchors:
            links = {end: Edge(1, text, rel) for end, (text, rel) in self._anchors.links(member).items()}
        else:
            links = dict.fromkeys(self._ends.ends_of(member), _PLAIN)
        links.pop(NOT_A_PAGE, None)
        return links

    def edges_from(self, node: int) -> dict[int, Edge]:
        """A node's distinct targets other than itself, in document order."""
        if len(self) == len(self._ends):
            edges = self._links(node)
        else:
            edges = {}
            for end, edge in chain.from_iterable(self._links(member).items() for member in self._members(node)):
                if (target := self._node_of[end]) not in edges:
                    edges[target] = edge
                elif self._options.hosts:
                    edges[target] = Edge(edges[target].weight + 1)
        edges.pop(node, None)
        return edges

    def describe(self, node: int) -> dict[str, Any]:
        """What the crawl knows of a node. For a host: its first page's title and status, and the sum of the sizes."""
        _, row, capture = self._ends.entry(self._first[node])
        pages = [member for member in self._members(node) if member < self._ends.pages]
        size = capture and capture.size
        if self._options.hosts:
            size = sum(each.size or 0 for page in pages if (each := self._ends.entry(page).capture))
        inner_kind = "host" if self._options.hosts else "page" if pages else row.outcome
        return {
            "url": self.name(node),
            "kind": "external" if not pages and self._is_external(row.url) else str(inner_kind),
            "title": capture and capture.title,
            "status": capture and capture.status,
            "depth": row.clicks,
            "size": size,
            "pages": len(pages),
        }

    def left_out(self) -> list[str]:
        unread = self._anchors and self._anchors.unreadable
        return [f"Link details are missing: {unread}"] if unread else []
