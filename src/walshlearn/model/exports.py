"""A model in other programs' formats."""

from pathlib import Path

import numpy as np

from walshlearn.errors import InputError
from walshlearn.formats.dot import as_dot
from walshlearn.formats.sheets import as_csv
from walshlearn.functions.circuit import Circuit
from walshlearn.functions.dnf import DNF
from walshlearn.functions.tree import DecisionTree
from walshlearn.model.parts import Parts
from walshlearn.runtime.files import write_atomically


def write(model: Parts, path: str | Path) -> None:
    writers = {".csv": _terms, ".dot": _diagram}
    if (writer := writers.get(Path(path).suffix.lower())) is None:
        raise InputError(f"cannot tell the format of {path}; its name must end in {' or '.join(writers)}")
    write_atomically(path, writer(model))


def _terms(model: Parts) -> str:
    spectrum, names, errors = model.spectrum, model.names, model.standard_errors or {}
    if spectrum.weight_left_out:
        raise InputError(f"the spectrum of {model.hypothesis.description} is too large to list; export it as .dot")
    scale = model.link.scale if model.link else "y"
    terms = list(zip(spectrum, spectrum.coefficients.tolist(), spectrum.variance_shares().tolist()))
    rows = (
        [" * ".join(names[i] for i in inputs) or "(constant)", len(inputs), value, errors.get(inputs, ""), share, scale]
        for inputs, value, share in map(terms.__getitem__, np.argsort(-np.abs(spectrum.coefficients), kind="stable"))
    )
    return as_csv([["term", "degree", "coefficient", "standard_error", "variance_share", "scale"], *rows])


def _diagram(model: Parts) -> str:
    hypothesis = model.hypothesis
    return as_dot(hypothesis if isinstance(hypothesis, DecisionTree | DNF | Circuit) else model.spectrum)
