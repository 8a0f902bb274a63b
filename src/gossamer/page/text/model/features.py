"""The evidence on each block: its own form, its neighbours, the elements around it and the kind of page.

The weights fit exactly these columns. After any change here, or in what they are made from, train the model again.
"""

import re
from itertools import chain, islice
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from gossamer.page.text.markup import by_markup
from gossamer.page.text.model.names import Lexicon, kinds_of, leanings, name_features, names_of
from gossamer.page.text.model.places import around, last_heading, places, shifted
from gossamer.page.text.model.tree import Indices, Numbers, Tree
from gossamer.page.text.model.wording import agreement, characters, form, opening_words
from gossamer.page.text.signs import KINDS, Signs
from gossamer.page.text.zones import SENTENCE, Zone

_HOLDER_TAGS = "main article nav header footer aside form li table figure noscript details"
_HOLDERS = {tag: column for column, tag in enumerate(_HOLDER_TAGS.split())}
_INLINE = ("span", "a", "time", "label", "small", "button")
_LABEL = 6  # words; they mean something else there than in a sentence
_NUMBER = re.compile(r"\d+")
_PATH_WORD = re.compile("[a-z]{3,}")


class Evidence:
    """All that can be said of a page's blocks before the lexicon is known."""

    def __init__(self, signs: Signs) -> None:
        page, blocks = signs.page, signs.layout.blocks
        self.tree = tree = Tree(signs.layout)
        self.size, classes = characters(blocks)
        self.shares = tree.sums(self.size) / self.size.sum()
        self._paths = _paths(tree)
        self.alike = self._paths[tree.owner]  # equal for blocks that the same markup leads to
        self._levels = self._ancestors()

        words, path = opening_words(blocks), urlsplit(page.url).path
        self.words = [some if len(some) > _LABEL else [f"{word}:" for word in some] for some in words]
        self.names = [[*chain(*map(names_of, elements))] for elements in tree.elements]
        alone = (tree.end - tree.start == 1).tolist()
        self.inner_names = [_inner_names(tree.elements[node]) if alone[node] else [] for node in tree.owner.tolist()]
        self.page_terms = {*chain(*self.names, *(some for some in self.words if len(some) <= _LABEL))}
        self.page_terms |= {f"/{word}" for word in (*_PATH_WORD.findall(path.lower()), *map(str.upper, signs.kinds))}

        self.form = own = form(blocks)
        agreed, zone = agreement(page, signs.things, blocks, words), np.array(signs.zones, float)
        linked, is_copied = own.linked * self.size, 1.0 * (own.copies > 1)
        self.prose = prose = (self.size - linked) * (self.size - linked >= SENTENCE) * (zone < Zone.FURNITURE)
        pictures = np.bincount([p.position for p in signs.layout.pictures], minlength=len(blocks) + 1)[:-1]
        counted = [
            own.is_sentence,
            own.heading > 0,
            pictures + own.has_image,
            is_copied,
            agreed.topic,
            agreed.is_declared,
        ]
        nodes = self._nodes(linked, np.column_stack(counted))
        brief = np.column_stack([self.size, own.linked, own.ending, own.heading])
        whole = [len(blocks), self.size.sum(), prose.sum(), linked.sum() / self.size.sum(), path.strip("/").count("/")]
        whole += [prose[zone == Zone.COMMENTS].sum() / (prose.sum() + 1), *(kind in signs.kinds for kind in KINDS)]
        columns = [
            *(self.size, classes, *own, *agreed, zone, pictures, np.bincount(by_markup(signs), minlength=len(blocks))),
            *(shifted(brief, by) for by in (-2, -1, 1, 2)),
            *(around(values, reach) for values in (prose, own.linked, own.is_sentence) for reach in (3, 12)),
            *(nodes[level] for level in self._levels),
            *places(tree, self.size, linked, prose, own.heading, zone, self._levels[2]),
            *(self.among_alike(values) for values in (self.size, own.linked, own.is_sentence, is_copied)),
            np.bincount(self.alike)[self.alike],
            np.bincount(self.alike, prose)[self.alike] / (prose.sum() + 1),
            np.bincount(self.alike, self.size)[self.alike] / self.size.sum(),
            tree.handed_down(_holders(tree), np.add)[tree.owner],
            np.tile(whole, (len(blocks), 1)),
        ]
        self._fixed = np.column_stack(columns).astype(np.float32)

    def features(self, lexicon: Lexicon) -> NDArray[np.float32]:
        """A row for each block."""
        tree, said = self.tree, leanings(self.words, lexicon.words)
        named = name_features(tree, self.names, self.shares, lexicon.names)
        over_prose = name_features(tree, self.names, self.shares, lexicon.names_over_prose)
        wording, worst_name = said[:, 2], named[-1][:, 0]
        saying = tree.sums(wording * self.size) / tree.sums(self.size)
        likely = self.size * (worst_name > -0.25) * (wording > -0.1)
        columns: list[Any] = [
            *(self._fixed, said, said[last_heading(self.form.heading)], leanings(self.inner_names, lexicon.names)),
            *(*named, over_prose[0], over_prose[1], over_prose[-1]),
            *(above - np.average(above, axis=0, weights=self.prose + 1) for above in (named[-1], over_prose[-1])),
            *(saying[level] for level in self._levels),
            *(wording[tree.start[level]] for level in self._levels[1:]),
            *(shifted(np.column_stack([wording, worst_name]), by) for by in (-1, 1)),
            *(self.among_alike(wording), around(wording, 4), np.cumsum(likely) / (likely.sum() + 1)),
            np.tile([likely.sum(), *kinds_of(self.page_terms, lexicon)], (len(said), 1)),
        ]
        return np.column_stack(columns).astype(np.float32)

    def among_alike(self, values: Numbers) -> Numbers:
        return np.asarray(np.bincount(self.alike, values)[self.alike] / np.bincount(self.alike)[self.alike])

    def _ancestors(self) -> list[Indices]:
        """For each block: the two nearest nodes that hold more than it, and the nearest with some share of the page."""
        tree = self.tree
        parent = tree.first_above(tree.end - tree.start > 1)
        return [parent, tree.parent[parent], *(tree.first_above(self.shares >= share) for share in (0.08, 0.3))]

    def _nodes(self, linked: Numbers, counted: Numbers) -> Numbers:
        tree = self.tree
        count, size, prose = tree.end - tree.start, tree.sums(self.size), tree.sums(self.prose)
        columns = [
            *(count, size / count, self.shares, prose / (prose[-1] + 1), tree.sums(linked) / size),
            *(tree.sums(counted) / count[:, None], np.bincount(self._paths)[self._paths], size / size[tree.parent]),
            tree.sums(1.0 * (self.form.heading == 1)),
        ]
        return np.column_stack(columns)


def _inner_names(holders: list[Element]) -> list[str]:
    return [
        name for holder in holders[:1] for inner in islice(holder.iter_elements(_INLINE), 3) for name in names_of(inner)
    ]


def _holders(tree: Tree) -> Numbers:
    found = np.zeros((tree.root + 1, len(_HOLDERS)))
    for node, elements in enumerate(tree.elements):
        for element in elements:
            if element.tag in _HOLDERS:
                found[node, _HOLDERS[element.tag]] = 1
    return found


def _paths(tree: Tree) -> Indices:
    """A number for each node, the same for those that the same tags and first classes lead to."""
    known: dict[tuple[int, str, str], int] = {}
    paths, parents = [0] * (tree.root + 1), tree.parent.tolist()
    for node in reversed(range(tree.root)):
        outer = tree.elements[node][-1]
        name = _NUMBER.sub("", names.partition(" ")[0]) if (names := outer.attr("class")) else ""
        paths[node] = known.setdefault((paths[parents[node]], outer.tag, name), len(known) + 1)
    return np.array(paths)
