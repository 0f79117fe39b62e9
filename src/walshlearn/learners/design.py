"""The design of a table: its repeated rows, and the inputs that it cannot tell apart."""

from dataclasses import dataclass

import numpy as np

from walshlearn.fourier.gram import gram
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits, distinct_rows
from walshlearn.functions.text import counted, input_name, listing
from walshlearn.sources.examples import Examples

_MOST_INPUTS_SOLVED = 600
_MOST_NOTES = 5


@dataclass(frozen=True)
class Merged:
    """Distinct points in a fixed order, each with its replicates' mean value and total weight.

    The weights have mean 1. `scatter` is the standard deviation between replicates, at that weight.
    """

    points: Bits
    values: np.ndarray
    weights: np.ndarray
    scatter: float


def merge_replicates(examples: Examples) -> Merged:
    first, group = examples.groups
    weights = np.ones(len(examples)) if examples.weights is None else examples.weights
    totals = np.bincount(group, weights)
    deviations = examples.values - examples.values[first][group]
    shifts, scatter = np.bincount(group, weights * deviations) / totals, 0.0
    if reach := np.abs(deviations).max():
        squares = weights @ ((deviations - shifts[group]) / reach) ** 2
        scatter = reach * np.sqrt(squares / (len(examples) - len(first)) / totals.mean())
    return Merged(examples.points[first], examples.values[first] + shifts, totals / totals.mean(), scatter)


def representatives(points: Bits) -> np.ndarray:
    """For each input, the first one that is equal or opposite to it in every row, or -1 if it never changes."""
    changes = (points ^ points[:1]).columns
    first, group = distinct_rows(changes)
    return np.where(changes.any(axis=1), first[group], -1)


def distinct_inputs(points: Bits) -> np.ndarray:
    """The inputs that vary, without their copies and opposites."""
    return np.flatnonzero(representatives(points) == np.arange(points.n))


def design_notes(examples: Examples) -> list[str]:
    """What a reader must know before reading meaning into single terms."""

    def names(inputs: np.ndarray) -> str:
        return listing([input_name(i, examples.names) for i in inputs])

    originals, notes = representatives(examples.points), []
    for original in np.flatnonzero(np.bincount(originals + 1)[1:] > 1):
        notes.append(
            f"{names(np.flatnonzero(originals == original))} cannot be told apart: they are equal or opposite in "
            f"every row, so {names(np.array([original]))} stands for all of them."
        )
    inputs = np.flatnonzero(originals == np.arange(examples.n))
    if len(inputs) <= min(_MOST_INPUTS_SOLVED, len(examples.groups[0]) / 2):
        notes += [
            f"The effects of {names(group)} cannot be told apart: each follows from the others, as in a one-hot "
            "group, so only their differences have meaning."
            for group in _linear_dependencies(examples.points, inputs)
        ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [
            f"{counted(len(notes) - _MOST_NOTES + 1, 'more group')} of inputs cannot be told apart."
        ]
    if len(fixed := np.flatnonzero(originals < 0)):
        notes.append(f"Nothing can be learned about inputs that never change: {names(fixed)}.")
    return notes


def _linear_dependencies(points: Bits, inputs: np.ndarray) -> list[np.ndarray]:
    """For each input that is an affine function of earlier ones, those inputs and itself."""
    moments = gram(points, setlist.stack([setlist.constant(), setlist.singles(inputs)]))
    recipes, norms = np.eye(len(moments)), np.full(len(moments), np.inf)
    groups = []
    for k in range(len(moments)):
        # Row k of `recipes` combines the inputs into the part of input k that the earlier ones leave.
        recipes[k] -= (recipes[:k] @ moments[k] / norms[:k]) @ recipes[:k]
        if (norm := recipes[k] @ moments[k]) > 1e-9 * len(points):
            norms[k] = norm
        else:
            groups.append(inputs[np.abs(recipes[k, 1:]) > 1e-6])
    return groups
