"""Elimination over GF(2) by the method of Four Russians.

The matrix is held in *strips* of 512 columns, as (strips, rows, 8) uint64. Each word of a strip is a *panel*.
Eliminating a panel yields a record, which is then replayed on the strips to its right.
"""

import numpy as np

from walshlearn.kernels.compiler import inline, kernel
from walshlearn.kernels.vectors import load, lowest_bit, popcount, splat, store

_ONE = np.uint64(1)


@inline
def _choose_pivots(
    words: np.ndarray, rank: int, swaps: np.ndarray, recipes: np.ndarray, basis: np.ndarray
) -> np.uint64:
    """Swap independent words up to place `rank` on, and return the mask of their pivot columns.

    `recipes[c]` then says which of them add up to the word whose only pivot bit is c.
    """
    taken, count = np.uint64(0), 0
    for row in range(rank, len(words)):
        word, recipe = words[row], _ONE << np.uint64(count)
        overlap = word & taken
        while overlap:
            word, recipe = word ^ basis[lowest_bit(overlap)], recipe ^ recipes[lowest_bit(overlap)]
            overlap &= overlap - _ONE
        if word:
            pivot = lowest_bit(word)
            for c in range(64):
                hit = np.uint64(0) - (basis[c] >> np.uint64(pivot) & _ONE)
                basis[c] ^= word & hit
                recipes[c] ^= recipe & hit
            basis[pivot], recipes[pivot], swaps[count] = word, recipe, row
            words[row], words[rank + count] = words[rank + count], words[row]
            taken, count = taken | _ONE << np.uint64(pivot), count + 1
            if count == 64:
                break
    return taken


@inline
def _replay(
    strip: np.ndarray,
    rank: int,
    taken: np.uint64,
    swaps: np.ndarray,
    recipes: np.ndarray,
    words: np.ndarray,
    tables: np.ndarray,
) -> None:
    """Apply one panel's record. Entry 256·g + b of `tables` is the sum of pivot rows that byte g of a word picks."""
    count, zero = popcount(taken), splat(np.uint64(0))
    for k in range(count):
        upper, lower = load(strip, 8 * (rank + k)), load(strip, 8 * swaps[k])
        store(strip, 8 * (rank + k), lower)
        store(strip, 8 * swaps[k], upper)
    for c in range(64):
        pivot_row, recipe = zero, recipes[c]
        while recipe:
            pivot_row = pivot_row ^ load(strip, 8 * (rank + lowest_bit(recipe)))
            recipe &= recipe - _ONE
        table, half = 256 * (c >> 3), 1 << (c & 7)
        store(tables, 8 * table, zero)
        for b in range(table, table + half):
            store(tables, 8 * (b + half), load(tables, 8 * b) ^ pivot_row)
    for k in range(count):
        c = lowest_bit(taken)
        store(strip, 8 * (rank + k), load(tables, 8 * (256 * (c >> 3) + (1 << (c & 7)))))
        taken &= taken - _ONE
    for row in range(rank + count, len(words)):
        total, word = load(strip, 8 * row), np.int64(words[np.uint64(row)])
        for g in range(8):
            total = total ^ load(tables, 8 * (256 * g + (word >> 8 * g & 255)))
        store(strip, 8 * row, total)


@kernel
def eliminate_strip(
    strip: np.ndarray,
    rank: int,
    taken: np.ndarray,
    swaps: np.ndarray,
    recipes: np.ndarray,
    words: np.ndarray,
    tables: np.ndarray,
) -> None:
    """Bring one strip to echelon form below row `rank`, and fill the records of its panels, which start at zero."""
    for panel in range(len(taken)):
        for row in range(rank, len(strip)):
            words[panel, row] = strip[row, panel]
        basis = np.zeros(64, np.uint64)
        taken[panel] = _choose_pivots(words[panel], rank, swaps[panel], recipes[panel], basis)
        if taken[panel]:
            _replay(strip, rank, taken[panel], swaps[panel], recipes[panel], words[panel], tables)
        rank += popcount(taken[panel])


@kernel
def update_strips(
    strips: np.ndarray,
    rank: int,
    taken: np.ndarray,
    swaps: np.ndarray,
    recipes: np.ndarray,
    words: np.ndarray,
    tables: np.ndarray,
) -> None:
    """Replay the records of `eliminate_strip`."""
    for s in range(len(strips)):
        row = rank
        for panel in range(len(taken)):
            if taken[panel]:
                _replay(strips[s], row, taken[panel], swaps[panel], recipes[panel], words[panel], tables)
            row += popcount(taken[panel])


@kernel
def substitute_back(strips: np.ndarray, pivots: np.ndarray, solution: np.ndarray) -> None:
    """Set the pivot bits of `solution` so that every row of an echelon form has even overlap with it."""
    for row in range(len(pivots) - 1, -1, -1):
        overlap = np.uint64(0)
        for word in range(pivots[row] >> 6, len(solution)):
            overlap ^= strips[word >> 3, row, word & 7] & solution[word]
        solution[pivots[row] >> 6] |= np.uint64(popcount(overlap) & 1) << np.uint64(pivots[row] & 63)
