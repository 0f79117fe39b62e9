"""The exact spectrum, where every point of the cube has been seen."""

import numpy as np

from walshlearn.functions.junta import Junta
from walshlearn.functions.spectrum import Spectrum
from walshlearn.learners.design import merge_replicates
from walshlearn.learners.fit import Fit
from walshlearn.sources.examples import Examples
from walshlearn.sources.precision import resolution


def covers_cube(examples: Examples) -> bool:
    return examples.n < 40 and len(examples) >= 1 << examples.n and len(examples.groups[0]) == 1 << examples.n


def transform_table(table: np.ndarray) -> Spectrum:
    """The spectrum of a truth table, without the terms that only its rounding put there."""
    spectrum, tolerance = Spectrum.from_truth_table(table), resolution(table)
    lean = spectrum.select(np.abs(spectrum.coefficients) > tolerance * min(0.5, 4 / np.sqrt(len(table))))
    rounding_only = 2 * len(lean) <= len(spectrum) and np.abs(lean.to_truth_table() - table).max() <= 2 * tolerance
    return lean if rounding_only else spectrum


def fit_table(inputs: np.ndarray, table: np.ndarray, n: int, as_junta: bool) -> Fit:
    """A full truth table on some inputs. It is exact if they are all the inputs."""
    hypothesis = Junta.from_table(inputs, table, n) if as_junta else transform_table(table).embed(inputs, n)
    method = "exact transform" if len(inputs) == n else "exact transform of the relevant inputs"
    return Fit(hypothesis, method.replace("transform", "table") if as_junta else method, exact=len(inputs) == n)


def fit_cube(examples: Examples, trusted: bool, as_junta: bool = False) -> Fit | None:
    """The exact transform of a complete table whose replicates agree.

    One measurement of each point is reproduced by the transform whatever its noise. So unless the values are
    `trusted`, they must show that they have none: by vanishing coefficients, by repeating, or by replicates.
    """
    if not covers_cube(examples) or (merged := merge_replicates(examples)).scatter:
        return None
    table = merged.values  # Merged points are sorted, which for a whole cube is truth-table order.
    fit = fit_table(np.arange(examples.n), table, examples.n, as_junta)
    clean = (
        examples.n <= 2
        or len(examples) >= 2 * len(table)
        or len(np.unique(table)) <= max(2, examples.n + 1)
        or 2 * len(fit.spectrum) <= len(table)
    )
    return fit if trusted or clean else None
