"""Signs that a host builds its URLs by combining filters, in the query or in the path."""

from collections import Counter

import msgspec

from gossamer.frontier.traps.novelty import digest
from gossamer.frontier.traps.observed import ObservedPage
from gossamer.frontier.traps.url_shapes import parameter_names, path_words

MOST_NAME_SETS = 200
MOST_SEGMENTS = 512
MOST_COMBINATIONS = 512
FILTERS_OF_A_LIST = 4
_WORDS_OF_A_FILTER = 3  # as in colour-dark-blue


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


def url_parts(targets: list[str]) -> set[str]:
    return {part for target in targets for part in target.replace("?", "&").split("&")}


def refinements(own: list[str], targets: list[str]) -> dict[str, list[str]]:
    """The words of the paths that add one filter to a path's `own` words, by that filter's value."""
    found, known = {}, set(own)
    for target in targets:
        if own[-1] in target and known < set(theirs := path_words(target)):
            added = [word for word in theirs if word not in known]
            if len(added) <= _WORDS_OF_A_FILTER and len(added[-1]) < 64:
                found[added[-1]] = theirs
    return found


class PathFacets(msgspec.Struct, omit_defaults=True):
    """Learns the words of a path that act as filters.

    Unlike folders, several lists offer the same ones, and add them in the middle, in any order, or again and again.
    """

    segments: set[str] = set()
    combinations: dict[int, int] = {}  # hash of a set of words -> hash of the order it first came in
    offers: dict[int, int] = {}  # hash of a word -> hash of the path that last offered it

    def observe(self, page: ObservedPage) -> None:
        if len(page.new_targets) < 2 or len(self.segments) >= MOST_SEGMENTS or len(own := path_words(page.target)) < 2:
            return
        if len(refinements(own, page.new_targets)) < 2:
            return
        offered = refinements(own, page.targets)
        above = {digest("/".join(own[:-step])) for step in range(1, _WORDS_OF_A_FILTER + 1)}
        here = digest("/".join(own))
        earlier = {word: _swap(self.offers, digest(word), here) for word in offered}
        is_filtered = not self.segments.isdisjoint(own)
        proofs = sum(
            self._is_reordering(theirs)
            or theirs[: len(own)] != own
            or earlier[word] in above
            or (is_filtered and word in self.segments)
            for word, theirs in offered.items()
        )
        shared = sorted(word for word, path in earlier.items() if path not in (None, here))
        if min(proofs, len(shared)) >= FILTERS_OF_A_LIST:
            self.segments.update([own[-1], *shared][: MOST_SEGMENTS - len(self.segments)])

    def is_filtered_list(self, page: ObservedPage) -> bool:
        return len(self.segments.intersection(refinements(path_words(page.target), page.targets))) >= FILTERS_OF_A_LIST

    def _is_reordering(self, words: list[str]) -> bool:
        order = digest("/".join(words))
        return _swap(self.combinations, digest("/".join(sorted(words))), order) not in (None, order)


def _swap(recent: dict[int, int], key: int, value: int) -> int | None:
    """Store a value, and give the one that it replaces."""
    before = recent.pop(key, None)
    recent[key] = value
    if len(recent) > MOST_COMBINATIONS:
        del recent[next(iter(recent))]
    return before
