"""From the model's chance for each block to a page's text."""

import numpy as np
from numpy.typing import NDArray

from gossamer.page.blocks import CODE, ROW
from gossamer.page.text.model import weights
from gossamer.page.text.model.features import Evidence
from gossamer.page.text.model.names import PAGE_KINDS, kinds_of
from gossamer.page.text.model.tree import Numbers
from gossamer.page.text.signs import Signs
from gossamer.page.text.zones import Zone

Chosen = NDArray[np.bool_]

_LIKENESS = 0.25  # how far a block's chance is drawn to that of the blocks with the same markup
_THREAD = 0.4


def by_model(signs: Signs) -> list[int]:
    (lexicon, forest), evidence = weights.trained_model(), Evidence(signs)
    chances, say = forest.chances(evidence.features(lexicon)), np.sqrt(evidence.size)
    chances += _LIKENESS * (evidence.among_alike(chances * say) / evidence.among_alike(say) - chances)
    chances[np.array(signs.zones) == Zone.NOTICE] = 0
    chosen = _best_cut(chances, evidence.size)
    if signs.is_thread or kinds_of(evidence.page_terms, lexicon)[PAGE_KINDS.index("forum")] > _THREAD:
        chosen |= _other_posts(chosen, evidence)
    return [int(number) for number in np.flatnonzero(_unbroken(chosen, signs, evidence))]


def _best_cut(chances: Numbers, size: Numbers) -> Chosen:
    """The threshold with the best expected F1. It is low where the model is unsure, so something is always chosen."""
    order = np.argsort(-chances, kind="stable")
    expected = np.cumsum((chances * size)[order])
    last = order[(expected / (np.cumsum(size[order]) + expected[-1])).argmax()]
    return np.asarray(chances >= chances[last])


def _other_posts(chosen: Chosen, evidence: Evidence) -> Chosen:
    """What has the markup of a thread's posts is a post, however short or late it is."""
    own = evidence.size * (1 - evidence.form.linked)
    kept = np.bincount(evidence.alike, own * chosen)
    is_post = (kept > 0.2 * kept.sum()) & (kept > 0.1 * np.bincount(evidence.alike, own))
    return np.asarray(is_post[evidence.alike])


def _unbroken(chosen: Chosen, signs: Signs, evidence: Evidence) -> Chosen:
    """A table stays whole, and code stays with the text around it."""
    kind, numbers = evidence.form.kind, np.flatnonzero(chosen)
    tables = np.array([block.rank * (block.kind is ROW) for block in signs.layout.blocks])
    is_kept = 2 * np.bincount(tables, evidence.size * chosen) >= np.bincount(tables, evidence.size)
    amid = np.zeros_like(chosen)
    amid[numbers[0] : numbers[-1] + 2] = True
    is_code = amid & (kind == CODE) & (np.array(signs.zones) <= Zone.ASIDE)
    return np.asarray(chosen | is_code | ((kind == ROW) & is_kept[tables]))
