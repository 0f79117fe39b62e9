"""Explanations of a whole model: through its link, and within what its columns allow."""

import re
from itertools import combinations, pairwise

import numpy as np

from walshlearn.errors import TooLargeError
from walshlearn.functions.bits import Bits
from walshlearn.functions.interactions import Interactions
from walshlearn.functions.optimum import Optimum
from walshlearn.functions.spectrum import Spectrum
from walshlearn.learners.fit import Fit
from walshlearn.model.parts import Parts
from walshlearn.runtime.randomness import RandomState
from walshlearn.sources.codes import Mutations, OneHot, Thresholds
from walshlearn.sources.encoding import Encoding

_MOST_INPUTS_THROUGH_LINK = 16


def interactions(model: Parts, index: str, order: int) -> Interactions:
    spectrum, scale = _whole_spectrum(model), "y"
    if model.link is not None and len(inputs := np.array(spectrum.variables, np.intp)) <= _MOST_INPUTS_THROUGH_LINK:
        table = tabulate(model.fit, inputs)
        spectrum = Spectrum.from_truth_table(table).embed(inputs, spectrum.n).named(spectrum.names)
    elif model.link is not None:
        scale = model.link.scale
    result = spectrum.interactions(index, order)
    result.scale = scale
    return result


def tabulate(fit: Fit, inputs: np.ndarray) -> np.ndarray:
    """The prediction for every setting of these inputs, with the others 0."""
    return fit(Bits.cube(len(inputs)).spread_to(inputs, fit.hypothesis.n))


def optimum(model: Parts, sign: int, random_state: RandomState) -> Optimum:
    """Links rise, so the spectrum has the same optimum. Invalid settings cost more than any valid one can gain."""
    spectrum = _whole_spectrum(model)
    penalty = _violations(model.encoding) * (4 * (spectrum - spectrum[()]).l1_norm() or 1.0)
    best = (spectrum * sign - penalty).maximise(random_state)
    return best._replace(value=float(model.fit(Bits.pack(best.x[None]))[0]))


def _whole_spectrum(model: Parts) -> Spectrum:
    if model.spectrum.weight_left_out:
        raise TooLargeError(
            f"this needs the whole spectrum, and that of {model.hypothesis.description} on "
            f'{len(model.hypothesis.variables)} inputs is too large; learn with model_class="polynomial" instead'
        )
    return model.spectrum


def _violations(encoding: Encoding) -> Spectrum:
    """0 where every column's inputs have a setting that some cell could give, and at least 1 elsewhere."""
    terms: dict[tuple[int, ...], float] = {}

    def add(weight: float, *inputs: int) -> None:
        """`weight` times the AND of the inputs."""
        for size in range(len(inputs) + 1):
            for members in combinations(inputs, size):
                terms[members] = terms.get(members, 0.0) + weight * (-1) ** size / 2 ** len(inputs)

    start = 0
    for code in encoding.codes:
        inputs, start = range(start, start + len(code.names)), start + len(code.names)
        if isinstance(code, OneHot):  # (Σ x − 1)²
            add(1)
            for i in inputs:
                add(-1, i)
            for pair in combinations(inputs, 2):
                add(2, *pair)
        elif isinstance(code, Thresholds):
            for lower, higher in pairwise(inputs):
                add(1, higher)
                add(-1, lower, higher)
        elif isinstance(code, Mutations):
            sites = {i: re.sub(r"\D", "", mutation) for i, mutation in zip(inputs, code.mutations)}
            for first, second in combinations(inputs, 2):
                if sites[first] == sites[second]:
                    add(1, first, second)
    return Spectrum(terms, encoding.n)
