"""Naming the sets of a spectrum that spans few dimensions, by decoding a basis rather than every term."""

import numpy as np

from walshlearn.fourier.gram import gram
from walshlearn.fourier.relevance import Ask
from walshlearn.functions import gf2, parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.transform import wht

_SPAN_BITS, _MOST_DIMENSIONS = 22, 18  # Each spare bit halves the chance that the span misses a dimension.
_PROBES_TRIED, _SHIFTS_WEIGHED = 96, 128


def recover_through_basis(ask: Ask, n: int, allowance: int, rng: np.random.Generator) -> Spectrum | None:
    """The spectrum of a two-valued box, or None if `allowance` queries do not show it to be of this kind.

    On a random span the box has the same terms, in few enough bits for the transform to find them.
    """
    directions, base = Bits.random(_SPAN_BITS, n, rng), Bits.random(1, n, rng)
    mixes, values = Bits.random(0, _SPAN_BITS, rng), np.empty(0)
    while (count := len(values) // 3 or 300) + len(values) <= min(allowance / 2, 5000):
        more = Bits.random(count, _SPAN_BITS, rng)
        mixes, values = Bits.stack([mixes, more]), np.append(values, ask(directions.combine(more) ^ base))
        if (on_span := _exact_pursuit(mixes, values)) is not None:
            return _decode(ask, on_span, directions, base, allowance - len(values), rng)
    return None


def _exact_pursuit(points: Bits, values: np.ndarray) -> Spectrum | None:
    """Orthogonal matching pursuit over every set, if it ends with no residual and rows to spare."""
    cells, sets = points.indices(slice(points.n)), setlist.constant()
    for _ in range(30):
        moments = gram(points, sets) + 1e-9 * np.eye(len(sets))
        spectrum = Spectrum.from_arrays(
            sets, np.linalg.solve(moments, parities.correlate(points, sets, values)), points.n
        )
        residuals = values - spectrum(points)
        if np.abs(residuals).max() <= 1e-7 * np.ptp(values):
            return spectrum.select(np.abs(spectrum.coefficients) > 1e-6 * np.ptp(values))
        sums = wht(
            np.bincount(cells, residuals / np.linalg.norm(residuals), 1 << points.n).astype(np.float32), inplace=True
        )
        new = setlist.from_masks(
            Bits(np.flatnonzero(np.abs(sums) > max(5.4, 0.5 * np.abs(sums).max()))[:, None].astype(np.uint64), points.n)
        )
        if not len(new) or len(sets) + len(new) > len(values) / 4:
            break
        sets = setlist.stack([sets, new])
    return None


def _decode(
    ask: Ask, on_span: Spectrum, directions: Bits, base: Bits, allowance: int, rng: np.random.Generator
) -> Spectrum | None:
    """The box is g(z), where z holds the parities of a basis. Flipping an input shifts z by an unknown vector,
    which probes that tell the remaining shifts apart find in about as many queries as z has bits."""
    signatures, amplitudes = setlist.to_masks(on_span.sets, on_span.n), on_span.coefficients
    pivots = gf2.echelon(signatures)[1]
    n, size = base.n, 1 << len(pivots)
    if not 0 < len(pivots) <= _MOST_DIMENSIONS:
        return None
    # The pivot directions alone move z anywhere, and a term's bits on them are its coordinates.
    coordinates, directions = signatures.select(pivots), directions[pivots]
    table = np.zeros(size)
    table[coordinates.words[:, 0]] = amplitudes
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
    return Spectrum.from_arrays(sets, amplitudes * parities.matrix(base, sets)[:, 0], n) + 0.0


def _telling_probe(high: np.ndarray, shifts: np.ndarray, rng: np.random.Generator) -> int:
    """A point of z where the values under these shifts divide most evenly."""
    sample = shifts if len(shifts) <= _SHIFTS_WEIGHED else rng.choice(shifts, _SHIFTS_WEIGHED, replace=False)
    # Points that tell the first two apart are sure to tell something.
    cells = np.arange(len(high)) if len(shifts) <= 8 else rng.integers(len(high), size=4096)
    telling = cells[high[cells ^ sample[0]] != high[cells ^ sample[1]]]
    probes = rng.choice(telling if len(telling) else cells, _PROBES_TRIED)
    return int(probes[np.abs(high[probes[:, None] ^ sample].mean(axis=1) - 0.5).argmin()])
