"""What a learner returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from walshlearn.functions.bits import Bits
from walshlearn.functions.links import Link
from walshlearn.functions.spectrum import Spectrum
from walshlearn.sources.examples import Examples

Hypothesis = Spectrum


@dataclass(frozen=True)
class Fit:
    """A hypothesis that has not been checked yet. It is `exact` if it was built from the whole cube."""

    hypothesis: Hypothesis
    method: str
    link: Link | None = None
    standard_errors: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    exact: bool = False

    @property
    def spectrum(self) -> Spectrum:
        return self.hypothesis

    def __call__(self, points: Bits) -> np.ndarray:
        """The expected value of the target."""
        values = self.hypothesis(points)
        return values if self.link is None else self.link(values)


@dataclass(frozen=True)
class Proposal:
    """A fit to a black box, with a hopeful estimate of its error that says whether a check is worth its queries.

    It is `settled` if more queries would find nothing new.
    """

    fit: Fit
    error: float = 0.0
    settled: bool = False


Learner = Callable[[Examples, np.random.Generator], Fit]


def constant_fit(values: np.ndarray, n: int, method: str, weights: np.ndarray | None = None) -> Fit:
    mean = values[0] + np.average(values - values[0], weights=weights)
    return Fit(Spectrum({(): mean}, n), method)
