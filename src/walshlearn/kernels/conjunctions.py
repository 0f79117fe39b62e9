"""Counting the rows of each label that conjunctions cover. Literal 2·i + b asks that input i be b."""

import numpy as np

from walshlearn.kernels.compiler import kernel
from walshlearn.kernels.vectors import lane_sums, load, popcount, splat, store


@kernel
def count_extensions(columns: np.ndarray, rows: np.ndarray, terms: np.ndarray, out: np.ndarray) -> None:
    """out[t, literal] = how many of the packed `rows` satisfy term t and that literal."""
    width, zero = columns.shape[1], splat(np.uint64(0))
    covered, sums = np.empty(width, np.uint64), np.empty(8, np.uint64)
    for t in range(len(terms)):
        total = zero
        for word in range(0, width, 8):
            bits = load(rows, word)
            for literal in terms[t]:
                bits = bits & (load(columns, (literal >> 1) * width + word) ^ np.int64((literal & 1) - 1))
            store(covered, word, bits)
            total = total + popcount(bits)
        for i in range(0, len(columns), 4):
            at = i * width
            b, c, d = min(1, len(columns) - 1 - i), min(2, len(columns) - 1 - i), min(3, len(columns) - 1 - i)
            t0 = t1 = t2 = t3 = zero
            for word in range(0, width, 8):
                bits = load(covered, word)
                t0 = t0 + popcount(bits & load(columns, at + word))
                t1 = t1 + popcount(bits & load(columns, at + b * width + word))
                t2 = t2 + popcount(bits & load(columns, at + c * width + word))
                t3 = t3 + popcount(bits & load(columns, at + d * width + word))
            store(sums, 0, lane_sums((t0, t1, t2, t3, total, zero, zero, zero)))
            for k in range(d + 1):
                out[t, 2 * (i + k)], out[t, 2 * (i + k) + 1] = sums[4] - sums[k], sums[k]


@kernel
def score_extensions(
    positives: np.ndarray, negatives: np.ndarray, x_log_x: np.ndarray, base_rate: float, out: np.ndarray
) -> None:
    """The log-likelihood ratio of each flat count against the base rate, or 0 where positives are no more common."""
    log_yes, log_no = np.log(base_rate), np.log1p(-base_rate)
    for k in range(len(out)):
        p, q = np.uint64(positives[k]), np.uint64(negatives[k])
        ratio = x_log_x[p] + x_log_x[q] - x_log_x[p + q] - p * log_yes - q * log_no
        out[k] = ratio if p > base_rate * (p + q) else 0.0
