"""One step of splitting: how much of each bucket changes sign along a new direction.

The box is asked at points of the span of the earlier directions, moved by the new one. Its values there are
Σ_j w_j·χ_j, with one unknown w_j for each bucket. For a bucket of one term, w_j is ± its amplitude.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, qr, solve_triangular

from walshlearn.functions import parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.transform import wht
from walshlearn.kernels.decoding import match_signs
from walshlearn.kernels.subsets import largest

MOST_IN_BIN = 24
_MOST_BITS_HUNTED = 20


@dataclass(frozen=True)
class Buckets:
    """Sums of terms that share a signature so far, each with the variance of its amplitude."""

    signatures: np.ndarray
    amplitudes: np.ndarray
    variances: np.ndarray

    def __len__(self) -> int:
        return len(self.amplitudes)

    @property
    def length(self) -> int:
        """The number of directions so far."""
        return self.signatures.shape[1]

    def with_empty(self, signatures: np.ndarray) -> "Buckets":
        """With further buckets, whose terms have cancelled so far."""
        return Buckets(
            np.vstack([self.signatures, signatures]),
            np.append(self.amplitudes, np.zeros(len(signatures))),
            np.append(self.variances, np.full(len(signatures), self.variances.mean())),
        )

    def split(self, moved: np.ndarray, moved_variances: np.ndarray) -> "Buckets":
        """The children that stand out from the noise. An only child takes the whole bucket."""
        children = np.stack([self.amplitudes + moved, self.amplitudes - moved]) / 2
        variances = np.tile((self.variances + moved_variances) / 4, (2, 1))
        alive = children**2 > 4.5**2 * variances
        trust = moved_variances / (self.variances + moved_variances)
        whole = trust * self.amplitudes + (1 - trust) * moved * np.array([[1], [-1]])
        only = alive.sum(axis=0) == 1
        children, variances = (np.where(only, whole, children), np.where(only, trust * self.variances, variances))
        bits, parents = np.nonzero(alive)
        return Buckets(
            np.column_stack([self.signatures[parents], bits.astype(np.uint8)]), children[alive], variances[alive]
        )


def signs_by_subset_sums(buckets: Buckets, coset: np.ndarray, noise: float) -> np.ndarray:
    """±1 for each bucket whose bin has just one signed sum that fits, and 0 for the others.

    `coset` holds the values on the whole span of the first few directions. Its transform is the signed sum of
    each *bin*, the buckets that agree on those directions.
    """
    signs, bits = np.zeros(len(buckets)), len(coset).bit_length() - 1
    if len(coset):
        bins = buckets.signatures[:, :bits] @ (1 << np.arange(bits))
        members_by_bin = np.split(np.argsort(bins), np.bincount(bins, minlength=len(coset)).cumsum()[:-1])
        for members, total in zip(members_by_bin, wht(coset) / len(coset)):
            if 0 < len(members) <= MOST_IN_BIN:
                tolerance = 4 * np.sqrt(noise**2 / len(coset) + buckets.variances[members].sum())
                pattern = match_signs(buckets.amplitudes[members], total, tolerance)
                signs[members] = (pattern >= 0) * (1 - 2 * (pattern >> np.arange(len(members)) & 1))
    return signs


class Step:
    """`draw(count)` asks for that many more points, as mixes of the earlier directions, and gives their values."""

    def __init__(
        self, mixes: Bits, values: np.ndarray, draw: Callable[[int], tuple[Bits, np.ndarray]], noise: float
    ) -> None:
        self.mixes, self.values, self.draw, self.noise = mixes, values, draw, noise

    def run(self, buckets: Buckets, n_coset: int, spare_rows: int) -> Buckets:
        """The first `n_coset` points are a whole coset. `spare_rows` more than the unknowns average out noise."""
        signs = signs_by_subset_sums(buckets, self.values[:n_coset], self.noise)
        for known in ([signs] if signs.any() else []) + [np.zeros(len(buckets))]:
            bins = len(np.unique(buckets.signatures[known == 0, : max(n_coset.bit_length() - 1, 0)], axis=0))
            unknowns = int(np.count_nonzero(known == 0))
            if unknowns:
                self._top_up(max(n_coset - bins, 0) + int(1.03 * unknowns) + 2 + spare_rows)
            children, fits = self._solve(buckets, known)
            if fits:
                return children
        # Terms that cancelled until now have parted. Look for their buckets, with more and more points.
        length = buckets.length
        while length <= _MOST_BITS_HUNTED and len(self.values) < min(2 * len(buckets) + 100 + spare_rows, 1 << length):
            self._top_up(len(self.values) + max(16, (len(self.values) - len(buckets)) // 2))
            widened = buckets.with_empty(self._hunt(buckets))
            children, fits = self._solve(widened, np.zeros(len(widened)))
            if fits:
                return children
        return self._solve(buckets, np.zeros(len(buckets)), accept_noise=True)[0]

    def _top_up(self, count: int) -> None:
        if count > len(self.values):
            mixes, values = self.draw(count - len(self.values))
            self.mixes, self.values = Bits.stack([self.mixes, mixes]), np.append(self.values, values)

    def _characters(self, signatures: np.ndarray) -> np.ndarray:
        return parities.matrix(self.mixes, setlist.from_masks(Bits.pack(signatures))).T

    def _solve(self, buckets: Buckets, signs: np.ndarray, accept_noise: bool = False) -> tuple[Buckets, bool]:
        """Least squares for the buckets of unknown sign, and whether it leaves no more than noise."""
        unknown, moved, variances = signs == 0, signs * buckets.amplitudes, buckets.variances.copy()
        sets, count = setlist.from_masks(Bits.pack(buckets.signatures)), int(unknown.sum())
        while True:
            rest = self.values - parities.evaluate(self.mixes, sets, moved)
            system = np.column_stack([self._characters(buckets.signatures[unknown]), rest])
            (triangle,) = qr(system, mode="r", overwrite_a=True, check_finite=False)
            if len(rest) > count and np.abs(triangle.diagonal()[:count]).min(initial=1) > 0.05:
                break
            self._top_up(len(self.values) + 2 + count // 16)
        freedom = len(rest) - count
        misfit, expected = triangle[count, count] ** 2 / freedom, self.noise**2 + variances[~unknown].sum()
        if accept_noise:
            expected = max(expected, misfit)
            self.noise = float(np.sqrt(expected))
        if count:
            inverse = lapack.dtrtri(triangle[:count, :count])[0]
            moved[unknown] = solve_triangular(triangle[:count, :count], triangle[:count, count], check_finite=False)
            variances[unknown] = expected * np.einsum("ij,ij->i", inverse, inverse)
        return buckets.split(moved, variances), bool(misfit <= expected * (1.5 + 25 / freedom))

    def _hunt(self, buckets: Buckets) -> np.ndarray:
        """The signatures that best explain what the buckets leave, by greedy least squares."""
        length = buckets.length
        basis = np.linalg.qr(self._characters(buckets.signatures))[0]
        found = np.zeros((0, length), np.uint8)
        for _ in range((len(self.values) - len(buckets)) // 5):
            residuals = self.values - basis @ (basis.T @ self.values)
            if residuals @ residuals <= 1.5 * self.noise**2 * (len(residuals) - basis.shape[1]):
                break
            table = np.bincount(self.mixes.words[:, 0].astype(np.intp), residuals, 1 << length)
            shortlist = Bits(largest(wht(table, inplace=True), 64).astype(np.uint64)[:, None], length).unpack()
            columns = self._characters(shortlist)
            columns = columns - basis @ (basis.T @ columns)
            norms = np.linalg.norm(columns, axis=0).clip(1e-3)
            best = (np.abs(residuals @ columns) / norms).argmax()
            basis, found = (
                np.column_stack([basis, columns[:, best] / norms[best]]),
                np.vstack([found, shortlist[best]]),
            )
        return found
