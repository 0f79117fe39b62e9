"""Seeded functions to learn."""

import warnings

import numpy as np

import walshlearn as wl
from benchmarks.measure import timed


def sparse_polynomial(n, k, rng, degree=4):
    """k random sets with coefficients ±U[0.5, 1.5]: of degree uniform from 1 to `degree`, or wholly random if None."""
    terms = {}
    while len(terms) < k:
        size = rng.binomial(n, 0.5) if degree is None else rng.integers(1, degree + 1)
        terms[tuple(np.sort(rng.choice(n, size, replace=False)))] = rng.uniform(0.5, 1.5) * rng.choice([-1, 1])
    return wl.Spectrum(terms, n)


class Counted:
    """A black box that counts its rows, its calls and its own time."""

    def __init__(self, function):
        self.function, self.rows, self.calls, self.seconds = function, 0, 0, 0.0

    def __call__(self, X):
        values, time = timed(self.function, X)
        self.rows, self.calls, self.seconds = self.rows + len(X), self.calls + 1, self.seconds + time
        return values


def digits_games():
    """The log-odds of two models on the first digit, where a 0 in the mask flips one of 60 pixels."""
    from lightgbm import LGBMClassifier
    from sklearn.datasets import load_digits
    from sklearn.neural_network import MLPClassifier

    digits = load_digits()
    pixels = (digits.data[:, np.argsort(-digits.data.var(axis=0))[:60]] > 7).astype(float)
    labels = digits.target >= 5
    with warnings.catch_warnings(action="ignore"):
        trees = LGBMClassifier(n_estimators=100, max_depth=5, random_state=0, verbose=-1).fit(pixels, labels)
        network = MLPClassifier((64, 32), max_iter=100, random_state=0).fit(pixels, labels)

    def images(masks):
        return np.where(masks, pixels[0], 1 - pixels[0])

    def as_node(node):
        """A LightGBM node, as one on the mask."""
        if "leaf_value" in node:
            return node["leaf_value"]
        low, high = as_node(node["left_child"]), as_node(node["right_child"])
        return (node["split_feature"], *((low, high) if pixels[0, node["split_feature"]] else (high, low)))

    def boosted(masks):
        return trees.booster_.predict(images(masks), raw_score=True)

    roots = [as_node(tree["tree_structure"]) for tree in trees.booster_.dump_model()["tree_info"]]
    boosted.spectrum = sum((wl.DecisionTree(root, 60).spectrum() for root in roots), wl.Spectrum({}, 60))
    return {"LightGBM": boosted, "MLP": lambda masks: np.diff(network.predict_log_proba(images(masks)))[:, 0]}
