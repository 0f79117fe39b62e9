"""The structural lemmas as things to measure, on any function of this package or any `Oracle`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from walshlearn.errors import InputError, TooLargeError, require_between, require_count
from walshlearn.functions.bits import Bits
from walshlearn.functions.junta import without_idle_inputs
from walshlearn.functions.rule import MOST_TABLE_INPUTS
from walshlearn.functions.spectrum import Spectrum
from walshlearn.runtime.randomness import RandomState, generator

MOST_DEPTH_INPUTS = 14
Function = Any  # Anything with `n` that can be called on packed points.


def random_restriction(n: int, rho: float, random_state: RandomState = None) -> dict[int, int]:
    """Each input stays free with probability `rho`. The result gives the others random bits."""
    require_between("rho", rho, 0, 1, "[]")
    rng = generator(random_state)
    fixed = np.flatnonzero(rng.random(n) >= rho)
    return dict(zip(fixed.tolist(), rng.integers(0, 2, len(fixed)).tolist()))


def truth_table(function: Function, restriction: Mapping[int, int] | None = None) -> np.ndarray:
    """The values over the free inputs that the function reads. Bit k of the index is the k-th of them."""
    restriction, n = restriction or {}, function.n
    if not all(0 <= i < n and bit in (0, 1) for i, bit in restriction.items()):
        raise InputError(f"a restriction maps inputs from 0 to {n - 1} to the bits 0 and 1")
    free = np.array([i for i in getattr(function, "variables", range(n)) if i not in restriction], np.intp)
    if len(free) > MOST_TABLE_INPUTS:
        raise TooLargeError(f"{len(free)} inputs are free, and a table may have {MOST_TABLE_INPUTS}; fix more of them")
    base = Bits.pack(np.array([[restriction.get(i, 0) for i in range(n)]], np.uint8))
    return function(Bits.cube(len(free)).spread_to(free, n) ^ base)


def tree_depth(function: Function, restriction: Mapping[int, int] | None = None) -> int:
    """The least depth of a decision tree for the restricted function, which may depend on up to 14 inputs."""
    labels = np.unique(truth_table(function, restriction), return_inverse=True)[1].astype(np.int32)
    labels, inputs = without_idle_inputs(labels, np.arange(len(labels).bit_length() - 1))
    start = labels.reshape((2,) * len(inputs))
    if start.ndim > MOST_DEPTH_INPUTS:
        raise TooLargeError(f"the function depends on {start.ndim} inputs, and the limit is {MOST_DEPTH_INPUTS}")
    # Every subcube at once: along each axis, 0 and 1 fix the input and 2 leaves it free.
    low = high = start
    for axis in range(start.ndim):
        low = np.concatenate([low, low.min(axis, keepdims=True)], axis)
        high = np.concatenate([high, high.max(axis, keepdims=True)], axis)
    solved, depth = np.asarray(low == high), 0
    while not solved[(2,) * start.ndim]:
        before, solved, depth = solved, solved.copy(), depth + 1
        for axis in range(start.ndim):
            np.moveaxis(solved, axis, 0)[2:] |= before.take(0, axis) & before.take(1, axis)
    return depth


def restricted_depths(
    function: Function, rho: float, trials: int = 1000, random_state: RandomState = None
) -> np.ndarray:
    """`tree_depth` under each of `trials` random restrictions: what the switching lemma bounds."""
    require_count("trials", trials, 1)
    rng = generator(random_state)
    return np.array([tree_depth(function, random_restriction(function.n, rho, rng)) for _ in range(trials)])


def signed_spectrum(function: Function) -> Spectrum:
    """The exact spectrum, with the values of a two-valued function taken as ±1, as the theorems do."""
    if isinstance(function, Spectrum):
        return function
    spectrum = (
        function.spectrum() if hasattr(function, "spectrum") else Spectrum.from_truth_table(truth_table(function))
    )
    if spectrum is None:
        raise TooLargeError("this function's spectrum is too large to list; restrict or truncate it first")
    levels = getattr(function, "levels", None)
    if levels is None:
        levels = np.unique(
            [value for _, value in function.leaves()] if hasattr(function, "leaves") else spectrum.to_truth_table()
        )
    low, high = (min(levels), max(levels)) if len(levels) == 2 else (-1.0, 1.0)
    return (spectrum - (low + high) / 2) * (2 / (high - low)) if high > low else spectrum


def tail_weight(function: Function, degree: int) -> float:
    """Σ f̂(S)² over the sets of more than `degree` inputs."""
    require_count("degree", degree)
    return float(signed_spectrum(function).weight_by_degree()[degree + 1 :].sum())


def total_influence(function: Function) -> float:
    """Σ |S|·f̂(S)²."""
    return float(signed_spectrum(function).influences().sum())


def weighted_l1_norm(function: Function, rho: float = 1.0) -> float:
    """Σ rho^|S|·|f̂(S)|."""
    require_between("rho", rho, 0, 1, "[]")
    spectrum = signed_spectrum(function)
    return float(np.abs(spectrum.coefficients) @ rho**spectrum.degrees)
