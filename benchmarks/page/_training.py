"""Trains the model that chooses a page's text."""

from typing import NamedTuple

import lightgbm
import numpy as np
from page._labels import block_labels, words_of
from page._lexicon import learn_lexicon, votes_of
from page._sets import FOLDS, Example, word_f1

from gossamer.page.json_ld import json_ld_things
from gossamer.page.layout.walk import lay_out
from gossamer.page.text.model.features import Evidence
from gossamer.page.text.model.forest import Forest
from gossamer.page.text.model.weights import Model
from gossamer.page.text.signs import Signs

_TREES, _LEAVES = 400, 31
_BOOSTING = {"objective": "cross_entropy", "learning_rate": 0.04, "num_leaves": _LEAVES, "max_bin": 31}
_BOOSTING |= {"feature_fraction": 0.15, "min_data_in_leaf": 100, "lambda_l2": 30, "use_missing": False}
_BOOSTING |= {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbose": -1}
_LEAST_F1 = 0.6  # below this, most of the label is not in the page
_LIGHT = 0.004  # lighter blocks, mostly menu entries, are sampled


class Lesson(NamedTuple):
    example: Example
    evidence: Evidence
    labels: np.ndarray
    weights: np.ndarray
    votes: tuple


def lessons_of(examples):
    lessons = []
    for example in examples:
        page = example.page()
        layout = lay_out(page.document)
        texts = [block.text for block in layout.blocks]
        labels = block_labels(texts, example.text)
        best = " ".join(text for text, label in zip(texts, labels, strict=True) if label > 0.5)
        if best and word_f1(best, example.text) >= _LEAST_F1:
            evidence = Evidence(Signs(page, layout, json_ld_things(page.document)))
            evidence.tree.elements.clear()  # or every page's tree would stay in memory
            lessons.append(Lesson(example, evidence, labels, _weights(texts, example.text), votes_of(evidence, labels)))
    return lessons


def _weights(texts, truth):
    """About what a mistake on each block costs the page's F1, but no block or page counts for very much."""
    sizes, wanted = np.array([len(words_of(text)) for text in texts]), len(words_of(truth))
    weights = np.minimum((sizes + 1) / (wanted / 2 + min(0.2 * sizes.sum(), 1.5 * wanted) + 50), 0.05)
    return weights * min(1, 4 / weights.sum())


def train(lessons):
    """The trees see each page through a lexicon that was learnt without its domain, as they will see a new page."""
    random, rows, labels, weights = np.random.default_rng(0), [], [], []
    for fold in range(FOLDS):
        lexicon = learn_lexicon([lesson for lesson in lessons if lesson.example.fold("lexicon") != fold])
        for lesson in (lesson for lesson in lessons if lesson.example.fold("lexicon") == fold):
            sample = random.random(len(lesson.weights)) < lesson.weights / _LIGHT
            rows.append(lesson.evidence.features(lexicon)[sample])
            labels.append(lesson.labels[sample])
            weights.append(100 * np.maximum(lesson.weights[sample], _LIGHT))
    rows, labels, weights = map(np.concatenate, (rows, labels, weights))
    booster = lightgbm.train(_BOOSTING, lightgbm.Dataset(rows, labels, weight=weights), _TREES)
    forest = _forest(booster)
    assert np.allclose(forest.chances(rows[::50]), booster.predict(rows[::50]), atol=1e-4)
    return Model(learn_lexicon(lessons), forest)


def _forest(booster):
    trees = booster.dump_model()["tree_info"]
    splits = (np.zeros((_LEAVES - 1, len(trees)), kind) for kind in (np.int16, np.float32, np.uint32))
    forest = Forest(*splits, np.zeros((_LEAVES, len(trees)), np.float32))
    for column, tree in enumerate(trees):
        _copy(tree["tree_structure"], Forest(*(array[:, column] for array in forest)), 0)
    return forest


def _copy(node, tree, first):
    """Writes a node whose leaves begin at `first`, and returns where they end."""
    if "leaf_value" in node:
        tree.leaves[first] = node["leaf_value"]
        return first + 1
    middle, split = _copy(node["left_child"], tree, first), node["split_index"]
    threshold = np.float32(node["threshold"])
    if float(threshold) > node["threshold"]:  # rounded up, it would send a value the other way
        threshold = np.nextafter(threshold, np.float32("-inf"))
    tree.features[split], tree.thresholds[split] = node["split_feature"], threshold
    tree.ruled_out[split] = (1 << middle) - (1 << first)
    return _copy(node["right_child"], tree, middle)
