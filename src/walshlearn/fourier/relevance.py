"""Finding the inputs that a deterministic box depends on, by binary search."""

import math
from collections.abc import Callable

import numpy as np

from walshlearn.functions.bits import Bits

Ask = Callable[[Bits], np.ndarray]


def parity_votes(n: int, corruption: float, delta: float) -> int:
    """Votes for each input, so that all n majorities on a corrupted parity are right with probability 1 − delta."""
    return math.ceil(math.log(n / delta) / (8 * (0.25 - corruption) ** 2))


def bisect(
    ask: Ask, starts: Bits, start_values: np.ndarray, ends: Bits, tolerance: float, rng: np.random.Generator
) -> np.ndarray:
    """A relevant input for each pair of points whose values differ. The searches run side by side."""
    starts, values = Bits(starts.words.copy(), starts.n), start_values
    suspects = [rng.permutation(np.flatnonzero(row)) for row in (starts ^ ends).unpack()]
    while open_searches := [k for k, inputs in enumerate(suspects) if len(inputs) > 1]:
        flips = np.zeros((len(open_searches), starts.n), bool)
        for row, k in zip(flips, open_searches):
            row[suspects[k][: len(suspects[k]) // 2]] = True
        halfway = starts[open_searches] ^ Bits.pack(flips)
        for k, point, value in zip(open_searches, halfway.words, ask(halfway)):
            half = len(suspects[k]) // 2
            if abs(value - values[k]) > tolerance:
                suspects[k] = suspects[k][:half]
            else:
                starts.words[k], suspects[k] = point, suspects[k][half:]
    return np.unique(np.concatenate([np.empty(0, np.intp), *suspects]))


def find_relevant(
    ask: Ask,
    points: Bits,
    values: np.ndarray,
    known: np.ndarray,
    most: int,
    allowance: int,
    tolerance: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, bool]:
    """More relevant inputs besides `known`, and whether all the given points then agree with them.

    Each point is compared with one that shares only the inputs found so far. The search gives up past `most`
    inputs or `allowance` queries.
    """
    n, depth = points.n, points.n.bit_length()
    position, width = 0, 2
    while len(known) <= most and len(known) < n:
        if position >= len(points):
            return known, True
        rows = np.arange(position, min(position + width, len(points)))
        n_searches = min(1 + len(known) // 3, (allowance - len(rows)) // depth)
        if n_searches < 1:
            break
        free = Bits.pack(np.isin(np.arange(n), known, invert=True)[None])
        partners = points[rows] ^ (Bits.random(len(rows), n, rng) & free)
        differ = np.flatnonzero(np.abs(ask(partners) - values[rows]) > tolerance)[:n_searches]
        allowance -= len(rows) + depth * len(differ)
        if len(differ):
            known = np.union1d(
                known, bisect(ask, points[rows[differ]], values[rows[differ]], partners[differ], tolerance, rng)
            )
            position += differ[0]
        else:
            position, width = position + len(rows), 2 * width
    return known, len(known) == n <= most
