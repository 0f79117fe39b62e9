"""Naming the sets of a spectrum that spans few dimensions, by decoding a basis rather than every term."""

from collections.abc import Callable

import numpy as np

from walshlearn.fourier.amplitudes import Buckets
from walshlearn.functions import gf2, parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.transform import wht

MOST_DIMENSIONS = 18
_PROBES_TRIED, _SHIFTS_WEIGHED = 96, 128


def dimension(buckets: Buckets) -> int:
    return len(gf2.echelon(Bits.pack(buckets.signatures))[1])


def decode_basis(
    ask: Callable[[Bits], np.ndarray],
    buckets: Buckets,
    directions: Bits,
    base: Bits,
    allowance: int,
    rng: np.random.Generator,
) -> Spectrum | None:
    """None if the answers fit no such function, or if it would take more than `allowance` queries.

    Each bucket must be one term. The box is then g(z), where z holds the parities of a basis. Flipping an input
    shifts z by an unknown vector, which probes that tell the remaining shifts apart find in about dim z queries.
    """
    pivots = gf2.echelon(Bits.pack(buckets.signatures))[1]
    n, size = base.n, 1 << len(pivots)
    # The pivot directions alone move z anywhere, and a term's bits on them are its coordinates.
    coordinates, directions = Bits.pack(buckets.signatures[:, pivots]), directions[pivots]
    table = np.zeros(size)
    table[coordinates.words[:, 0]] = buckets.amplitudes
    table = wht(table, inplace=True)
    middle = table.min() / 2 + table.max() / 2
    high, shifts = table > middle, [np.arange(size)] * n
    while undecided := [i for i in range(n) if len(shifts[i]) > 1]:
        if (allowance := allowance - len(undecided)) < 0:
            return None
        probes = np.array([_telling_probe(high, shifts[i], rng) for i in undecided])
        points = directions.combine(Bits(probes.astype(np.uint64)[:, None], len(pivots)))
        answers = ask(points ^ base ^ setlist.to_masks(setlist.singles(np.array(undecided)), n)) > middle
        for i, probe, answer in zip(undecided, probes, answers):
            shifts[i] = shifts[i][high[shifts[i] ^ probe] == answer]
    if not all(map(len, shifts)):
        return None
    members = np.bitwise_count(coordinates.words.astype(np.intp) & np.concatenate(shifts)) & 1
    sets = setlist.from_masks(Bits.pack(members))
    return Spectrum.from_arrays(sets, buckets.amplitudes * parities.matrix(base, sets)[:, 0], n) + 0.0


def _telling_probe(high: np.ndarray, shifts: np.ndarray, rng: np.random.Generator) -> int:
    """A point of z where the values under these shifts divide most evenly."""
    sample = shifts if len(shifts) <= _SHIFTS_WEIGHED else rng.choice(shifts, _SHIFTS_WEIGHED, replace=False)
    # Points that tell the first two apart are sure to tell something.
    cells = np.arange(len(high)) if len(shifts) <= 8 else rng.integers(len(high), size=4096)
    telling = cells[high[cells ^ sample[0]] != high[cells ^ sample[1]]]
    probes = rng.choice(telling if len(telling) else cells, _PROBES_TRIED)
    return int(probes[np.abs(high[probes[:, None] ^ sample].mean(axis=1) - 0.5).argmin()])
