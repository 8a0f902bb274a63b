"""Signs that a host builds its URLs by combining filters, in the query or in the path."""

from collections import Counter

import msgspec

from gossamer.frontier.traps.novelty import digest
from gossamer.frontier.traps.url_shapes import parameter_names

MOST_NAME_SETS = 200
MOST_SEGMENTS = 512
MOST_COMBINATIONS = 512


def note_name_sets(name_sets: set[str], target: str, links: list[str]) -> None:
    start = target.partition("?")[0] + "?"
    for link in (target, *links):
        if len(name_sets) < MOST_NAME_SETS and link.startswith(start):
            name_sets.add("&".join(parameter_names(link[len(start) :]))[:100])


def names_combine_freely(name_sets: set[str]) -> bool:
    """An application uses a few fixed sets of parameters. Filters give many more sets than there are names."""
    uses = Counter(name for name_set in name_sets for name in name_set.split("&"))
    optional_names = sum(count < len(name_sets) for count in uses.values())
    return len(name_sets) > max(10, 2 * optional_names)


def url_parts(targets: list[str]) -> set[bytes]:
    return {part.encode() for target in targets for part in target.replace("?", "&").split("&")}


class PathFacets(msgspec.Struct, omit_defaults=True):
    """Learns the path segments that act as filters. Unlike folders, they are added in the middle or in any order."""

    segments: set[str] = set()
    combinations: dict[int, int] = {}  # hash of a set of segments -> hash of the order it first came in

    def observe(self, path: str, new_targets: list[str]) -> None:
        own = path.strip("/").split("/")
        if len(own) < 2 or len(self.segments) >= MOST_SEGMENTS:
            return
        last, added, is_filtered_list = "/" + own[-1], set(), False
        for target in new_targets:
            if last not in target:
                continue
            theirs = target.partition("?")[0].strip("/").split("/")
            if "." not in theirs[-1] and set(own) < set(theirs):
                added |= set(theirs) - set(own)
                is_filtered_list |= theirs[: len(own)] != own or self._is_reordering(theirs)
        if is_filtered_list or not self.segments.isdisjoint(added):
            self.segments.update(sorted(name for name in added if len(name) < 64)[: MOST_SEGMENTS - len(self.segments)])

    def _is_reordering(self, segments: list[str]) -> bool:
        if len(self.combinations) >= MOST_COMBINATIONS:
            del self.combinations[next(iter(self.combinations))]
        order = digest("/".join(segments))
        return self.combinations.setdefault(digest("/".join(sorted(segments))), order) != order
