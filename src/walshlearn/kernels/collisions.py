"""Meeting in the middle: two half-size parities that agree with the labels on a few rows collide in a hash."""

import numpy as np

from walshlearn.kernels.compiler import inline, kernel
from walshlearn.kernels.vectors import popcount


@inline
def _combine(sets: np.ndarray, values: np.ndarray, start: np.uint64, out: np.ndarray) -> None:
    for s in range(len(sets)):
        total = start
        for i in range(sets.shape[1]):
            total ^= values[np.uint64(sets[s, i])]
        out[s] = total


@inline
def _lead(columns: np.ndarray, members: np.ndarray, n_rows: int, correlation: float) -> int:
    """Agreements less disagreements of the members' XOR with zero, or 0 once it falls far behind `correlation`."""
    ones, checkpoint = 0, 4
    for word in range(-(-n_rows // 64)):
        bits = np.uint64(0)
        for member in members:
            bits ^= columns[member, word]
        ones += popcount(bits)
        if word + 1 == checkpoint and 64 * checkpoint <= n_rows:
            seen, checkpoint = 64 * checkpoint, 2 * checkpoint
            if abs(seen - 2 * ones) < correlation * seen - 3 * np.sqrt(seen):
                return 0
    return n_rows - 2 * ones


@kernel
def find_colliding_parity(
    columns: np.ndarray,
    n_rows: int,
    left_sets: np.ndarray,
    right_sets: np.ndarray,
    shuffles: np.ndarray,
    hash_rows: np.ndarray,
    correlation: float,
    needed: float,
    found: np.ndarray,
) -> bool:
    """Write to `found` a set whose lead on the labels, the last column, reaches `needed` in either direction.

    Each round splits the inputs in two by its shuffle, and tries the unions of a left and a right set that match
    the labels, or their opposite, on its hash rows. A further word of rows filters the collisions.
    """
    n, hash_bits = len(columns) - 1, hash_rows.shape[1] - 1
    half, split, mask = n // 2, left_sets.shape[1], np.uint64((1 << hash_bits) - 1)
    # One word for each input: its hash in the low bits, and rows for the filter in the rest.
    words, left, right = (
        np.empty(n + 1, np.uint64),
        np.empty(len(left_sets), np.uint64),
        np.empty(len(right_sets), np.uint64),
    )
    heads, chain = np.empty(1 << hash_bits, np.int32), np.empty(len(left_sets), np.int32)
    members, width = np.full(len(found) + 1, n), 64 - hash_bits
    least = max(int(correlation * width - 0.8 * np.sqrt(width * (1 - correlation**2))), 1)
    for round_ in range(len(shuffles)):
        rows = hash_rows[round_]
        for place in range(n + 1):
            column = columns[shuffles[round_, place] if place < n else n]
            key, first = np.uint64(0), column[rows[0] >> 6] >> np.uint64(rows[0] & 63)
            for bit in range(hash_bits):
                key |= (
                    (column[rows[bit + 1] >> 6] >> np.uint64(rows[bit + 1] & 63) ^ first) & np.uint64(1)
                ) << np.uint64(bit)
            words[place] = key | column[rows[0] % (n_rows // 64)] & ~mask
        _combine(left_sets, words, np.uint64(0), left)
        _combine(right_sets, words[half:], words[n], right)
        for key_ in range(len(heads)):
            heads[key_] = -1
        for a in range(len(left)):
            chain[a], heads[left[a] & mask] = heads[left[a] & mask], a
        for b in range(len(right)):
            a = heads[right[b] & mask]
            while a >= 0:
                if abs(width - 2 * popcount(left[np.uint64(a)] ^ right[b])) >= least:
                    for i in range(len(found)):
                        place = left_sets[a, i] if i < split else half + right_sets[b, i - split]
                        found[i] = members[i] = shuffles[round_, place]
                    if abs(_lead(columns, members, n_rows, correlation)) >= needed:
                        return True
                a = chain[np.uint64(a)]
    return False
