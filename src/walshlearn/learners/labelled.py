"""Two-valued examples as the learners of rules see them. Costs are description lengths, in nats."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import xlogy

from walshlearn.functions.bits import Bits
from walshlearn.learners.design import merge_replicates
from walshlearn.sources.examples import Examples

_MOST_ROWS, _MOST_CELLS = 100_000, 200_000_000


@dataclass(frozen=True)
class Labelled:
    """Distinct points, each with whether most of its replicates have the value `levels[1]`."""

    points: Bits
    labels: np.ndarray
    levels: tuple[float, float]

    @classmethod
    def of(cls, examples: Examples, rng: np.random.Generator) -> Self:
        """A very large table is sampled."""
        merged = merge_replicates(examples)
        levels = examples.target.levels if examples.target.labels is not None else (examples.values[0],) * 2
        rows = rng.permutation(len(merged.values))[: min(_MOST_ROWS, _MOST_CELLS // examples.n)]
        return cls(merged.points[rows], merged.values[rows] > levels[0] / 2 + levels[1] / 2, levels)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.points[rows], self.labels[rows], self.levels)

    def negated(self) -> "Labelled":
        return Labelled(self.points, ~self.labels, self.levels[::-1])

    @cached_property
    def x_log_x(self) -> np.ndarray:
        counts = np.arange(len(self) + 1.0)
        return xlogy(counts, counts)

    def cost_of(self, labels: np.ndarray) -> float:
        """What it takes to state these labels, given only that they share a rate."""
        count, ones = len(labels), np.count_nonzero(labels)
        return float(self.x_log_x[count] - self.x_log_x[ones] - self.x_log_x[count - ones] + np.log1p(count) / 2)
