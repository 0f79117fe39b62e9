"""How a row's value depends on the sum of terms.

Each likelihood works on a scale where that sum has about unit variance. It turns what the other rows say of a
row into a Gaussian observation of the sum (expectation propagation), and learns its own parameters on the way.
"""

import numpy as np
from scipy.special import log_ndtr, logsumexp

from walshlearn.fourier.regression.posterior import Gaussians
from walshlearn.functions.links import Exponential, Link, Probit, Saturating

_LEAST_NOISE = 1e-10
_DAMPING = 0.6


class Plain:
    """value = sum + noise, where a row's noise variance is `noise` over its weight."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        self.weights, self.noise = weights, 0.4
        self.centre, self.scale = _centre_and_scale(values, weights)
        self.values = (values - self.centre) / self.scale
        self.observed = Gaussians(self.values, self.noise / weights)
        self.pure_error = 0.0

    def use_replicates(self, scatter: float) -> None:
        """Take the standard deviation between replicates, for a row of weight 1, as evidence on the noise."""
        self.pure_error = (scatter / self.scale) ** 2

    def update(self, rows: Gaussians, warming_up: bool) -> None:
        variance = rows.variance + self.noise / self.weights
        self._learn_noise((self.values - rows.mean) / variance, 1 / variance, 0.01)
        self.observed = Gaussians(self.values, self.noise / self.weights)

    def _learn_noise(self, slopes: np.ndarray, curvatures: np.ndarray, fastest_fall: float) -> None:
        anchor = 3 / self.noise * (self.pure_error > 0)
        ratio = (slopes**2 @ (1 / self.weights) + anchor * self.pure_error / self.noise) / (
            curvatures @ (1 / self.weights) + anchor
        )
        self.noise = max(self.noise * float(np.clip(ratio, fastest_fall, 1 / fastest_fall)), _LEAST_NOISE)

    def predict(self, sums: np.ndarray) -> np.ndarray:
        """The expected value, on the scale of `values`."""
        return sums

    def gains(self, sums: np.ndarray) -> np.ndarray:
        """The squared slope of `predict`."""
        return ((self.predict(sums + 0.01) - self.predict(sums - 0.01)) / 0.02) ** 2

    def error(self, rows: Gaussians) -> float:
        """The leave-one-out mean squared error."""
        return float(np.average((self.predict(rows.mean) - self.values) ** 2, weights=self.weights))

    def conversion(self) -> tuple[float, float, Link | None]:
        """The shift and the factor that take a sum to the user's scale, and the link to apply then."""
        return self.centre, self.scale, None


class Logarithmic(Plain):
    """log value = sum + noise."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(np.log(values), weights)

    def use_replicates(self, scatter: float) -> None:
        """The scatter is not on the scale of the logarithm."""

    def conversion(self) -> tuple[float, float, Link | None]:
        return self.centre + self.scale**2 * self.noise / 2, self.scale, Exponential()


class _Censored(Plain):
    """A mixture of regimes: sum + noise is under a floor, over a ceiling, or in between."""

    softness = 1.0

    def update(self, rows: Gaussians, warming_up: bool) -> None:
        if warming_up:
            return super().update(rows, warming_up)
        variance = rows.variance + self.noise / self.weights
        self.softness = float(np.sqrt(variance.mean()))
        log_shares, slopes, curvatures = self._regimes(rows.mean, variance)
        shares = np.exp(log_shares - logsumexp(log_shares, axis=0))
        slope = (shares * slopes).sum(axis=0)
        curvature = np.maximum((shares * (curvatures - slopes**2)).sum(axis=0) + slope**2, 0.02 / variance)
        fresh = _DAMPING / np.maximum(1 / curvature - rows.variance, _LEAST_NOISE)
        kept = (1 - _DAMPING) / self.observed.variance
        mean = (fresh * (rows.mean + slope / curvature) + kept * self.observed.mean) / (fresh + kept)
        self.observed = Gaussians(mean, 1 / (fresh + kept))
        self._learn_noise(slope, curvature, 0.5)
        self._learn_regimes(shares)

    def _regimes(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """For each regime and row: the log-likelihood, and its slope and negated curvature in `mean`."""
        raise NotImplementedError

    def _learn_regimes(self, shares: np.ndarray) -> None:
        raise NotImplementedError


class Plateaus(_Censored):
    """Values saturate at a floor and at a ceiling, each with a scatter of its own."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(values, weights)
        self.levels, self.scatters = np.quantile(self.values, [0.05, 0.95]), np.array([0.1, 0.1])
        if self.levels[0] == self.levels[1]:
            self.levels = np.array([self.values.min(), self.values.max()])

    def _regimes(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        offsets = (self.values - self.levels[:, None]) / self.scatters[:, None]
        under, over = _beyond(self.levels[0], -1, mean, variance), _beyond(self.levels[1], 1, mean, variance)
        under[0] -= offsets[0] ** 2 / 2 + np.log(self.scatters[0])
        over[0] -= offsets[1] ** 2 / 2 + np.log(self.scatters[1])
        gap = self.values - mean
        inside = log_ndtr(offsets[0]) + log_ndtr(-offsets[1]) - (gap**2 / variance + np.log(variance)) / 2
        return np.stack([under, over, [inside, gap / variance, 1 / variance]], axis=1)

    def _learn_regimes(self, shares: np.ndarray) -> None:
        counts = shares[:2].sum(axis=1) + 1
        self.levels = np.sort((shares[:2] @ self.values + self.levels) / counts)
        squares = (shares[:2] * (self.values - self.levels[:, None]) ** 2).sum(axis=1)
        self.scatters = np.sqrt((squares + self.scatters**2) / counts).clip(0.003)

    def predict(self, sums: np.ndarray) -> np.ndarray:
        return Saturating(self.levels[0], self.levels[1], self.softness)(sums)

    def conversion(self) -> tuple[float, float, Link | None]:
        floor, ceiling = (self.centre + self.scale * self.levels).tolist()
        return self.centre, self.scale, Saturating(floor, ceiling, self.scale * self.softness)


class Classes(_Censored):
    """The sign of sum + noise picks one of two values, and a few labels are flipped.

    A value between the two is the mean of replicates that disagree.
    """

    def __init__(self, values: np.ndarray, weights: np.ndarray, levels: tuple[float, float]) -> None:
        self.levels, self.flips = levels, 0.01
        super().__init__((values - levels[0]) / (levels[1] - levels[0]) * 2 - 1, weights)
        self.values = self.values * self.scale + self.centre
        self.observed = Gaussians(self.values, self.observed.variance)

    def use_replicates(self, scatter: float) -> None:
        """Their disagreement is already in the values."""

    def _regimes(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        under, over = _beyond(0, -1, mean, variance), _beyond(0, 1, mean, variance)
        high = self.flips + (1 - 2 * self.flips) * (1 + self.values.clip(-1, 1)) / 2
        under[0] += np.log1p(-high)
        over[0] += np.log(high)
        return np.stack([under, over], axis=1)

    def _learn_regimes(self, shares: np.ndarray) -> None:
        flipped = np.where(self.values > 0, shares[0], shares[1])
        self.flips = float(np.clip(flipped.mean(), 1e-4, 0.3))

    def predict(self, sums: np.ndarray) -> np.ndarray:
        return Probit(-1, 1)(sums / self.softness) * (1 - 2 * self.flips)

    def conversion(self) -> tuple[float, float, Link | None]:
        margin = self.flips * (self.levels[1] - self.levels[0])
        return 0.0, 1 / self.softness, Probit(self.levels[0] + margin, self.levels[1] - margin)


def _beyond(edge: float, side: int, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The log chance that a normal lies on one side of `edge`, with its slope and negated curvature."""
    spread = np.sqrt(variance)
    z = (side * (mean - edge) / spread).clip(-300)
    log_chance = log_ndtr(z)
    hazard = np.exp(-z * z / 2 - log_chance) / np.sqrt(2 * np.pi)
    return np.array([log_chance, side * hazard / spread, hazard * (hazard + z) / variance])


def _centre_and_scale(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The weighted mean and standard deviation, without squaring anything very large or very small."""
    centre = values[0] + (values - values[0]) @ (weights / weights.sum())
    reach = np.abs(values - centre).max()
    return float(centre), float(reach * np.sqrt(np.average(((values - centre) / reach) ** 2, weights=weights)))
