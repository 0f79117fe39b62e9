"""Shallow circuits from examples: an AND of DNFs, or its negation, built one DNF at a time."""

import numpy as np

from walshlearn.functions.circuit import Circuit
from walshlearn.functions.dnf import Term, disjunction
from walshlearn.functions.rule import unpack
from walshlearn.learners.dnfs import CoverSearch
from walshlearn.learners.fit import Fit
from walshlearn.learners.labelled import Labelled
from walshlearn.sources.examples import Examples

METHOD = "layers of DNFs"
_MOST_LAYERS = 8
_SWEEPS = 3


def fit_layers(examples: Examples, rng: np.random.Generator, width: int | None = None, seconds: float = 0.05) -> Fit:
    """Each DNF has to cover the positive rows, and only needs to reject negative ones that the others pass."""
    data = Labelled.of(examples, rng)
    results = [(*_Layers(side, width, seconds).build(), side) for side in (data, data.negated())]
    _, layers, side = min(results, key=lambda result: result[0])
    return Fit(Circuit.all_of(layers, examples.n, side.levels), METHOD)


class _Layers:
    def __init__(self, data: Labelled, width: int | None, seconds: float) -> None:
        self.data, self.width, self.seconds = data, width, seconds
        self._pricing = CoverSearch(data, seconds, None, width)

    def build(self) -> tuple[float, list[list[Term]]]:
        layers: list[list[Term]] = []
        cost = self._cost(layers)
        while len(layers) < _MOST_LAYERS:
            trial = [*layers, self._fit(layers, None)]
            for _ in range(_SWEEPS if len(trial) > 1 else 0):
                before = self._cost(trial)
                for k, terms in enumerate(trial):
                    trial[k] = self._fit(trial[:k] + trial[k + 1 :], terms)
                if self._cost(trial) > 0.99 * before:
                    break
            if self._cost(trial) > 0.99 * cost:
                break
            layers, cost = trial, self._cost(trial)
        # A circuit must predict, so one that passes mostly negative rows is no better than a constant.
        return (
            (cost, layers)
            if 2 * self.data.labels[self._passed(layers)].sum() > self._passed(layers).sum()
            else (np.inf, [[]])
        )

    def _passed(self, layers: list[list[Term]]) -> np.ndarray:
        passed = np.ones(len(self.data), bool)
        for terms in layers:
            passed &= unpack(disjunction(self.data.points.columns, terms), len(self.data))
        return passed

    def _cost(self, layers: list[list[Term]]) -> float:
        passed, labels = self._passed(layers), self.data.labels
        statement = sum(self._pricing.statement_cost(terms) for terms in layers)
        return statement + self.data.cost_of(labels[passed]) + self.data.cost_of(labels[~passed])

    def _fit(self, others: list[list[Term]], start: list[Term] | None) -> list[Term]:
        part = self.data[self._passed(others)]
        if part.labels.all() or not part.labels.any():
            return [()]
        search, rate = CoverSearch(part, self.seconds, 60, self.width), part.labels.mean()
        if start:
            inside = part.labels[search.price(start).covered]
            return search.grow((inside.sum() + 0.5) / (len(inside) + 1), terms=start).terms or [()]
        # While other layers are missing, even a right term covers many negative rows.
        covers = [search.grow(rate + (1 - rate) * share, rounds=8) for share in (0.15, 0.3, 0.6, 0.97)]
        return min(covers, key=lambda cover: cover.cost).terms or [()]
