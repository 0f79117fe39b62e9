"""The inputs at which a spectrum is largest."""

from typing import NamedTuple

import numpy as np

from walshlearn.functions import parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.transform import wht
from walshlearn.kernels.annealing import anneal
from walshlearn.runtime.spread import blocks

_MOST_INPUTS_TABULATED = 24
_STEPS = 3e8  # Terms visited by all the annealing of one group.


class Optimum(NamedTuple):
    """`x` has a bit for each input, and 0 for those that do not matter. It is `exact` if no point is better."""

    x: np.ndarray
    value: float
    exact: bool


def maximise(sets: np.ndarray, coefficients: np.ndarray, n: int, rng: np.random.Generator) -> Optimum:
    """Groups of inputs that share no term are searched apart: exactly if small, and otherwise by annealing."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    terms, places = np.nonzero(sets != setlist.PAD)
    links = coo_array((np.ones(len(terms), bool), (sets[terms, 0], sets[terms, places])), shape=(n, n))
    group_of_term = setlist.look_up(connected_components(links, directed=False)[1], sets[:, 0], -1)
    order = np.argsort(group_of_term, kind="stable")[np.count_nonzero(group_of_term < 0) :]
    x, exact = np.zeros(n, np.uint8), True
    for members in np.split(order, np.flatnonzero(np.diff(group_of_term[order])) + 1) if len(order) else ():
        own = sets[members]
        inputs = np.unique(own[own != setlist.PAD])
        own = np.where(own == setlist.PAD, setlist.PAD, inputs.searchsorted(own)).astype(np.int32)
        if len(members) == 1:
            x[inputs[0]] = coefficients[members[0]] < 0
        elif len(inputs) <= _MOST_INPUTS_TABULATED:
            table = np.zeros(1 << len(inputs))
            table[setlist.to_masks(own, len(inputs)).words[:, 0]] = coefficients[members]
            x[inputs] = wht(table, inplace=True).argmax() >> np.arange(len(inputs)) & 1
        else:
            x[inputs], exact = _annealed(own, coefficients[members], len(inputs), rng), False
    return Optimum(x, float(parities.evaluate(Bits.pack(x[None]), sets, coefficients)[0]), exact)


def _annealed(sets: np.ndarray, coefficients: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    terms, places = np.nonzero(sets != setlist.PAD)
    members, coefficients = sets[terms, places], coefficients / np.abs(coefficients).max()
    starts, terms_of = np.append(0, np.bincount(members, minlength=n).cumsum()), terms[members.argsort()]
    sweeps = int(np.clip(_STEPS / 8 / len(terms), 30, 1000))
    fields = np.sqrt(setlist.sum_by_input(sets, coefficients**2, n))
    temperatures = np.append(
        np.geomspace(2 * np.quantile(fields, 0.9), np.quantile(fields, 0.1) / 20, sweeps), np.zeros(10)
    )
    results = []
    for _ in range(int(np.clip(_STEPS / sweeps / len(terms), 2, 40))):
        x = rng.integers(0, 2, n, np.uint8)
        values = coefficients * parities.matrix(Bits.pack(x[None]), sets)[:, 0]
        for part in blocks(len(temperatures), (1 << 22) // len(terms)):
            luck = rng.standard_exponential((part.stop - part.start, n))
            anneal(starts, terms_of, values, x, temperatures[part], luck)
        results.append((values.sum(), x))
    return max(results, key=lambda result: result[0])[1]
