"""Greedy decision trees, grown only to learn what they would cost to describe."""

import numpy as np

from walshlearn.kernels.compiler import inline, kernel

MOST_DEPTH = 48
_PATIENCE = 2  # Splits in a row that may fail to pay for themselves.


@inline
def _entropy(negatives: int, positives: int, x_log_x: np.ndarray) -> float:
    return x_log_x[np.uint64(negatives + positives)] - x_log_x[np.uint64(negatives)] - x_log_x[np.uint64(positives)]


@inline
def _count(X: np.ndarray, labels: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    """counts[label, i] = the rows with that label where input i is 1. The last column of X is all ones."""
    for i in range(X.shape[1]):
        counts[0, i] = counts[1, i] = 0
    for row in rows:
        bits, totals = X[np.uint64(row)], counts[labels[np.uint64(row)]]
        for i in range(len(bits)):
            totals[i] += bits[i]


@inline
def _gains(counts: np.ndarray, x_log_x: np.ndarray, out: np.ndarray) -> int:
    """Write what each split saves, and return the best."""
    negatives, positives, best = counts[0, -1], counts[1, -1], 0
    whole = _entropy(negatives, positives, x_log_x)
    for i in range(len(out)):
        out[i] = whole - _entropy(counts[0, i], counts[1, i], x_log_x)
        out[i] -= _entropy(negatives - counts[0, i], positives - counts[1, i], x_log_x)
        if out[i] > out[best]:
            best = i
    return best


@kernel
def split_gains(X: np.ndarray, labels: np.ndarray, rows: np.ndarray, x_log_x: np.ndarray, out: np.ndarray) -> None:
    counts = np.empty((2, X.shape[1]), np.int32)
    _count(X, labels, rows, counts)
    _gains(counts, x_log_x, out)


@kernel
def greedy_costs(
    X: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    roots: np.ndarray,
    x_log_x: np.ndarray,
    leaf_costs: np.ndarray,
    split_cost: float,
    out: np.ndarray,
) -> None:
    """For each root, the cost of the tree that splits there, goes on greedily, and is then pruned.

    A leaf costs its labels' entropy plus `leaf_costs[rows]`. `rows` is shuffled in place.
    """
    counts = np.empty((MOST_DEPTH + 2, 2, 2, X.shape[1]), np.int32)  # By depth, and by side of the parent.
    gains = np.empty(X.shape[1] - 1)
    # The path being grown. At each depth: the rows, where they divide, the side in hand, and the failed splits.
    state = np.zeros((MOST_DEPTH + 2, 5), np.int64)
    as_leaf, as_split = np.empty(MOST_DEPTH + 2), np.empty(MOST_DEPTH + 2)
    _count(X, labels, rows, counts[0, 0])
    for k in range(len(roots)):
        depth, start, stop, side, failures = 0, 0, len(rows), 0, 0
        while depth >= 0:
            here = counts[depth, side]
            cost = _entropy(here[0, -1], here[1, -1], x_log_x) + leaf_costs[stop - start]
            chosen = roots[k] if depth == 0 else -1
            if 0 < depth < MOST_DEPTH and cost > split_cost + leaf_costs[stop - start]:
                chosen = _gains(here, x_log_x, gains)
                failures = failures + 1 if gains[chosen] < split_cost else 0
                if failures > _PATIENCE or gains[chosen] < 1e-9:
                    chosen = -1
            if chosen >= 0:
                middle = start
                for place in range(start, stop):
                    row = rows[np.uint64(place)]
                    rows[np.uint64(place)], rows[np.uint64(middle)] = rows[np.uint64(middle)], row
                    middle += 1 - X[np.uint64(row), chosen]
                smaller = int(stop - middle < middle - start)
                _count(X, labels, rows[middle:stop] if smaller else rows[start:middle], counts[depth + 1, smaller])
                for label in range(2):
                    for i in range(X.shape[1]):
                        counts[depth + 1, 1 - smaller, label, i] = here[label, i] - counts[depth + 1, smaller, label, i]
                as_leaf[depth], as_split[depth] = cost if depth else np.inf, split_cost
                state[depth, 0], state[depth, 1], state[depth, 2], state[depth, 3] = middle, stop, 0, failures
                depth, stop, side = depth + 1, middle, 0
                continue
            # Climb while this finishes a second side, then turn to the second side of the split reached.
            depth -= 1
            while depth >= 0:
                as_split[depth] += cost
                if state[depth, 2] == 0:
                    start, stop, failures, side = state[depth, 0], state[depth, 1], state[depth, 3], 1
                    state[depth, 2] = 1
                    depth += 1
                    break
                cost, depth = min(as_leaf[depth], as_split[depth]), depth - 1
        out[k] = cost
