"""The Gaussian posterior of the coefficients of a given list of sets."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from walshlearn.fourier.gram import gram, weight_classes
from walshlearn.functions import parities
from walshlearn.functions.bits import Bits

# With more rows than this, popcounts beat a matrix product even when the rows are weighted.
_MANY_ROWS = 2500


@dataclass(frozen=True)
class Gaussians:
    """Independent normal beliefs, one for each term or row."""

    mean: np.ndarray
    variance: np.ndarray

    def __getitem__(self, index: np.ndarray | slice) -> "Gaussians":
        return Gaussians(self.mean[index], self.variance[index])


@dataclass(frozen=True)
class Posterior:
    """`determined` is the share of each coefficient's prior variance that the rows remove.

    `terms` is what the rows say of each coefficient without its own prior, and `rows` is what the other
    rows say of each row's value. `slopes` is the gradient of the log-likelihood in the fitted values, and
    `information` is the precision that the rows would give to an unrelated new term."""

    coefficients: np.ndarray
    determined: np.ndarray
    terms: Gaussians
    rows: Gaussians
    slopes: np.ndarray
    information: float


def solve(points: Bits, observed: Gaussians, sets: np.ndarray, prior: Gaussians) -> Posterior:
    """Works in the smaller of the two dimensions, terms or rows."""
    precisions, spreads = 1 / observed.variance, np.sqrt(prior.variance)
    surprise = observed.mean - parities.evaluate(points, sets, prior.mean)
    by_counts = len(points) > _MANY_ROWS or precisions.min() == precisions.max()
    if by_counts and len(sets) <= 0.9 * len(points):
        classes = weight_classes(precisions)
        precisions = classes[1][classes[0]]
        whiten = _whitener(gram(points, sets, classes) * spreads * spreads[:, None])
        shifts = whiten.T @ (whiten @ (spreads * parities.correlate(points, sets, precisions * surprise)))
        determined = 1 - np.einsum("ij,ij->j", whiten, whiten)
        leverages = np.minimum(
            precisions * (determined.sum() / precisions.sum()), max(0.9, determined.sum() / len(points))
        )
    else:
        design = parities.matrix(points, sets, np.sqrt(precisions)) * spreads[:, None]
        surprise = surprise * np.sqrt(precisions)
        if len(sets) <= len(points):
            whiten = _whitener(design @ design.T)
            whitened = blas.dtrmm(1.0, whiten, design.T, side=1, lower=1, trans_a=1, overwrite_b=1).T
            shifts = whiten.T @ (whitened @ surprise)
            determined, leverages = (
                1 - np.einsum("ij,ij->j", whiten, whiten),
                np.einsum("ij,ij->j", whitened, whitened),
            )
        else:
            whiten = _whitener(design.T @ design)
            whitened = blas.dtrmm(1.0, whiten, design.T, lower=1, overwrite_b=1)
            shifts = whitened.T @ (whiten @ surprise)
            determined, leverages = (
                np.einsum("ij,ij->j", whitened, whitened),
                1 - np.einsum("ij,ij->j", whiten, whiten),
            )
    determined, leverages = determined.clip(1e-9, 1 - 1e-15), leverages.clip(0, 1 - 1e-12)
    coefficients = prior.mean + spreads * shifts
    residuals = observed.mean - parities.evaluate(points, sets, coefficients)
    return Posterior(
        coefficients,
        determined,
        terms=Gaussians(prior.mean + spreads * shifts / determined, prior.variance * (1 - determined) / determined),
        rows=Gaussians(observed.mean - residuals / (1 - leverages), leverages / (1 - leverages) / precisions),
        slopes=precisions * residuals,
        information=precisions @ (1 - leverages),
    )


def precision_matrix(points: Bits, observed: Gaussians, sets: np.ndarray, prior: Gaussians) -> np.ndarray:
    return gram(points, sets, weight_classes(1 / observed.variance)) + np.diag(1 / prior.variance)


def inverse_factor(matrix: np.ndarray) -> np.ndarray:
    """The lower triangular W with WᵀW = matrix⁻¹, for a positive definite matrix, which is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]


def _whitener(matrix: np.ndarray) -> np.ndarray:
    # The relative part outweighs the rounding of a singular matrix with very large entries.
    matrix.flat[:: len(matrix) + 1] += 1 + 1e-13 * matrix.diagonal()
    return inverse_factor(matrix)
