"""Decision trees, whose nodes test an input or a parity of inputs."""

import math
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from walshlearn.errors import InputError, require_count
from walshlearn.functions import parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits, unpack
from walshlearn.functions.rule import Rule
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.text import counted, input_name

_MOST_TERMS = 1 << 22


class Split(NamedTuple):
    """Go to `on` if an odd number of the inputs in `test` are 1, and to `off` otherwise."""

    test: tuple[int, ...]
    off: "Node"
    on: "Node"


Node = Split | float
Path = tuple[tuple[tuple[int, ...], int], ...]


class DecisionTree(Rule):
    """`root` is a number, or (test, off, on), where the test is an input or a tuple of inputs to XOR.

    >>> DecisionTree((0, -1, ((1, 2), 5, 7)), n=3)([[1, 0, 1], [0, 1, 1]])
    array([ 7., -1.])
    """

    def __init__(self, root: Any, n: int, names: Sequence[str] | None = None) -> None:
        require_count("n", n)
        self.root, self.n, self.names = _checked(root, n), n, names

    def leaves(self) -> Iterator[tuple[Path, float]]:
        """Each leaf's path, as (test, outcome) pairs, and its value."""
        stack: list[tuple[Path, Node]] = [((), self.root)]
        while stack:
            path, node = stack.pop()
            if isinstance(node, Split):
                stack += [((*path, (node.test, 1)), node.on), ((*path, (node.test, 0)), node.off)]
            else:
                yield path, node

    @property
    def n_leaves(self) -> int:
        return sum(1 for _ in self.leaves())

    @property
    def depth(self) -> int:
        return max(len(path) for path, _ in self.leaves())

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(sorted({i for path, _ in self.leaves() for test, _ in path for i in test}))

    @property
    def size(self) -> int:
        return _size(self.root)

    @property
    def description(self) -> str:
        return f"a decision tree of {counted(self.n_leaves, 'leaf', 'leaves')}"

    def _evaluate(self, points: Bits) -> np.ndarray:
        reaching: dict[float, np.ndarray] = {}
        stack = [(self.root, np.full(points.columns.shape[1], ~np.uint64(0)))]
        while stack:
            node, here = stack.pop()
            if not isinstance(node, Split):
                reaching[node] = reaching.get(node, np.uint64(0)) | here
            elif here.any():
                odd = parities.packed(points.columns, np.array([node.test], np.int32))[0]
                stack += [(node.off, here & ~odd), (node.on, here & odd)]
        values = np.empty(len(points))
        for value, words in reaching.items():
            values[unpack(words, len(points))] = value
        return values

    def spectrum(self) -> Spectrum | None:
        if sum(1 << len(path) for path, _ in self.leaves()) > _MOST_TERMS:
            return super().spectrum()

        def expand(node: Node) -> Spectrum:
            if not isinstance(node, Split):
                return Spectrum({(): node}, self.n)
            off, on = expand(node.off) * 0.5, expand(node.on) * 0.5
            return off + on + (off - on).times_parity(node.test)

        return expand(self.root).named(self.names)

    def truncate(self, depth: int) -> "DecisionTree":
        """Each subtree below `depth` becomes the value that most of its paths, by weight, end in."""
        require_count("depth", depth)

        def cut(node: Node, room: int) -> Node:
            if not isinstance(node, Split):
                return node
            if room:
                return Split(node.test, cut(node.off, room - 1), cut(node.on, room - 1))
            weights: dict[float, float] = {}
            for path, value in DecisionTree(node, self.n).leaves():
                weights[value] = weights.get(value, 0) + 0.5 ** len(path)
            return max(weights, key=weights.__getitem__)

        return DecisionTree(cut(self.root, depth), self.n, self.names)

    def embed(self, inputs: np.ndarray, n: int) -> "DecisionTree":
        """The same function on n inputs, with its input i moved to `inputs[i]`."""

        def move(node: Node) -> Node:
            return (
                Split(tuple(inputs[list(node.test)]), move(node.off), move(node.on))
                if isinstance(node, Split)
                else node
            )

        return DecisionTree(move(self.root), n)

    def rule(self) -> list[str]:
        def lines(node: Node) -> list[str]:
            if not isinstance(node, Split):
                return [f"{self.value_text(node)}"]
            test = " XOR ".join(input_name(i, self.names) for i in node.test)
            return [*branch(f"if {test}:", lines(node.on)), *branch("else:", lines(node.off))]

        def branch(head: str, body: list[str]) -> list[str]:
            return [f"{head} {body[0]}"] if len(body) == 1 else [head, *(f"| {line}" for line in body)]

        return lines(self.root)


def _checked(node: Any, n: int) -> Node:
    """Splits whose two sides are the same are dropped."""
    if isinstance(node, Real) and math.isfinite(node):
        return float(node)
    if not isinstance(node, tuple | list) or len(node) != 3:
        raise InputError(f"a node is a finite number or (test, off, on), not {node!r}")
    (test,) = setlist.to_tuples(setlist.from_tuples([node[0]], n))
    off, on = _checked(node[1], n), _checked(node[2], n)
    return off if off == on or not test else Split(test, off, on)


def _size(node: Node) -> int:
    return len(node.test) + 1 + _size(node.off) + _size(node.on) if isinstance(node, Split) else 0
