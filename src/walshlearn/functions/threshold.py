"""The sign of a sum of parities."""

from collections.abc import Sequence

import numpy as np

from walshlearn.functions.bits import Bits
from walshlearn.functions.rule import Rule
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.text import counted


class Threshold(Rule):
    """`levels[1]` where the spectrum `votes` is positive, and `levels[0]` elsewhere."""

    def __init__(
        self, votes: Spectrum, levels: tuple[float, float] = (0.0, 1.0), names: Sequence[str] | None = None
    ) -> None:
        self.votes, self.n, self.levels, self.names = votes, votes.n, levels, names

    @property
    def variables(self) -> tuple[int, ...]:
        return self.votes.variables

    @property
    def size(self) -> int:
        return self.votes.size

    @property
    def description(self) -> str:
        return f"a threshold of {counted(len(self.votes), 'parity', 'parities')}"

    def _evaluate(self, points: Bits) -> np.ndarray:
        return np.where(self.votes(points) > 0, float(self.levels[1]), float(self.levels[0]))

    def rule(self) -> list[str]:
        terms = repr(self.votes.named(self.names)).splitlines()[1:]
        return [
            f"{self.value_text(self.levels[1])} if this sum is positive, else {self.value_text(self.levels[0])}",
            *terms,
        ]
