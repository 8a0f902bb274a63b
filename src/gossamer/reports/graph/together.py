"""Who appears with whom: a view with a node for each name, and an edge for two that share pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from gossamer.offline.analyser import Analyser
from gossamer.output.wording import counted
from gossamer.reports.entities.mentions import Mentions, PageMentions
from gossamer.reports.entities.names import Named
from gossamer.reports.graph.view import Edge

_CROWD = 50


class NamesView:
    """Each edge is there in both directions."""

    def __init__(self, analyser: Analyser) -> None:
        self._mentions, self._crowded = Mentions(analyser), 0
        self._pages, self._counts = Counter[Named](), Counter[Named]()
        self._shared: defaultdict[Named, Counter[Named]] = defaultdict(Counter)
        for page in self._mentions:
            self._pages.update(page.names.keys())
            self._counts.update({named: each.times for named, each in page.names.items()})
            self._crowded += len(page.names) > _CROWD
            for pair in {frozenset(pair) for group in _groups(page) for pair in combinations(group, 2)}:
                one, other = pair
                self._shared[one][other] += 1
                self._shared[other][one] += 1
        self._nodes = sorted(self._pages, key=lambda named: (-self._pages[named], named.name))
        self._numbers = {named: number for number, named in enumerate(self._nodes)}

    def __len__(self) -> int:
        return len(self._nodes)

    def name(self, node: int) -> str:
        return self._nodes[node].name

    def edges_from(self, node: int) -> dict[int, Edge]:
        shared = self._shared[self._nodes[node]]
        return dict(sorted((self._numbers[named], Edge(pages)) for named, pages in shared.items()))

    def describe(self, node: int) -> dict[str, Any]:
        named = self._nodes[node]
        counts = {"pages": self._pages[named], "mentions": self._counts[named]}
        return {"name": named.name, "url": named.name, "uri": named.uri, "kind": named.kind} | counts

    def left_out(self) -> list[str]:
        crowded = (
            f"On {counted(self._crowded, 'page')} with over {_CROWD} names, only those in one paragraph are joined."
        )
        return [*self._mentions.left_out(), *[crowded] * bool(self._crowded)]


def _groups(page: PageMentions) -> Iterator[set[Named]]:
    """A list of credits does not say that its thousand people have to do with each other."""
    if len(page.names) <= _CROWD:
        yield set(page.names)
        return
    lines = defaultdict(set)
    for named, mentioned in page.names.items():
        for place in mentioned.places:
            lines[page.passages.line_of(place)].add(named)
    yield from (group for group in lines.values() if len(group) <= _CROWD)
