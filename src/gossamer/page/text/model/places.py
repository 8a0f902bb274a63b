"""Where each block stands: on the page, towards the title and the densest prose, and among its neighbours."""

import numpy as np

from gossamer.page.text.model.tree import Indices, Numbers, Tree
from gossamer.page.text.zones import Zone


def places(
    tree: Tree, size: Numbers, linked: Numbers, prose: Numbers, headings: Numbers, zone: Numbers, part: Indices
) -> list[Numbers]:
    """`part` is, for each block, a node with a fair share of the page."""
    numbers, before = np.arange(len(size)), np.cumsum(prose) - prose
    titles = np.flatnonzero(headings == 1)
    title = next((number for number in titles if zone[number] < Zone.FURNITURE), titles[0] if len(titles) else 0)
    found = [numbers / len(numbers), before / (prose.sum() + 1), numbers - title, before - before[title]]

    # Prose counts for the element that holds it; links, labels and furniture count against it.
    gain = tree.sums(np.where(zone == Zone.BODY, size - 2 * linked - 25, -0.3 * np.minimum(size, 200)))
    best, densest = gain.argmax(), np.bincount(tree.parent[tree.owner], prose * (zone == Zone.BODY)).argmax()
    depth = tree.handed_down(1.0 * (np.arange(tree.root + 1) < tree.root), np.add)
    for first, last in ((title, title + 1), *((tree.start[node], tree.end[node]) for node in (best, densest))):
        holds = (tree.start <= first) & (tree.end >= last)
        shared = tree.first_above(holds)
        found += [depth[holds].max() - depth[shared], depth[tree.owner] - depth[shared]]
        found += [np.minimum(numbers - first, 0) + np.maximum(numbers - last + 1, 0)]
    found += [(numbers - tree.start[part]) / (tree.end - tree.start)[part], gain[part] / (abs(gain[best]) + 1)]

    heading, section = last_heading(headings), np.cumsum(headings > 0)
    found += [numbers - heading, headings[heading], np.bincount(section, prose)[section]]
    return [*found, (np.bincount(section, linked) / (np.bincount(section, size) + 1))[section]]


def last_heading(headings: Numbers) -> Indices:
    return np.maximum.accumulate(np.where(headings > 0, np.arange(len(headings)), 0))


def shifted(values: Numbers, by: int) -> Numbers:
    return np.asarray(values[np.clip(np.arange(len(values)) + by, 0, len(values) - 1)])


def around(values: Numbers, reach: int) -> Numbers:
    """The mean of the blocks before, and of those after."""
    total, numbers = np.concatenate([[0], np.cumsum(values)]), np.arange(len(values))
    before = total[numbers] - total[np.maximum(numbers - reach, 0)]
    after = total[np.minimum(numbers + 1 + reach, len(values))] - total[numbers + 1]
    return np.column_stack([before / reach, after / reach])
