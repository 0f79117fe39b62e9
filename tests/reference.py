"""Slow, plain definitions to test against. Nothing here uses walshlearn."""

from itertools import combinations

import numpy as np


def bits(rng, m, n):
    return rng.integers(0, 2, (m, n), np.uint8)


def cube(n):
    return (np.arange(1 << n)[:, None] >> np.arange(n) & 1).astype(np.uint8)


def character(X, inputs):
    return 1.0 - 2 * (X[:, list(inputs)].sum(axis=1) % 2)


def polynomial(terms):
    return lambda X: sum((c * character(X, inputs) for inputs, c in terms.items()), np.zeros(len(X)))


def sets_up_to(n, degree):
    return [inputs for size in range(degree + 1) for inputs in combinations(range(n), size)]


def sample_means(X, y, degree):
    return {inputs: np.mean(y * character(X, inputs)) for inputs in sets_up_to(X.shape[1], degree)}


def random_terms(rng, n, count, degrees=(1, 4)):
    terms = {}
    while len(terms) < count:
        inputs = np.sort(rng.choice(n, rng.integers(degrees[0], degrees[1] + 1), replace=False))
        terms[tuple(inputs.tolist())] = rng.uniform(0.5, 1.5) * rng.choice([-1, 1])
    return terms


def random_function(n, seed):
    """A deterministic function with no structure, and values in (-1, 1)."""
    keys = np.random.default_rng(seed).integers(0, 1 << 64, n, np.uint64)

    def function(X):
        state = X.astype(np.uint64) @ keys
        for _ in range(3):
            state = (state ^ state >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
        return state.view(np.int64) / 2.0**63

    return function


def unexplained(predicted, y):
    return np.mean((predicted - y) ** 2) / np.var(y)


class Recorded:
    """A box that keeps every batch it is given."""

    def __init__(self, function):
        self.function, self.batches = function, []

    def __call__(self, X):
        self.batches.append(X.copy())
        return self.function(X)

    @property
    def rows(self):
        return sum(map(len, self.batches))
