"""A prior on coefficients that is learned from the coefficients themselves.

Most coefficients are *smooth*: normal, with a variance that is log-normal around a guess from the set's degree,
its inputs' influences and its parents' sizes. A few are *outliers*, which may be large anywhere.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from walshlearn.fourier.regression.candidates import Candidates
from walshlearn.fourier.regression.posterior import Gaussians
from walshlearn.functions import sets as setlist

# The weights of the features of `_features`, before any data: their means and standard deviations. The slopes
# are held tightly, since a term raises the features of its neighbours, and they raise its own in turn.
_WEIGHTS = np.array([-1.5, 0.0, -1.0, -0.5, 0.1, 0.2, 0.2])
_WEIGHT_SPREADS = np.array([1.0, 1.5, 1.0, 0.3, 0.11, 0.11, 0.11])
_SCATTER = 1.0
_LEFT_OUT = 0.5
_USUAL = 0.4
_SLOWEST_PACE = 0.2

# Quadrature for the log-normal.
_NODES = 1.1 * np.arange(-2.0, 3.0)
_NODE_SHARES = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()
_SMOOTH = slice(len(_NODES))


@dataclass(frozen=True)
class Shrinkage:
    """A coefficient's posterior mean is `kept` times its evidence. Its posterior variance is `uncertain` times
    that of the evidence."""

    kept: np.ndarray
    uncertain: np.ndarray


class Prior:
    def __init__(self, input_variances: np.ndarray, n_rows: int) -> None:
        self.n, self.n_rows = len(input_variances), n_rows
        # Inputs that rarely change need large coefficients to explain a unit of variance.
        self.unit = 1 / input_variances.mean()
        self.weights, self.scatter, self.pace = _WEIGHTS.copy(), _SCATTER, 0.6
        self.outliers_by_degree: np.ndarray = np.zeros(self.n + 1)
        self.log_sets = log_set_counts(self.n, np.arange(self.n + 1)).clip(max=300)

    def shrink(self, candidates: Candidates, energies: np.ndarray, information: float) -> Shrinkage:
        """Improve the prior on these candidates, and apply it. `energies` belong to the active sets."""
        evidence, fair = candidates.evidence, candidates.is_neighbour
        degrees, faint = setlist.degrees(candidates.sets), 0.1 * self.unit / information
        features = self._features(candidates, degrees, energies, faint)
        baseline = np.where(degrees == 1, np.log(0.5 * self.unit / self.n), np.log(faint))
        shares = self._component_shares()[:, degrees]
        # A set that only a scan turned up is one of very many alike, which share what variance is left.
        ceiling = np.where(fair, 2 + np.log(self.unit), np.log(self.n_rows / information) - self.log_sets[degrees])
        outlier_variances = np.geomspace(min(100 * faint, 0.1), 0.5 * self.unit, 3)

        def weigh() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            """For each component and set: its posterior share, its shrinkage, and the squared z-score."""
            variances = np.empty_like(shares)
            typical = np.exp(np.minimum(baseline + self.weights @ features, ceiling))
            variances[_SMOOTH] = typical * np.exp(self.scatter * _NODES)[:, None]
            variances[_SMOOTH.stop :] = outlier_variances[:, None]
            precisions = 1 / (variances + evidence.variance)
            squares = evidence.mean**2 * precisions
            posterior = shares * np.sqrt(precisions) * np.exp((squares.min(axis=0) - squares) / 2)
            return posterior / posterior.sum(axis=0), variances * precisions, squares

        for _ in range(2):
            self._learn(features, fair, *(part[_SMOOTH] for part in weigh()))
        posterior, factors, _ = weigh()
        # Together, the sets left out cannot hold more than the variance that is left: one unit for each row.
        left_out = (_NODE_SHARES @ (factors / (1 - factors).clip(1e-12))[_SMOOTH, len(energies) :]).sum()
        if (excess := left_out / (_LEFT_OUT * self.n_rows)) > 1:
            self.weights[1:3] -= np.log(excess)
            posterior, factors, _ = weigh()
        # Only active sets count: a newcomer may be one of many that echo the same signal.
        old = slice(len(energies))
        self.outliers_by_degree = np.bincount(degrees[old], posterior[_SMOOTH.stop :, old].sum(axis=0), self.n + 1)
        self.pace = max(0.85 * self.pace, _SLOWEST_PACE)
        kept = (posterior * factors).sum(axis=0)
        doubt = (posterior * (factors - kept) ** 2).sum(axis=0) * evidence.mean**2 / evidence.variance
        return Shrinkage(kept.clip(1e-9, 1 - 1e-15), kept + doubt)

    def _features(self, candidates: Candidates, degrees: np.ndarray, energies: np.ndarray, faint: float) -> np.ndarray:
        sets, active = candidates.sets, candidates.sets[: len(energies)]

        def importance(counted: np.ndarray) -> np.ndarray:
            """Σ over a set's inputs of the log of their relative influence, without the set's own part."""
            influences = setlist.sum_by_input(active, counted, self.n)
            # Idle inputs, however many, leave this measure of a usual influence unchanged.
            usual = _USUAL * (influences @ influences) / (influences.sum() + faint)
            floor = faint + 0.02 * usual
            sums = setlist.look_up(np.log(influences + floor), sets).sum(axis=1)
            others = np.maximum(setlist.look_up(influences, active) - counted[:, None], 0)
            sums[: len(active)] = (np.log(others + floor) * (active != setlist.PAD)).sum(axis=1)
            return sums - degrees * np.log(usual + floor)

        heredity = np.bincount(candidates.children, np.log1p(energies / faint)[candidates.parents], len(sets))
        return np.array(
            [
                degrees == 1,
                degrees == 2,
                degrees > 2,
                np.maximum(degrees - 3, 0),
                importance(energies),
                importance(energies * (degrees[: len(active)] > 1)),
                heredity / np.maximum(degrees, 1),
            ]
        )

    def _component_shares(self) -> np.ndarray:
        """The prior share of each component, by degree. A degree's outliers are spread over all its sets."""
        expected = self.outliers_by_degree + 0.3 / np.maximum(np.arange(self.n + 1), 1) ** 2
        outlier = (expected * np.exp(-self.log_sets)).clip(max=0.3)
        return np.vstack([_NODE_SHARES[:, None] * (1 - outlier), np.tile(outlier / 3, (3, 1))])

    def _learn(
        self, features: np.ndarray, fair: np.ndarray, posterior: np.ndarray, factors: np.ndarray, squares: np.ndarray
    ) -> None:
        """One damped scoring step on the marginal likelihood of the fair candidates."""
        by_node = posterior * factors * (squares - 1) * (fair / 2)
        slopes = by_node.sum(axis=0)
        curvatures = (posterior * factors).sum(axis=0) ** 2 * (fair / 4) + slopes**2 / 2
        stiffness = 1 / _WEIGHT_SPREADS**2
        hessian = (features * curvatures) @ features.T
        step = np.linalg.solve(hessian + np.diag(stiffness), features @ slopes - stiffness * (self.weights - _WEIGHTS))
        change = np.sqrt(abs(step @ hessian @ step) / max(curvatures.sum(), 1e-12))
        self.weights += self.pace * step / max(1, change, np.abs(step).max())
        widening = _NODES @ by_node
        step = (widening.sum() - 4 * (self.scatter - _SCATTER)) / (widening @ widening + 4)
        self.scatter = float(np.clip(self.scatter + self.pace * np.clip(step, -0.4, 0.4), 0.1, 1.8))


def log_set_counts(n: int, degrees: np.ndarray) -> np.ndarray:
    """The log of how many sets of n inputs have each degree."""
    return gammaln(n + 1) - gammaln(degrees + 1) - gammaln(n + 1 - degrees)


def matching_priors(evidence: Gaussians, shrinkage: Shrinkage, previous: Gaussians) -> Gaussians:
    """Gaussian priors that shrink as the learned one does.

    The first ones, which have `previous` priors, also match its uncertainty and move only half way. The
    evidence for the rest is approximate, so they start centred on zero, where they cannot pull each other off.
    """
    old, kept = slice(len(previous.mean)), shrinkage.kept
    mean, variance = np.zeros(len(kept)), evidence.variance * kept / (1 - kept)
    uncertain = np.minimum(shrinkage.uncertain[old], 0.8).clip(kept[old])
    fresh = Gaussians(
        evidence.mean[old] * (kept[old] - uncertain) / (1 - uncertain),
        evidence.variance[old] * uncertain / (1 - uncertain),
    )
    mean[old] = (fresh.mean * previous.variance + previous.mean * fresh.variance) / (fresh.variance + previous.variance)
    variance[old] = np.sqrt(fresh.variance * previous.variance)
    return Gaussians(mean, variance)
