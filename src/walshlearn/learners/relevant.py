"""The few inputs that a deterministic box depends on, and its truth table on them."""

import numpy as np

from walshlearn.fourier.relevance import bisect, find_relevant
from walshlearn.functions.bits import Bits
from walshlearn.learners.cube import fit_table
from walshlearn.learners.fit import Proposal
from walshlearn.learners.pool import Pool

MOST_CUBE_INPUTS = 20


class RelevantInputs:
    """`inputs` are known to matter. They are `complete` while no answer has shown that another one does."""

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self.pool, self.rng = pool, rng
        self.inputs, self.complete = np.empty(0, np.intp), False
        self._proposed = -1  # The number of inputs of the last table that was proposed.

    def search(self, points: Bits, values: np.ndarray, most: int, allowance: int) -> None:
        """Find the inputs that these points show to matter."""
        self.inputs, self.complete = find_relevant(
            self.pool.ask, points, values, self.inputs, most, allowance, 2 * self.pool.rounding, self.rng
        )

    def fill_table(self, allowance: int, as_junta: bool) -> Proposal | None:
        """The truth table on the relevant inputs, or on all, if the pool lacks at most `allowance` of its cells."""
        pool = self.pool
        while not pool.noise and len(inputs := self.inputs if self.complete else np.arange(pool.n)) <= MOST_CUBE_INPUTS:
            seen, table = pool.examples(), np.full(1 << len(inputs), np.nan)
            cells = seen.points.indices(inputs)
            table[cells] = seen.values
            if len(clashes := np.flatnonzero(np.abs(table[cells] - seen.values) > 4 * pool.rounding)):
                rows = np.flatnonzero(cells == cells[clashes[0]])
                rows = rows[[seen.values[rows].argmin(), seen.values[rows].argmax()]]
                if not self._explain(seen.points[rows], seen.values[rows]):
                    break
                continue
            missing = np.flatnonzero(np.isnan(table))
            if len(missing) > min(allowance, pool.room) or self._proposed == len(inputs):
                break
            if len(missing):
                table[missing] = pool.ask(Bits.cube(len(inputs))[missing].spread_to(inputs, pool.n))
            self._proposed = len(inputs)
            return Proposal(fit_table(inputs, table, pool.n, as_junta))
        return None

    def _explain(self, pair: Bits, values: np.ndarray) -> bool:
        """Two points agree on the known inputs but differ in value: the box is noisy, or another input matters."""
        self.complete = False
        if self.pool.room > 2 + self.pool.n.bit_length():
            self.pool.ask_again(pair, values)
            found: np.ndarray | list = (
                []
                if self.pool.noise
                else bisect(self.pool.ask, pair[:1], values, pair[1:], 2 * self.pool.rounding, self.rng)
            )
            self.inputs, self.complete = np.union1d(self.inputs, found).astype(np.intp), len(found) > 0
        return self.complete
