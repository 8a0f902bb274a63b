"""Trains the model that chooses a page's text."""

from typing import NamedTuple

import numpy as np
from forests import boost
from page._labels import block_labels, words_of
from page._lexicon import learn_lexicon, votes_of
from page._sets import FOLDS, Example, word_f1

from gossamer.page.json_ld import json_ld_things
from gossamer.page.layout.walk import lay_out
from gossamer.page.text.model.features import Evidence
from gossamer.page.text.model.weights import Model
from gossamer.page.text.signs import Signs

_TREES = 400
_BOOSTING = {"learning_rate": 0.04, "num_leaves": 31, "max_bin": 31}
_BOOSTING |= {"feature_fraction": 0.15, "min_data_in_leaf": 100, "lambda_l2": 30}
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
    return Model(learn_lexicon(lessons), boost(rows, labels, weights, _TREES, _BOOSTING))
