"""Packing values into bits, and transposing bit matrices. Bit i of word w is item 64·w + i."""

from typing import Any

import numpy as np

from walshlearn.kernels.compiler import VECTOR_BYTES, inline, kernel
from walshlearn.kernels.vectors import lanes_equal, load, store


@inline
def _match(values: np.ndarray, start: int, off: Any, on: Any) -> tuple:
    """Two words for 64 values: which equal `on`, and which equal either."""
    ones = zeros = np.uint64(0)
    for lane in range(0, 64, VECTOR_BYTES // values.itemsize):
        vector = load(values, start + lane)
        ones |= lanes_equal(vector, on) << np.uint64(lane)
        zeros |= lanes_equal(vector, off) << np.uint64(lane)
    return ones, ones | zeros


@kernel
def pack_rows(values: np.ndarray, width: int, off: Any, on: Any, out: np.ndarray) -> bool:
    """Pack flat rows of `width` values. Returns False, early, at a value that is neither `off` nor `on`."""
    last = np.empty(64, values.dtype)
    for row in range(len(out)):
        for word in range(out.shape[1]):
            start = row * width + 64 * word
            count = min(64, width - 64 * word)
            if start + 64 <= len(values):
                ones, valid = _match(values, start, off, on)
            else:
                for i in range(count):
                    last[i] = values[start + i]
                ones, valid = _match(last, 0, off, on)
            wanted = ~np.uint64(0) >> np.uint64(64 - count)
            if wanted & ~valid:
                return False
            out[row, word] = ones & wanted
    return True


@inline
def _transpose_squares(squares: np.ndarray) -> None:
    """Transpose eight 64×64 bit matrices, one in each column of `squares`."""
    span, mask = 32, np.uint64(0xFFFFFFFF)
    while span:
        for base in range(0, 64, 2 * span):
            for i in range(base, base + span):
                upper, lower = load(squares, 8 * i), load(squares, 8 * (i + span))
                moved = ((upper >> span) ^ lower) & mask
                store(squares, 8 * i, upper ^ (moved << span))
                store(squares, 8 * (i + span), lower ^ moved)
        span >>= 1
        mask ^= mask << np.uint64(span)


@kernel
def transpose(rows: np.ndarray, order: np.ndarray | None, out: np.ndarray) -> None:
    """Fill `out` with the packed columns of `rows[order]`, where -1 stands for a row of zeros.

    The width of `out` is a multiple of 8 words; bits past the last row are cleared.
    """
    count = len(rows) if order is None else len(order)
    squares = np.empty((64, 8), np.uint64)
    for first_word in range(0, out.shape[1], 8):
        for word in range((len(out) + 63) // 64):
            for lane in range(8):
                for i in range(64):
                    row = 64 * (first_word + lane) + i
                    if row >= count:
                        row = -1
                    elif order is not None:
                        row = order[row]
                    squares[i, lane] = rows[np.uint64(row), word] if row >= 0 else np.uint64(0)
            _transpose_squares(squares)
            for i in range(min(64, len(out) - 64 * word)):
                store(out, (64 * word + i) * out.shape[1] + first_word, load(squares, 8 * i))
