"""Products with the ±1 matrix of given parities, straight from packed columns.

`sets` holds one set in each row, padded with -1. Arrays over the examples are padded to whole words.
"""

import numpy as np

from walshlearn.kernels.compiler import inline, kernel
from walshlearn.kernels.vectors import lane_sums, load, negate_where, splat, store


@inline
def _parity_word(columns: np.ndarray, sets: np.ndarray, term: int, word: int) -> np.uint64:
    bits = np.uint64(0)
    for i in range(sets.shape[1]):
        if sets[term, i] < 0:
            break
        bits ^= columns[np.uint64(sets[term, i]), word]
    return bits


@kernel
def pack_parities(columns: np.ndarray, sets: np.ndarray, out: np.ndarray) -> None:
    """out[t] = the XOR of the columns in set t."""
    width = columns.shape[1]
    for term in range(len(sets)):
        for word in range(0, width, 8):
            bits = splat(np.uint64(0))
            for i in sets[term]:
                if i >= 0:
                    bits = bits ^ load(columns, i * width + word)
            store(out, term * width + word, bits)


@kernel
def expand_parities(columns: np.ndarray, sets: np.ndarray, scales: np.ndarray, out: np.ndarray) -> None:
    """out[t, r] = scales[r]·χ_t(r)."""
    for term in range(len(sets)):
        for word in range(out.shape[1] // 64):
            bits = _parity_word(columns, sets, term, word)
            for lane in range(0, 64, 8):
                signed = negate_where(load(scales, 64 * word + lane), bits >> np.uint64(lane))
                store(out, term * out.shape[1] + 64 * word + lane, signed)


@kernel
def add_terms(columns: np.ndarray, sets: np.ndarray, coefficients: np.ndarray, start: int, out: np.ndarray) -> None:
    """out[r] += Σ_t coefficients[t]·χ_t(r), for the rows from word `start` on."""
    words = len(out) // 64
    for piece in range(0, words, 32):
        for term in range(len(sets)):
            coefficient = splat(coefficients[term])
            for word in range(piece, min(piece + 32, words)):
                bits = _parity_word(columns, sets, term, start + word)
                for lane in range(0, 64, 8):
                    at = 64 * word + lane
                    store(out, at, load(out, at) + negate_where(coefficient, bits >> np.uint64(lane)))


@kernel
def add_correlations(columns: np.ndarray, sets: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """out[t] += Σ_r values[r]·χ_t(r)."""
    words, lanes = len(values) // 64, np.empty(8)
    for piece in range(0, words, 64):
        for term in range(len(sets)):
            even = odd = splat(0.0)
            for word in range(piece, min(piece + 64, words)):
                bits = _parity_word(columns, sets, term, word)
                for lane in range(0, 64, 16):
                    even = even + negate_where(load(values, 64 * word + lane), bits >> np.uint64(lane))
                    odd = odd + negate_where(load(values, 64 * word + lane + 8), bits >> np.uint64(lane + 8))
            store(lanes, 0, lane_sums((even + odd,)))
            out[term] += lanes[0]
