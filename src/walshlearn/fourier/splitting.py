"""Recovering a sparse spectrum of any degree by adaptive splitting.

On the span of a few directions the box is a short sum of *buckets*, the terms that share a signature. Each new
direction splits some buckets and adds a bit to every signature, until the signatures name the sets.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from walshlearn.fourier.amplitudes import MOST_IN_BIN, Buckets, Step
from walshlearn.fourier.signatures import SignatureCode
from walshlearn.functions import parities
from walshlearn.functions.bits import Bits
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.transform import wht
from walshlearn.sources.precision import resolution

MOST_BUCKETS = 8000
_USUAL_DEGREE = 4


class _OutOfQueries(Exception):
    pass


@dataclass(frozen=True)
class Survey:
    """What the span shows of a sparse function: about how many terms, and the noise around them.

    It is `exact` if that noise is only rounding. `capacity` is how many signs one subset sum can give, and
    `spare_rows` how many rows in each step must average out the noise. `unexplained` is the noise's share of
    the variance.
    """

    buckets: Buckets
    n_terms: int
    noise: float
    exact: bool
    capacity: int
    spare_rows: int
    unexplained: float
    cost: int

    @property
    def most_buckets(self) -> float:
        """With more buckets than this, doubling the span is cheaper or safer than solving for them."""
        return (1 << self.buckets.length) * (0.6 if self.capacity else 0.3)


class Splitter:
    def __init__(
        self, ask: Callable[[Bits], np.ndarray], n: int, rng: np.random.Generator, rounding: float = 0.0
    ) -> None:
        """`rounding` is a known bound on the error of `ask`, for when its values no longer show it."""
        self._ask, self._rng, self._rounding = ask, rng, rounding
        self.code, self.base = SignatureCode(n, rng), Bits.random(1, n, rng)
        self.table = np.empty(0)  # The values on the whole span of the first directions.
        self._allowance, self._noise = np.inf, 0.0
        self.unit = 0.0  # Values are divided by this power of two, so that their squares are safe.

    def widen(self, size: int) -> None:
        """Ask for the rest of a span of `size` points, a power of two."""
        if size > len(self.table):
            self.table = np.append(self.table, self._query(Bits.cube(size.bit_length() - 1)[len(self.table) :]))

    def _query(self, mixes: Bits) -> np.ndarray:
        if len(mixes) > self._allowance:
            raise _OutOfQueries
        self._allowance -= len(mixes)
        values = self._ask(self.code.directions(0, mixes.n).combine(mixes) ^ self.base)
        self.unit = self.unit or 2.0 ** np.frexp(np.abs(values).max())[1]
        return values / self.unit

    def survey(self) -> Survey | None:
        """None while the span is too small to show that the function is sparse."""
        size, spectrum = len(self.table), wht(self.table / len(self.table))
        magnitudes, noise = (
            np.abs(spectrum),
            max(resolution(self.table * self.unit), self._rounding) / self.unit + 1e-100,
        )
        alive = magnitudes > 4 * noise / np.sqrt(size)
        distinct = np.diff(np.sort(magnitudes[alive]), prepend=0) > 4 * noise / np.sqrt(size)
        # Amplitudes that repeat can cancel, and so empty some buckets of any function.
        generic = distinct.sum() >= 0.8 * alive.sum()
        if exact := size - alive.sum() >= (3 if generic else 0.45 * size):
            n_terms = -size * np.log1p(-alive.mean()) * (1 if generic else 1.3)
        else:
            noise = float(np.median(magnitudes) / 0.6745 * np.sqrt(size))
            alive = magnitudes > 4 * noise / np.sqrt(size)
            n_terms = 1.3 * alive.sum()
        unexplained = 0.0 if exact else min(noise / self.table.std(), 1) ** 2
        if n_terms > MOST_BUCKETS or unexplained > 0.6 or not (exact or alive[1:].any()):
            return None
        smallest, usual = np.quantile(magnitudes[alive], [0.15, 0.5]) if alive.any() else (1.0, 1.0)
        capacity = int(min(np.log2(usual / noise) - 2, MOST_IN_BIN)) if generic and exact else 0
        # Wrong amplitudes can fit exactly by chance if they repeat, and on all but a few points if values do.
        spare_rows = int((4.5 * noise / smallest) ** 2) + 6 * (not generic) + 58 * (len(np.unique(self.table)) <= 4)
        signatures = Bits.cube(size.bit_length() - 1)[alive].unpack()
        buckets = Buckets(signatures, spectrum[alive], np.full(alive.sum(), noise**2 / size))
        each_step = _n_bins(n_terms, capacity) + 1 if capacity > 4 else 1.05 * n_terms + 3 + spare_rows
        steps = max(_USUAL_DEGREE * self.code.block - np.log2(n_terms + 1), 4)
        cost = int(max(4 * n_terms - size, 0) + steps * each_step)
        return Survey(buckets, int(n_terms) + 1, noise, bool(exact), capacity, spare_rows, unexplained, cost)

    def finish(self, allowance: int) -> Spectrum:
        """The terms that can be named within `allowance` more queries."""
        if allowance <= (n_probes := 10 if (survey := self.survey()) and survey.exact else 40):
            return Spectrum({}, self.code.n)
        probes = Bits.random(n_probes, self.code.n, self._rng)
        answers = self._ask(probes)

        def named(buckets: Buckets) -> bool:
            spectrum, share = self.decode(buckets)
            # A term with the wrong name would miss by twice its size at about half of the probes.
            small = np.quantile(np.abs(buckets.amplitudes), 0.1)
            tolerance = 2 * np.sqrt(self._noise**2 + buckets.variances.sum()) + small / 20
            return share > 0.9 and np.sqrt(np.mean(((spectrum(probes) - answers) / self.unit) ** 2)) <= tolerance

        buckets = self.split(allowance - n_probes, named)
        return self.decode(buckets)[0] if buckets else Spectrum({}, self.code.n)

    def split(self, allowance: int, enough: Callable[[Buckets], bool]) -> Buckets | None:
        """Add blocks of directions until the buckets are `enough`, or the allowance or the directions run out."""
        self._allowance, buckets = allowance, None
        with suppress(_OutOfQueries):
            # A whole span is the cheapest step while most of its buckets are in use.
            while (survey := self.survey()) is None or len(survey.buckets) > survey.most_buckets:
                if len(self.table) > 2 * MOST_BUCKETS:
                    raise _OutOfQueries
                self.widen(2 * len(self.table))
            buckets, self._noise = survey.buckets, survey.noise
            most = min(4 * survey.n_terms + 100, MOST_BUCKETS)  # With more, a wrong step is breeding false ones.
            while 0 < len(buckets) <= most and buckets.length < self.code.next_stop(buckets.length):
                if buckets.length % self.code.block == 0 and buckets.length <= self.code.n_checks and enough(buckets):
                    break
                for step, n_coset in self._steps(buckets, survey):
                    step.noise = self._noise
                    if 0 < len(buckets) <= most:
                        buckets, self._noise = step.run(buckets, n_coset, survey.spare_rows), step.noise
        self._allowance = np.inf
        return buckets

    def _steps(self, buckets: Buckets, survey: Survey) -> list[tuple[Step, int]]:
        """The steps to the end of the code's current block, with their first points asked in one batch."""
        start = buckets.length
        stop = self.code.next_stop(start)
        if survey.capacity > 4:
            n_coset, n_random = (min(_n_bins(max(len(buckets), 0.8 * survey.n_terms), survey.capacity), 1 << start), 1)
        else:
            n_coset, n_random = 0, int(1.03 * len(buckets)) + 2 + survey.spare_rows
        coset = Bits.cube(max(n_coset.bit_length() - 1, 0))[:n_coset]
        mixes = [Bits.stack([coset.widened(level), self._mixes(n_random, level)]) for level in range(start, stop)]
        values = self._query(Bits.stack([_moved(part, stop) for part in mixes])).reshape(len(mixes), -1)
        return [(Step(part, row, partial(self._draw, part.n), 0.0), n_coset) for part, row in zip(mixes, values)]

    def _draw(self, level: int, count: int) -> tuple[Bits, np.ndarray]:
        mixes = self._mixes(count, level)
        return mixes, self._query(_moved(mixes, level + 1))

    def _mixes(self, count: int, level: int) -> Bits:
        if level > 30 or count > 1 << level:
            return Bits.random(count, level, self._rng)
        return Bits(self._rng.choice(1 << level, count, replace=False).astype(np.uint64)[:, None], level)

    def decode(self, buckets: Buckets) -> tuple[Spectrum, float]:
        """The terms whose signatures name a set, and their share of the buckets' weight."""
        sets, found = self.code.decode(buckets.signatures)
        coefficients = self.unit * buckets.amplitudes[found] * parities.matrix(self.base, sets)[:, 0]
        weights = (buckets.amplitudes / np.abs(buckets.amplitudes).max()) ** 2
        return Spectrum.from_arrays(sets, coefficients, self.code.n) + 0.0, weights[found].sum() / weights.sum()


def _n_bins(n_terms: float, capacity: int) -> int:
    """Enough bins that few hold more than `capacity` terms."""
    return 1 << max(0, int(np.ceil(np.log2(max(n_terms, 1) / (0.6 * capacity)))))


def _moved(mixes: Bits, width: int) -> Bits:
    """The mixes with the next direction added, as mixes of `width` directions."""
    next_direction = np.arange(width)[None] == mixes.n
    return mixes.widened(width) ^ Bits.pack(next_direction)
