"""A learned function together with its encoding and its report."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from walshlearn.functions.bits import Bits
from walshlearn.functions.links import Link
from walshlearn.functions.spectrum import Spectrum
from walshlearn.learners.fit import Fit, Hypothesis
from walshlearn.model.report import Report
from walshlearn.model.summary import as_record, summarise
from walshlearn.sources.encoding import Encoding
from walshlearn.sources.target import Target


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """What every learner returns. Predictions come from `hypothesis` and `link` alone; print it to read them."""

    fit: Fit
    encoding: Encoding
    target: Target
    report: Report

    @property
    def hypothesis(self) -> Hypothesis:
        return self.fit.hypothesis

    @property
    def link(self) -> Link | None:
        """The monotone function that turns the hypothesis's value into a prediction, if there is one."""
        return self.fit.link

    @property
    def spectrum(self) -> Spectrum:
        """The Fourier expansion of the hypothesis, so on the inner scale of the link if there is one.

        If it is too large to list, this holds estimates of its top terms, and `weight_left_out` is not 0.
        """
        return self.fit.spectrum

    @property
    def standard_errors(self) -> dict[tuple[int, ...], float] | None:
        """For a regression, the standard error of each coefficient, given which terms were chosen."""
        errors = self.fit.standard_errors
        return None if errors is None else dict(zip(self.spectrum, errors.tolist()))

    def predict(self, X: Any) -> np.ndarray:
        """Real values, or the labels as they were given. Frames are matched by column name."""
        return self.target.decode(self.fit(self.encoding.apply(X)))

    def chance_of_high(self, points: Bits) -> np.ndarray:
        """For a two-valued target, the probability of the second label. It is never quite 0 or 1."""
        low, high = self.target.levels if self.target.labels is not None else (-1.0, 1.0)
        # A rule states no doubt, so it is given that of its measured error rate.
        doubt = (
            1e-4 if isinstance(self.hypothesis, Spectrum) else float(np.clip(self.report.error, 1e-4, 0.49))
        )
        return ((self.fit(points) - low) / (high - low)).clip(doubt, 1 - doubt)

    def to_dict(self) -> dict[str, Any]:
        """The report and every term, by name, as plain data."""
        return as_record(self.fit, self.spectrum, self.encoding, self.target, self.report)

    def __repr__(self) -> str:
        return summarise(self.fit, self.spectrum, self.encoding, self.target, self.report)
