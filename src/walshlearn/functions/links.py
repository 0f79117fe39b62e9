"""Monotone links, which turn the value of a spectrum into a prediction."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import ndtr


@dataclass(frozen=True)
class Exponential:
    """The spectrum models log y, so its terms multiply."""

    scale: ClassVar = "log y"

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(scores, 700))

    def __str__(self) -> str:
        return "the exponential of the sum of terms"


@dataclass(frozen=True)
class Saturating:
    """The mean of clip(score + softness·Z, floor, ceiling) for a standard normal Z: the identity, with plateaus."""

    scale: ClassVar = "y before it saturates"
    floor: float
    ceiling: float
    softness: float

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        low, high = (scores - self.floor) / self.softness, (scores - self.ceiling) / self.softness
        return self.floor + self.softness * (_smooth_ramp(low) - _smooth_ramp(high))

    def __str__(self) -> str:
        return f"the sum of terms, held between {self.floor:.4g} and {self.ceiling:.4g} (softness {self.softness:.2g})"


@dataclass(frozen=True)
class Probit:
    """For a two-valued target, whose chance of being `high` is the normal distribution function of the score."""

    scale: ClassVar = "the probit score"
    low: float
    high: float

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.low + (self.high - self.low) * ndtr(scores)

    def __str__(self) -> str:
        return "the sign of the sum of terms, a probit score"


Link = Exponential | Saturating | Probit


def _smooth_ramp(x: np.ndarray) -> np.ndarray:
    return x * ndtr(x) + np.exp(-x * x / 2) / np.sqrt(2 * np.pi)
