"""A function of a few of its inputs."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from walshlearn.errors import InputError
from walshlearn.functions import gf2
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.rule import MOST_TABLE_INPUTS, Rule
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.text import counted, input_name, listing

_MOST_LINES = 16


class Junta(Rule):
    """Either a `table` over `variables`, where bit k of the index is the k-th of them, or a polynomial over GF(2).

    The polynomial is the XOR of `monomials`, each the AND of a row of inputs padded with -1. Its value is
    `levels[1]` where that is true, and `levels[0]` where it is false.
    """

    def __init__(
        self,
        n: int,
        inputs: tuple[int, ...],
        levels: tuple[float, float],
        table: np.ndarray | None = None,
        monomials: np.ndarray | None = None,
    ) -> None:
        self.n, self._inputs, self.levels, self.table, self.monomials = n, inputs, levels, table, monomials

    @property
    def variables(self) -> tuple[int, ...]:
        return self._inputs

    @property
    def size(self) -> int:
        if self.monomials is None:
            return len(self.variables) + (1 << len(self.variables))
        return int(np.count_nonzero(self.monomials != setlist.PAD))

    @classmethod
    def from_table(cls, inputs: Sequence[int] | np.ndarray, table: ArrayLike, n: int) -> Self:
        """Inputs that the table ignores are dropped. A table of two values becomes a polynomial if that is smaller."""
        inputs, values = np.asarray(inputs, np.intp), np.asarray(table, float)
        setlist.from_tuples([inputs], n)
        if values.shape != (1 << len(inputs),) or not np.isfinite(values).all():
            raise InputError(f"a table on {counted(len(inputs), 'input')} takes {1 << len(inputs):,} finite numbers")
        values, inputs = without_idle_inputs(values, inputs)
        low, high = float(values.min()), float(values.max())
        if low < high and ((values == low) | (values == high)).all():
            monomials = gf2.monomials_of(values == high)
            if np.count_nonzero(monomials != setlist.PAD) <= len(values):
                return cls.from_monomials(setlist.rename(monomials, inputs), n, (low, high))
        return cls(n, tuple(inputs.tolist()), table=values, levels=(low, high))

    @classmethod
    def from_monomials(cls, monomials: np.ndarray, n: int, levels: tuple[float, float]) -> Self:
        variables = np.unique(monomials[monomials != setlist.PAD])
        return cls(n, tuple(variables.tolist()), monomials=monomials, levels=levels)

    def _evaluate(self, points: Bits) -> np.ndarray:
        if self.monomials is not None:
            return np.where(gf2.evaluate(points, self.monomials), self.levels[1], self.levels[0])
        assert self.table is not None
        return self.table[points.indices(list(self.variables))]

    def spectrum(self) -> Spectrum | None:
        inputs = np.array(self.variables, np.intp)
        if self.monomials is None:
            assert self.table is not None
            return Spectrum.from_truth_table(self.table).embed(inputs, self.n).named(self.names)
        # An input that is only ever added, never multiplied, joins every set of the rest.
        core = np.intersect1d(inputs, self.monomials[setlist.degrees(self.monomials) > 1])
        if len(core) > MOST_TABLE_INPUTS:
            return None
        places = np.full(self.n, setlist.PAD)
        places[core] = np.arange(len(core))
        inner = self.monomials[~np.isin(self.monomials[:, 0], added := np.setdiff1d(inputs, core))]
        table = (
            gf2.evaluate(Bits.cube(len(core)), setlist.rename(inner, places))
            if len(core)
            else np.array([len(inner) % 2])
        )
        signs = Spectrum.from_truth_table(1.0 - 2 * table).embed(core, self.n)
        sets = setlist.tidy(np.hstack([signs.sets, np.tile(added, (len(signs), 1))]))
        low, high = self.levels
        return Spectrum.from_arrays(sets, signs.coefficients * (low / 2 - high / 2), self.n, self.names) + (
            low / 2 + high / 2
        )

    @property
    def description(self) -> str:
        if self.monomials is None:
            return "a truth table"
        return "a parity" if self.monomials.shape[1] == 1 else "an XOR of ANDs"

    def rule(self) -> list[str]:
        names = [input_name(i, self.names) for i in self.variables]
        if self.monomials is not None:
            terms = [[input_name(i, self.names) for i in inputs] for inputs in setlist.to_tuples(self.monomials)]
            off, on = self.levels[::-1] if [] in terms else self.levels
            parts = [
                f"({' AND '.join(term)})" if len(term) > 1 < len(terms) else " AND ".join(term)
                for term in terms
                if term
            ]
            more = f" XOR {len(parts) - 200:,} more" * (len(parts) > 200)
            return [
                f"{self.value_text(on)} if {' XOR '.join(parts[:200]) or 'false'}{more}, else {self.value_text(off)}"
            ]
        assert self.table is not None
        values, counts = np.unique(self.table, return_counts=True)
        usual = values[counts.argmax()]
        cells = np.flatnonzero(self.table != usual) if counts.max() > 1 else np.arange(len(self.table))
        lines = [f"by the bits of {listing(names, MOST_TABLE_INPUTS)}:"] * bool(names)
        lines += [
            f"{f'{cell:0{len(names)}b}'[::-1] * bool(names)} -> {self.value_text(self.table[cell])}"
            for cell in cells[:_MOST_LINES]
        ]
        lines += [f"and {counted(len(cells) - _MOST_LINES, 'more row')}"] * (len(cells) > _MOST_LINES)
        return lines + [f"any other -> {self.value_text(usual)}"] * (len(cells) < len(self.table))


def without_idle_inputs(table: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A truth table on only the inputs that it depends on, in rising order, and those inputs."""
    cube = table.reshape((2,) * len(inputs)).transpose()  # Axis k is now input k.
    used = np.array([(cube.take(0, axis) != cube.take(1, axis)).any() for axis in range(len(inputs))], bool)
    cube, inputs = cube[tuple(slice(None) if keep else 0 for keep in used)], inputs[used]
    return np.transpose(cube, inputs.argsort()[::-1]).ravel(), np.sort(inputs)
