"""Trains boosted trees with LightGBM, and puts them in the form that the product evaluates."""

import lightgbm
import numpy as np

from gossamer.page.text.model.forest import Forest

_ALWAYS = {"objective": "cross_entropy", "use_missing": False}
_ALWAYS |= {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbose": -1}


def boost(rows, labels, weights, trees, settings):
    booster = lightgbm.train(_ALWAYS | settings, lightgbm.Dataset(rows, labels, weight=weights), trees)
    forest = _forest(booster, settings["num_leaves"])
    assert np.allclose(forest.chances(rows[::50]), booster.predict(rows[::50]), atol=1e-4)
    return forest


def _forest(booster, leaves):
    trees = booster.dump_model()["tree_info"]
    splits = (np.zeros((leaves - 1, len(trees)), kind) for kind in (np.int16, np.float32, np.uint32))
    forest = Forest(*splits, np.zeros((leaves, len(trees)), np.float32))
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
