"""The correlation scan: XOR and popcount of packed columns, four by four in registers."""

from typing import Any

import numpy as np

from walshlearn.kernels.compiler import inline, kernel
from walshlearn.kernels.vectors import convert, lane_sums, load, popcount, splat, store

ROWS_PER_WEIGHT = 32

# Words of each column worked on at a time: four such pieces stay in L1, and a few hundred in L2.
_PIECE = 640


@inline
def _add_count(total: Any, bits: Any, weights: Any, at: int) -> Any:
    count = convert(popcount(bits), total)
    if weights is not None:
        count = count * load(weights, at)
    return total + count


@inline
def _tally(totals: tuple, column: Any, rows: tuple, weights: Any, at: int) -> tuple:
    return (
        _add_count(totals[0], column ^ rows[0], weights, at),
        _add_count(totals[1], column ^ rows[1], weights, at),
        _add_count(totals[2], column ^ rows[2], weights, at),
        _add_count(totals[3], column ^ rows[3], weights, at),
    )


@inline
def _tile(panel: Any, columns: Any, column: int, weights: Any, start: int, stop: int, zero: Any) -> Any:
    """Disagreements of the panel's rows with four columns; lane 4·j + r is row r against column j."""
    stride, last = columns.shape[1], len(columns) - 1
    at0, at1 = column * stride, min(column + 1, last) * stride
    at2, at3 = min(column + 2, last) * stride, min(column + 3, last) * stride
    t0 = t1 = t2 = t3 = (zero, zero, zero, zero)
    for at in range(start, stop, 16):
        i = 4 * (at - start)
        rows = load(panel, i), load(panel, i + 16), load(panel, i + 32), load(panel, i + 48)
        t0 = _tally(t0, load(columns, at0 + at), rows, weights, at)
        t1 = _tally(t1, load(columns, at1 + at), rows, weights, at)
        t2 = _tally(t2, load(columns, at2 + at), rows, weights, at)
        t3 = _tally(t3, load(columns, at3 + at), rows, weights, at)
    return lane_sums(t0 + t1 + t2 + t3)


@inline
def _fill_panel(panel: Any, slot: int, columns: Any, signs: Any, prefix: Any, start: int, stop: int) -> None:
    for at in range(start, stop, 16):
        bits = load(signs, at)
        for i in prefix:
            if i >= 0:
                bits = bits ^ load(columns, i * columns.shape[1] + at)
        store(panel, 4 * (at - start) + 16 * slot, bits)


@kernel
def subtract_disagreements(
    columns: np.ndarray,
    signs: np.ndarray,
    weights: np.ndarray | None,
    scale: float,
    prefixes: np.ndarray,
    first: np.ndarray,
    zero: Any,
    out: np.ndarray,
) -> None:
    """For each prefix p, and each column k from `first[p]` on, in that order, take from `out`
    `scale` times the number of rows where signs ⊕ parity(prefix) ⊕ column k is 1.

    Bits are in uint32 words, in multiples of 16. With float32 `weights`, one for each word, rows are
    weighted and `zero` is a float32; without, it is a uint32 and the counts are exact.
    """
    n = len(columns)
    buffer = np.empty(4 * _PIECE + 16, np.uint32)
    panel = buffer[(-np.intp(buffer.ctypes.data) & 63) >> 2 :]
    counts = np.full((n + 4, 4), zero)
    for start in range(0, len(signs), _PIECE):
        stop = min(start + _PIECE, len(signs))
        position = 0
        for p in range(0, len(prefixes), 4):
            height = min(4, len(prefixes) - p)
            lowest = n
            for r in range(height):
                _fill_panel(panel, r, columns, signs, prefixes[p + r], start, stop)
                lowest = min(lowest, first[p + r])
            for k in range(lowest, n, 4):
                store(counts, 4 * k, _tile(panel, columns, k, weights, start, stop, splat(zero)))
            for r in range(height):
                for k in range(first[p + r], n):
                    out[np.uint64(position)] -= scale * counts[np.uint64(k), r]
                    position += 1


@kernel
def group_by_magnitude(magnitudes: np.ndarray, ranking: np.ndarray, tolerance: float) -> tuple:
    """Lay rows out in words that can share one weight, given their `ranking` by rising magnitude.

    A word ends early, padded with -1, rather than span more than `tolerance`.
    Returns the row order, each word's mean magnitude, and the sum of squared rounding errors.
    """
    most_words = len(ranking) // ROWS_PER_WEIGHT + 2 * int(magnitudes[ranking[-1]] / tolerance) + 2
    order = np.full(most_words * ROWS_PER_WEIGHT, -1)
    weights = np.zeros(most_words, np.float32)
    word, at, squared_error = 0, 0, 0.0
    while at < len(ranking):
        least, size, total, squares = magnitudes[ranking[at]], 0, 0.0, 0.0
        while at < len(ranking) and size < ROWS_PER_WEIGHT:
            excess = magnitudes[ranking[at]] - least
            if excess > tolerance:
                break
            order[word * ROWS_PER_WEIGHT + size] = ranking[at]
            size, at, total, squares = size + 1, at + 1, total + excess, squares + excess * excess
        weights[word] = least + total / size
        squared_error += squares - total * total / size
        word += 1
    return order[: word * ROWS_PER_WEIGHT], weights[:word], squared_error
