"""Circuits of AND and OR gates with any fan-in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from walshlearn.errors import InputError, require_count
from walshlearn.functions.bits import Bits
from walshlearn.functions.dnf import Term, checked_literals
from walshlearn.functions.rule import Rule, conjunction, pick
from walshlearn.functions.text import counted


class Gate(NamedTuple):
    kind: str
    literals: Term


class Circuit(Rule):
    """Gates are ("and" or "or", {wire: bit}). Wires 0 to n − 1 are the inputs, and wire n + k is gate k.

    A literal with bit 0 is negated. The last gate is the output, and picks from `levels`.

    >>> Circuit([("or", {0: 1, 1: 1}), ("and", {3: 1, 2: 0})], n=3)([[0, 1, 0], [1, 1, 1]])
    array([1., 0.])
    """

    def __init__(
        self,
        gates: Iterable[tuple[str, Mapping[int, int] | Term]],
        n: int,
        levels: tuple[float, float] = (0.0, 1.0),
        names: Sequence[str] | None = None,
    ) -> None:
        require_count("n", n)
        self.gates = [Gate(kind, checked_literals(literals, n + k)) for k, (kind, literals) in enumerate(gates)]
        if not self.gates or not {gate.kind for gate in self.gates} <= {"and", "or"}:
            raise InputError('a circuit needs at least one gate, and each is "and" or "or"')
        self.n, self.levels, self.names = n, levels, names

    @classmethod
    def all_of(cls, dnfs: Sequence[Sequence[Term]], n: int, levels: tuple[float, float]) -> Self:
        """The AND of several DNFs."""
        gates: list[tuple[str, Term]] = []

        def add(kind: str, literals: Term) -> tuple[int, int]:
            if len(literals) == 1:
                return literals[0]
            if (kind, literals) not in gates:
                gates.append((kind, literals))
            return n + gates.index((kind, literals)), 1

        output = add("and", tuple({add("or", tuple({add("and", term) for term in dnf})) for dnf in dnfs}))
        return cls(gates if output == (n + len(gates) - 1, 1) else [*gates, ("and", (output,))], n, levels)

    @property
    def n_gates(self) -> int:
        return len(self.gates)

    @property
    def depth(self) -> int:
        depths = [0] * self.n
        for gate in self.gates:
            depths.append(1 + max((depths[wire] for wire, _ in gate.literals), default=0))
        return depths[-1]

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(sorted({wire for gate in self.gates for wire, _ in gate.literals if wire < self.n}))

    @property
    def size(self) -> int:
        return len(self.gates) // 4 + 1 + sum(wire < self.n for gate in self.gates for wire, _ in gate.literals)

    @property
    def description(self) -> str:
        return f"a circuit of {counted(self.n_gates, 'gate')} and depth {self.depth}"

    def _evaluate(self, points: Bits) -> np.ndarray:
        wires = np.vstack([points.columns, np.empty((len(self.gates), points.columns.shape[1]), np.uint64)])
        for wire, gate in enumerate(self.gates, self.n):
            if gate.kind == "and":
                wires[wire] = conjunction(wires, gate.literals)
            else:
                wires[wire] = ~conjunction(wires, [(source, 1 - bit) for source, bit in gate.literals])
        return pick(wires[-1], len(points), self.levels)

    def truncate(self, width: int) -> "Circuit":
        """Each gate that reads more than `width` inputs becomes the constant that it nearly always is."""
        gates = [
            Gate("or" if gate.kind == "and" else "and", ())
            if sum(wire < self.n for wire, _ in gate.literals) > width
            else gate
            for gate in self.gates
        ]
        return Circuit(gates, self.n, self.levels, self.names)

    def rule(self) -> list[str]:
        """Gates on inputs alone are written in place, and the others get names."""
        texts: dict[int, str] = {}
        lines: list[str] = []
        for wire, gate in enumerate(self.gates, self.n):
            parts = [self._literal(s, bit) if s < self.n else "NOT " * (not bit) + texts[s] for s, bit in gate.literals]
            text = f" {gate.kind.upper()} ".join(parts) or str(gate.kind == "and").lower()
            if wire == self.n + len(self.gates) - 1:
                lines.insert(0, f"{self.value_text(self.levels[1])} if {text}, else {self.value_text(self.levels[0])}")
            elif all(source < self.n for source, _ in gate.literals):
                texts[wire] = f"({text})"
            else:
                texts[wire] = f"[{len(lines) + 1}]"
                lines.append(f"{texts[wire]} = {text}")
        return lines
