"""Cutting a fit to the fewest terms that predict almost as it does."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.csgraph import connected_components

from walshlearn.fourier.gram import gram
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits

_MOST_TERMS_CHOSEN_GREEDILY = 1200


def lookalikes(points: Bits, inputs: np.ndarray, count: int, rng: np.random.Generator) -> Bits:
    """New points like the given ones on `inputs`: each group of dependent inputs is copied from its own row."""
    sample = points[rng.permutation(len(points))[:5000]].select(inputs)
    moments = gram(sample, setlist.up_to(len(inputs), 1)) / len(sample)
    means = moments[0, 1:]
    spreads = np.sqrt(np.maximum(1 - means**2, 1e-12))
    z_scores = np.abs(moments[1:, 1:] - np.outer(means, means)) / np.outer(spreads, spreads) * np.sqrt(len(sample))
    n_groups, groups = connected_components(z_scores > np.sqrt(4 * np.log(len(inputs) + 1)), directed=False)
    bits, columns = sample.unpack().T.copy(), np.zeros((len(inputs), count // 8), np.uint8)
    for group in range(n_groups):
        rows = rng.integers(len(sample), size=count)
        columns[groups == group] = np.packbits(bits[groups == group].take(rows, axis=1), axis=1, bitorder="little")
    return Bits.from_columns(columns.view(np.uint64), count)


def prune(
    metric: np.ndarray, coefficients: np.ndarray, degrees: np.ndarray, allowance: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Few terms, with new coefficients, whose squared distance to the fit under `metric` is within `allowance`.

    Term 0, the constant, always stays.
    """
    metric.flat[:: len(metric) + 1] *= 1 + 1e-9
    if len(metric) <= _MOST_TERMS_CHOSEN_GREEDILY:
        order = _greedy_order(metric, coefficients, degrees, allowance, most)
    else:
        order = np.append(0, 1 + np.argsort(-np.abs(coefficients[1:]), kind="stable"))[:most]
    pulls = metric @ coefficients
    factor = cholesky(metric[np.ix_(order, order)], lower=True, check_finite=False)
    gains = solve_triangular(factor, pulls[order], lower=True, check_finite=False)
    count = min(1 + np.count_nonzero(coefficients @ pulls - np.cumsum(gains**2) > allowance), len(order))
    return order[:count], solve_triangular(factor[:count, :count], gains[:count], lower=True, trans=1)


def _greedy_order(
    metric: np.ndarray, coefficients: np.ndarray, degrees: np.ndarray, allowance: float, most: int
) -> np.ndarray:
    """Forward selection. Among terms that do about as well, low degrees and the fit's own large terms win."""
    pulls, norms = metric @ coefficients, metric.diagonal().copy()
    distance, preference = coefficients @ pulls, 0.98**degrees
    basis = np.empty((min(most, len(metric)), len(metric)))
    order: list[int] = []
    term = 0
    while True:
        known = basis[: len(order)]
        direction = basis[len(order)] = (metric[term] - known[:, term] @ known) / np.sqrt(norms[term])
        step = pulls[term] / np.sqrt(norms[term])
        order.append(term)
        pulls, norms, distance = pulls - step * direction, norms - direction**2, distance - step**2
        free = norms > 1e-6 * metric.diagonal()
        if distance <= allowance or len(order) == len(basis) or not free.any():
            return np.array(order)
        gains = np.minimum(pulls**2 / np.maximum(norms, 1e-300), np.abs(pulls * coefficients) * 2)
        term = int(np.where(free, gains * preference, -1).argmax())
