"""A function of bits as a sparse sum of parities."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from walshlearn.errors import InputError, require_between, require_count
from walshlearn.functions import interactions as indices
from walshlearn.functions import parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits, as_points
from walshlearn.functions.interactions import Interactions
from walshlearn.functions.optimum import Optimum, maximise
from walshlearn.functions.text import counted, input_name
from walshlearn.functions.transform import wht
from walshlearn.runtime.limits import require_memory
from walshlearn.runtime.randomness import RandomState, generator


class Spectrum:
    """f(x) = Σ_S c_S·χ_S(x) on n inputs, where χ_S(x) = (−1)^(Σ_{i∈S} x_i).

    `sets` has one row of input indices for each term, padded with -1, and `coefficients` one value.

    >>> s = Spectrum({(): 1.0, (0, 3): 0.5}, n=100)
    >>> s[0, 3], s[7], len(s)
    (0.5, 0.0, 2)
    """

    sets: np.ndarray
    coefficients: np.ndarray
    n: int
    names: Sequence[str] | None
    weight_left_out: float = 0.0  # Σ c² of the terms not listed, where this is the top of a larger spectrum.

    def __init__(self, terms: Mapping[Any, float], n: int, names: Sequence[str] | None = None) -> None:
        require_count("n", n)
        if names is not None and len(names) != n:
            raise InputError(f"there are {len(names)} names for {n} inputs")
        try:
            coefficients = np.fromiter(terms.values(), float, len(terms))
        except (AttributeError, TypeError, ValueError):
            raise InputError("terms must map tuples of inputs to numbers, such as {(0, 3): 0.5}") from None
        if not np.isfinite(coefficients).all():
            raise InputError(f"the coefficient of {list(terms)[np.isfinite(coefficients).argmin()]} is not finite")
        self.sets, self.coefficients = setlist.add_up(setlist.from_tuples(terms, n), coefficients)
        self.n, self.names = int(n), None if names is None else tuple(names)

    @classmethod
    def from_arrays(
        cls, sets: np.ndarray, coefficients: np.ndarray, n: int, names: Sequence[str] | None = None
    ) -> Self:
        """Wrap arrays laid out as in `sets` and `coefficients`, with no set repeated. Nothing is checked."""
        spectrum = cls.__new__(cls)
        spectrum.sets, spectrum.coefficients = np.ascontiguousarray(sets), np.ascontiguousarray(coefficients)
        spectrum.n, spectrum.names = n, names
        return spectrum

    @classmethod
    def from_truth_table(cls, values: ArrayLike) -> Self:
        """The exact spectrum of 2ⁿ values, where bit i of the index is input i."""
        table = np.asarray(values)
        if table.ndim != 1 or table.dtype.kind not in "biuf" or not np.isfinite(table).all():
            raise InputError("a truth table is a flat list of finite numbers")
        n = len(table).bit_length() - 1
        coefficients = wht(table.astype(float) / max(1, len(table)))
        masks = np.flatnonzero(np.abs(coefficients) > setlist.ROUNDING * np.abs(table.astype(float)).max())
        require_memory(14 * n * len(masks), f"a spectrum of {len(masks):,} terms", "use wht for a dense result")
        return cls.from_arrays(setlist.from_masks(Bits(masks.astype(np.uint64)[:, None], n)), coefficients[masks], n)

    def to_truth_table(self) -> np.ndarray:
        """All 2ⁿ values, where bit i of the index is input i."""
        require_memory(8 << self.n, f"a truth table on {self.n} inputs", "evaluate chosen rows instead")
        table = np.zeros(1 << self.n)
        table[setlist.to_masks(self.sets, self.n).words[:, 0]] = self.coefficients
        return wht(table, inplace=True)

    def to_dict(self) -> dict[tuple[int, ...], float]:
        return dict(zip(self, self.coefficients.tolist()))

    def __call__(self, X: ArrayLike | Bits) -> np.ndarray:
        """The value at each row of 0/1 inputs. Rows that hold a -1 are read as ±1."""
        return parities.evaluate(as_points(X, self.n), self.sets, self.coefficients, n_jobs=None)

    def __getitem__(self, inputs: int | Iterable[int]) -> float:
        (key,) = setlist.to_tuples(setlist.from_tuples([inputs], self.n))  # type: ignore[list-item]
        if len(key) > self.sets.shape[1]:
            return 0.0
        padded = np.full(self.sets.shape[1], setlist.PAD, np.int32)
        padded[: len(key)] = key
        keys, order = self._index
        found = order[min(keys.searchsorted(padded.view(keys.dtype))[0], len(order) - 1)] if len(order) else None
        return float(self.coefficients[found]) if found is not None and (self.sets[found] == padded).all() else 0.0

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        keys = self.sets.view(f"V{4 * self.sets.shape[1]}")[:, 0]
        order = keys.argsort()
        return keys[order], order

    def __contains__(self, inputs: int | Iterable[int]) -> bool:
        return self[inputs] != 0

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter(setlist.to_tuples(self.sets))

    def __len__(self) -> int:
        return len(self.coefficients)

    def __add__(self, other: "Spectrum | float") -> "Spectrum":
        if not isinstance(other, Spectrum):
            other = Spectrum({(): other}, self.n)
        if other.n != self.n:
            raise InputError(f"cannot add spectra on {self.n} and {other.n} inputs")
        coefficients = np.concatenate([self.coefficients, other.coefficients])
        return self._with(*setlist.add_up(setlist.stack([self.sets, other.sets]), coefficients))

    def __mul__(self, factor: float) -> "Spectrum":
        return self._with(self.sets, self.coefficients * factor)

    def __sub__(self, other: "Spectrum | float") -> "Spectrum":
        return self + other * -1.0

    @property
    def degrees(self) -> np.ndarray:
        """The number of inputs in each term."""
        return setlist.degrees(self.sets)

    @property
    def degree(self) -> int:
        return int(self.degrees.max(initial=0))

    @property
    def variables(self) -> tuple[int, ...]:
        """The inputs that the function depends on."""
        members = self.sets[self.coefficients != 0]
        return tuple(np.unique(members[members != setlist.PAD]).tolist())

    def select(self, terms: np.ndarray) -> "Spectrum":
        """The terms picked by an array of positions or a mask."""
        return self._with(setlist.tidy(self.sets[terms]), self.coefficients[terms])

    def top(self, count: int) -> "Spectrum":
        """The `count` terms of largest magnitude, largest first."""
        require_count("count", count)
        sizes = np.abs(self.coefficients)
        cut = np.partition(sizes, -count)[-count] if 0 < count < len(self) else 0
        kept = np.flatnonzero(sizes >= cut)
        return self.select(kept[np.lexsort((setlist.degrees(self.sets[kept]), -sizes[kept]))][:count])

    def influences(self) -> np.ndarray:
        """Σ_{S∋i} c_S² for each input i. For ±1 values, the chance that flipping i changes f."""
        return setlist.sum_by_input(self.sets, self.coefficients**2, self.n)

    def weight_by_degree(self) -> np.ndarray:
        """Σ_{|S|=d} c_S² for each d up to the degree."""
        return np.bincount(self.degrees, self.coefficients**2, 1).astype(float)

    def variance_shares(self) -> np.ndarray:
        """Each term's share of the variance under uniform inputs; 0 for the constant."""
        sizes = np.abs(self.coefficients) * (self.degrees > 0)
        if not sizes.any():
            return sizes
        squares = (sizes / sizes.max()) ** 2
        return squares / squares.sum()

    def l1_norm(self) -> float:
        return float(np.abs(self.coefficients).sum())

    def noise_stability(self, rho: float) -> float:
        """E[f(x)·f(y)], where each bit of y has correlation `rho` with that of x."""
        require_between("rho", rho, -1, 1, "[]")
        return float(np.polynomial.polynomial.polyval(rho, self.weight_by_degree()))

    @property
    def baseline(self) -> float:
        """The value when every input is 0."""
        return float(self.coefficients.sum())

    def shapley_values(self) -> np.ndarray:
        """One for each input. They add up to the value when every input is 1, less `baseline`."""
        return indices.by_input(self.sets, self.coefficients, self.n, "SII")

    def banzhaf_values(self) -> np.ndarray:
        """The mean change in the value when each input goes from 0 to 1."""
        return indices.by_input(self.sets, self.coefficients, self.n, "BII")

    def interactions(self, index: str = "FSII", order: int = 2) -> Interactions:
        """One of "SII", "k-SII", "STII", "FSII", "FBII", "BII" and "Moebius", for sets of up to `order` inputs."""
        return Interactions(
            indices.by_set(self.sets, self.coefficients, index, order), index, self.baseline, self.names
        )

    def moebius(self, order: int | None = None, *, sets: Iterable[Iterable[int]] | None = None) -> Interactions:
        """The coefficients of f as a polynomial in 0/1 inputs: effects and epistasis against the all-zero baseline.

        For the given `sets`, or for all sets up to `order`, or for all.
        """
        if sets is None:
            return self.interactions("Moebius", max(self.degree, 1) if order is None else order)
        values = indices.moebius_of(self.sets, self.coefficients, setlist.from_tuples(sets, self.n))
        return Interactions(values, "Moebius", self.baseline, self.names)

    def maximise(self, random_state: RandomState = 0) -> Optimum:
        """The best point: exactly if no more than 24 inputs are linked by terms, and otherwise by annealing."""
        return maximise(self.sets, self.coefficients, self.n, generator(random_state))

    def minimise(self, random_state: RandomState = 0) -> Optimum:
        best = (self * -1.0).maximise(random_state)
        return best._replace(value=-best.value)

    def restrict(self, assignment: Mapping[int, int]) -> "Spectrum":
        """The function with some inputs fixed to 0 or 1. The others keep their indices."""
        fixed = setlist.from_tuples([(i,) for i in assignment], self.n)[:, 0]
        for i, bit in assignment.items():
            if bit not in (0, 1):
                raise InputError(f"input {i} can be fixed to 0 or 1, not {bit!r}")
        ones = fixed[np.fromiter(assignment.values(), bool, len(fixed))]
        signs = 1 - 2 * (np.isin(self.sets, ones).sum(axis=1) % 2)
        free = setlist.tidy(np.where(np.isin(self.sets, fixed), setlist.PAD, self.sets))
        return self._with(*setlist.add_up(free, signs * self.coefficients))

    def times_parity(self, inputs: Iterable[int]) -> "Spectrum":
        """The product with χ of these inputs."""
        sets = self.sets
        for i in setlist.to_tuples(setlist.from_tuples([inputs], self.n))[0]:
            sets = setlist.toggle(sets, np.full(len(sets), i))
        return self._with(sets, self.coefficients)

    def named(self, names: Sequence[str] | None) -> "Spectrum":
        """The same function, printed with these names."""
        renamed = copy.copy(self)
        renamed.names = names
        return renamed

    def embed(self, inputs: np.ndarray, n: int) -> "Spectrum":
        """The same function on n inputs, with its input i moved to `inputs[i]`."""
        return Spectrum.from_arrays(setlist.rename(self.sets, inputs), self.coefficients, n)

    @property
    def size(self) -> int:
        """About how many symbols it takes to write down, on a scale that all functions share."""
        return int(self.degrees.sum()) + 2 * len(self)

    @property
    def description(self) -> str:
        return counted(len(self), "term")

    def _with(self, sets: np.ndarray, coefficients: np.ndarray) -> "Spectrum":
        return Spectrum.from_arrays(sets, coefficients, self.n, self.names)

    def __repr__(self) -> str:
        shown = self.top(20)
        lines = [f"Spectrum of {counted(len(self), 'term')} on {counted(self.n, 'input')}"]
        for inputs, coefficient in shown.to_dict().items():
            lines.append(f"{coefficient:+12.5g}  {' * '.join(input_name(i, self.names) for i in inputs)}".rstrip())
        if len(shown) < len(self):
            lines.append(f"{'...':>12}  and {counted(len(self) - len(shown), 'smaller term')}")
        return "\n".join(lines)
