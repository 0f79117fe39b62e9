"""Every answer that a learner has paid for."""

from dataclasses import replace

import numpy as np

from walshlearn.functions.bits import Bits
from walshlearn.sources.examples import Examples
from walshlearn.sources.queries import Queries


class Pool:
    def __init__(self, queries: Queries) -> None:
        self.queries, self.n = queries, queries.n
        self._parts: list[tuple[Bits, np.ndarray]] = []

    def ask(self, points: Bits) -> np.ndarray:
        values = self.queries.ask(points)
        self._parts.append((points, values))
        return values

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Bits, np.ndarray]:
        """Uniform random points and their values."""
        points = Bits.random(count, self.n, rng)
        return points, self.ask(points)

    def __len__(self) -> int:
        return sum(len(values) for _, values in self._parts)

    def examples(self) -> Examples:
        points, values = zip(*self._parts)
        self._parts = [(Bits.stack(list(points)), np.concatenate(values))]
        examples = Examples(*self._parts[0], names=self.queries.oracle.names)
        examples.target = replace(self.queries.target, name="the box")
        return examples
