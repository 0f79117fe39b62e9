"""A function of a few of its inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from walshlearn.errors import InputError
from walshlearn.functions import gf2
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits, as_points
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.text import counted, input_name, listing

MOST_TABLE_INPUTS = 22
_MOST_LINES = 16


@dataclass(frozen=True, repr=False, eq=False)
class Junta:
    """Either a `table` over `variables`, where bit k of the index is the k-th of them, or a polynomial over GF(2).

    The polynomial is the XOR of `monomials`, each the AND of a row of inputs padded with -1. Its value is
    `levels[1]` where that is true, and `levels[0]` where it is false.
    """

    n: int
    variables: tuple[int, ...]
    table: np.ndarray | None = None
    monomials: np.ndarray | None = None
    levels: tuple[float, float] = (0.0, 1.0)
    names: Sequence[str] | None = None

    @classmethod
    def from_table(cls, inputs: Sequence[int] | np.ndarray, table: ArrayLike, n: int) -> Self:
        """Inputs that the table ignores are dropped. A table of two values becomes a polynomial if that is smaller."""
        inputs, values = np.asarray(inputs, np.intp), np.asarray(table, float)
        setlist.from_tuples([inputs], n)
        if values.shape != (1 << len(inputs),) or not np.isfinite(values).all():
            raise InputError(
                f"a table on {counted(len(inputs), 'input')} takes {1 << len(inputs):,} finite numbers"
            )
        # The last axis of the reshaped table is the first input.
        cube = values.reshape((2,) * len(inputs)).transpose()
        used = np.array(
            [(cube.take(0, axis) != cube.take(1, axis)).any() for axis in range(len(inputs))], bool
        )
        cube, inputs = cube[tuple(slice(None) if keep else 0 for keep in used)], inputs[used]
        values, inputs = np.transpose(cube, inputs.argsort()[::-1]).ravel(), np.sort(inputs)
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

    def __call__(self, X: ArrayLike | Bits) -> np.ndarray:
        """The value at each row of 0/1 inputs. Rows that hold a -1 are read as ±1."""
        points = as_points(X, self.n)
        if self.monomials is not None:
            return np.where(gf2.evaluate(points, self.monomials), self.levels[1], self.levels[0])
        assert self.table is not None
        return self.table[points.indices(list(self.variables))]

    def spectrum(self) -> Spectrum | None:
        """The exact spectrum, or None if too many inputs interact to list it."""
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

    def named(self, names: Sequence[str] | None) -> "Junta":
        """The same function, printed with these names."""
        return replace(self, names=names)

    @property
    def description(self) -> str:
        if self.monomials is None:
            return "a truth table"
        return "a parity" if self.monomials.shape[1] == 1 else "an XOR of ANDs"

    def rule(self) -> list[str]:
        """The function in words, one line for each part."""
        names = [input_name(i, self.names) for i in self.variables]
        if self.monomials is not None:
            terms = [
                [input_name(i, self.names) for i in inputs] for inputs in setlist.to_tuples(self.monomials)
            ]
            off, on = self.levels[::-1] if [] in terms else self.levels
            parts = [
                f"({' AND '.join(term)})" if len(term) > 1 < len(terms) else " AND ".join(term)
                for term in terms
                if term
            ]
            more = f" XOR {len(parts) - 200:,} more" * (len(parts) > 200)
            return [f"{on:g} if {' XOR '.join(parts[:200]) or 'false'}{more}, else {off:g}"]
        assert self.table is not None
        values, counts = np.unique(self.table, return_counts=True)
        usual = values[counts.argmax()]
        cells = np.flatnonzero(self.table != usual) if counts.max() > 1 else np.arange(len(self.table))
        lines = [f"by the bits of {listing(names, MOST_TABLE_INPUTS)}:"] * bool(names)
        lines += [
            f"{f'{cell:0{len(names)}b}'[::-1] * bool(names)} -> {self.table[cell]:g}"
            for cell in cells[:_MOST_LINES]
        ]
        lines += [f"and {counted(len(cells) - _MOST_LINES, 'more row')}"] * (len(cells) > _MOST_LINES)
        return lines + [f"any other -> {usual:g}"] * (len(cells) < len(self.table))

    def __repr__(self) -> str:
        title = f"Junta on {len(self.variables):,} of {counted(self.n, 'input')}"
        return "\n  ".join([title, *self.rule()])
