"""From the model's chance for each block to a page's text."""

import re

import numpy as np
from numpy.typing import NDArray

from gossamer.page.blocks import CODE, ROW
from gossamer.page.text.model import weights
from gossamer.page.text.model.features import Evidence
from gossamer.page.text.model.names import PAGE_KINDS, kinds_of
from gossamer.page.text.model.tree import Indices, Numbers
from gossamer.page.text.model.wording import Form
from gossamer.page.text.signs import Signs
from gossamer.page.text.zones import Zone

Chosen = NDArray[np.bool_]

_LIKENESS = 0.25  # how far a block's chance is drawn to that of the blocks with the same markup
_SURE_OF_FURNITURE = 0.25
_OF_A_KIND = 0.4
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:[$€£円]|kr|zł|USD|EUR|CHF)")
_LABEL = 60  # characters
_NEAR_TITLE, _NEAR_HEADING = 15, 4  # blocks


def by_model(signs: Signs) -> list[int]:
    (lexicon, forest), evidence = weights.trained_model(), Evidence(signs)
    fits = zip(PAGE_KINDS, kinds_of(evidence.page_terms, lexicon), strict=True)
    return _choose(
        forest.chances(evidence.features(lexicon)), {k for k, fit in fits if fit > _OF_A_KIND}, signs, evidence
    )


def _choose(chances: Numbers, kinds: set[str], signs: Signs, evidence: Evidence) -> list[int]:
    """The model weighs words, so it may pass over what is short but makes a page whole. That is added by rule."""
    zones, say = np.array(signs.zones), np.sqrt(evidence.size)
    chances = chances + _LIKENESS * (evidence.among_alike(chances * say) / evidence.among_alike(say) - chances)
    chances[(zones == Zone.NOTICE) | ((zones == Zone.FURNITURE) & (chances < _SURE_OF_FURNITURE))] = 0
    if not chances.any():
        return []
    chosen = _best_cut(chances, evidence.size)
    if signs.is_thread or "forum" in kinds:
        chosen |= _other_posts(chosen, evidence)
    else:
        chosen[_headings(chosen, zones, evidence.form, "article" in kinds & signs.kinds)] = True
        is_product = "product" in kinds or ("product" in signs.kinds and not kinds)
        titles = np.flatnonzero((evidence.form.heading == 1) & (zones <= Zone.ASIDE))
        if len(titles) and (is_product or "article" not in kinds | signs.kinds):  # an article's is in its metadata
            title = int(max(titles[titles <= chosen.argmax()], default=titles[0]))
            chosen[[title, *(_facts(title, zones, signs) if is_product else ())]] = True
    return [int(number) for number in np.flatnonzero(_unbroken(chosen, zones, signs, evidence))]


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


def _headings(chosen: Chosen, zones: Indices, form: Form, is_article: bool) -> Indices:
    """Those that stand over chosen text, with at most a byline between: a section's, or that of a listing's entry."""
    ranks = form.heading
    running = np.flatnonzero((zones == Zone.BODY) | ((ranks > 0) & (zones == Zone.ASIDE)))
    above, below = running[:-1], running[1:]
    found: Indices = above[(ranks[above] > 1) & chosen[below] & (ranks[below] == 0) & (below - above <= _NEAR_HEADING)]
    is_link, is_amid = form.linked[found] > 0, found > chosen.argmax()
    # In an article a link is a teaser. But a blog's front page passes for an article, and its text begins with one.
    is_front_page = is_link.sum() > 1 and (is_link & ~is_amid).any()
    return found[is_amid & ~is_link] if is_article and not is_front_page else found


def _facts(title: int, zones: Indices, signs: Signs) -> list[int]:
    """A product's price, and the rows of its tables."""
    after = list(enumerate(signs.layout.blocks))[title + 1 :]
    prices = [number for number, block in after[:_NEAR_TITLE] if len(block.text) < _LABEL and _PRICE.search(block.text)]
    return prices[:1] + [n for n, block in after if block.kind is ROW and not zones[n] and not signs.links[n]]


def _unbroken(chosen: Chosen, zones: Indices, signs: Signs, evidence: Evidence) -> Chosen:
    """A table stays whole, and code stays with the text around it."""
    kind, numbers = evidence.form.kind, np.flatnonzero(chosen)
    tables = np.array([block.rank * (block.kind is ROW) for block in signs.layout.blocks])
    is_kept = 2 * np.bincount(tables, evidence.size * chosen) >= np.bincount(tables, evidence.size)
    amid = np.zeros_like(chosen)
    amid[numbers[0] : numbers[-1] + 2] = True
    is_code = amid & (kind == CODE) & (zones <= Zone.ASIDE)
    return np.asarray(chosen | is_code | ((kind == ROW) & is_kept[tables]))
