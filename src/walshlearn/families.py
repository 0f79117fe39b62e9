"""Textbook functions and seeded random ones. All have the values 0 and 1, and work as `Oracle(f, f.n)`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from walshlearn.errors import InputError, require_count
from walshlearn.functions import sets as setlist
from walshlearn.functions.circuit import Circuit
from walshlearn.functions.dnf import DNF
from walshlearn.functions.junta import Junta
from walshlearn.functions.rule import MOST_TABLE_INPUTS
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.threshold import Threshold
from walshlearn.functions.tree import DecisionTree
from walshlearn.runtime.randomness import RandomState, generator


def parity(n: int, inputs: Iterable[int] | None = None) -> Junta:
    """The XOR of the given inputs, or of all."""
    (members,) = setlist.to_tuples(setlist.from_tuples([range(n) if inputs is None else inputs], n))
    return Junta.from_monomials(setlist.singles(np.array(members)), n, (0.0, 1.0))


def threshold(weights: Sequence[float], bar: float) -> Threshold:
    """1 where Σ weights[i]·x_i is more than `bar`."""
    terms: dict[tuple[int, ...], float] = {(i,): -weight / 2 for i, weight in enumerate(weights)}
    return Threshold(Spectrum({(): sum(weights) / 2 - bar} | terms, len(weights)))


def majority(n: int) -> Threshold:
    """1 where more than half of the inputs are."""
    require_count("n", n, 1)
    return threshold([1.0] * n, n / 2)


def tribes(width: int, count: int) -> DNF:
    """An OR of `count` ANDs, each on `width` inputs of its own."""
    require_count("width", width, 1)
    require_count("count", count, 1)
    return DNF([dict.fromkeys(range(k * width, (k + 1) * width), 1) for k in range(count)], width * count)


def address(bits: int) -> DecisionTree:
    """The first `bits` inputs pick which of the next 2^bits is the value."""
    _require_at_most("bits", bits, 16)

    def node(level: int, cell: int) -> tuple:
        return (
            (bits + cell, 0, 1) if level == bits else (level, node(level + 1, cell), node(level + 1, cell | 1 << level))
        )

    return DecisionTree(node(0, 0), bits + (1 << bits))


def random_junta(n: int, r: int, random_state: RandomState = None) -> Junta:
    """A random truth table on `r` random inputs."""
    _require_at_most("r", r, min(n, MOST_TABLE_INPUTS))
    rng = generator(random_state)
    return Junta.from_table(rng.choice(n, r, replace=False), rng.integers(0, 2, 1 << r), n)


def random_tree(
    n: int, leaves: int, depth: int | None = None, *, parities: bool = False, random_state: RandomState = None
) -> DecisionTree:
    """Random leaves above `depth` are split until there are `leaves`, and then labelled at random.

    Siblings with one label merge. With `parities`, each node tests a random half of the inputs.
    """
    require_count("depth", depth, optional=True)
    depth = n if depth is None else min(depth, n)
    _require_at_most("leaves", leaves, 1 << min(depth, 20))
    rng, root = generator(random_state), [0]
    open_leaves: list[tuple[list[Any], int, frozenset]] = [(root, 0, frozenset())]
    for _ in range(leaves - 1):
        parent, place, used = open_leaves.pop(rng.integers(len(open_leaves)))
        free = np.setdiff1d(np.arange(n), list(used))
        key = int(rng.choice(free))
        parent[place] = [np.flatnonzero(rng.integers(0, 2, n)).tolist() if parities else key, *rng.integers(0, 2, 2)]
        open_leaves += [(parent[place], side, used | {key}) for side in (1, 2) if len(used) + 1 < depth]
    return DecisionTree(root[0], n)


def random_dnf(n: int, terms: int, width: int, random_state: RandomState = None) -> DNF:
    """Each term has `width` random inputs, negated at random."""
    _require_at_most("width", width, n)
    require_count("terms", terms)
    rng = generator(random_state)
    return DNF([_random_literals(n, width, rng) for _ in range(terms)], n)


def random_circuit(n: int, fan_ins: Sequence[int], random_state: RandomState = None) -> Circuit:
    """Layers with these fan-ins, from the output down. They alternate, and the lowest is ANDs of random literals."""
    if not fan_ins:
        raise InputError("fan_ins must list at least one layer")
    _require_at_most("the lowest fan-in", fan_ins[-1], n)
    rng = generator(random_state)
    gates: list[tuple[str, dict[int, int]]] = []

    def add(layers: Sequence[int]) -> int:
        literals = {add(layers[1:]): 1 for _ in range(layers[0])} if layers[1:] else _random_literals(n, layers[0], rng)
        gates.append(("and" if len(layers) % 2 else "or", literals))
        return n + len(gates) - 1

    add(fan_ins)
    return Circuit(gates, n)


def _random_literals(n: int, width: int, rng: np.random.Generator) -> dict[int, int]:
    return dict(zip(rng.choice(n, width, replace=False).tolist(), rng.integers(0, 2, width).tolist()))


def _require_at_most(name: str, value: int, most: int) -> None:
    require_count(name, value)
    if value > most:
        raise InputError(f"{name} can be at most {most:,} here, not {value:,}")
