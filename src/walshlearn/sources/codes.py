"""The ways that one column becomes bits. A code keeps all it needs to encode new rows the same way.

`encode` returns a (cells, inputs) matrix for the column's distinct cells. If `lenient`, a category that
the code has not seen counts as none of the known ones; otherwise it is an error.
"""

import re
from dataclasses import dataclass

import numpy as np

from walshlearn.functions.text import listing
from walshlearn.sources.cells import Column, Level, level_key, level_text

_DIGITS = re.compile(r"""(?:['"]|="|0b)?([01]+)['"]?""")
_MUTATION = re.compile(r"[A-Za-z*]{1,3}\d+(?:[A-Za-z]{1,3}|[*-])")
_WILD_TYPE = re.compile(r"wt|wild[-_ ]?type|none|parent|ref|reference|-", re.I)


@dataclass(frozen=True)
class Flag:
    """One input from two levels. The levels 0 and 1 may also be spelled as words."""

    column: str
    off: Level
    on: Level

    @property
    def is_bit(self) -> bool:
        return (self.off, self.on) in ((0, 1), (1, -1))

    @property
    def names(self) -> list[str]:
        return [self.column if self.is_bit else f"{self.column}={level_text(self.on)}"]

    def encode(self, column: Column, lenient: bool) -> np.ndarray:
        levels = [level_key(level) for level in (column.truths if self.is_bit else column.levels)]
        unknown = [level not in (level_key(self.off), level_key(self.on)) for level in levels]
        if lenient:
            unknown = [new and self.is_bit and not is_category(level) for new, level in zip(unknown, levels)]
        if any(unknown):
            column.refuse(unknown, f"where {level_text(self.off)} or {level_text(self.on)} is expected")
        return np.array([[level == level_key(self.on)] for level in levels], bool)


@dataclass(frozen=True)
class OneHot:
    """One input for each level."""

    column: str
    levels: tuple[Level, ...]

    @property
    def names(self) -> list[str]:
        return [f"{self.column}={level_text(level)}" for level in self.levels]

    def encode(self, column: Column, lenient: bool) -> np.ndarray:
        index = {level_key(level): i for i, level in enumerate(self.levels)}
        found = np.array([index.get(level_key(level), -1) for level in column.levels])
        if not lenient and (found < 0).any():
            known = listing([level_text(level) for level in self.levels])
            column.refuse(list(found < 0), f"a level that the model has not seen; it knows {known}")
        return found[:, None] == np.arange(len(self.levels))


@dataclass(frozen=True)
class Thresholds:
    """One input for each cut of a number."""

    column: str
    cuts: tuple[float, ...]

    @property
    def names(self) -> list[str]:
        return [f"{self.column}>{level_text(cut)}" for cut in self.cuts]

    def encode(self, column: Column, lenient: bool) -> np.ndarray:
        bad = [not isinstance(level, float) for level in column.levels]
        if any(bad):
            column.refuse(bad, "where a number is expected")
        return np.array(column.levels)[:, None] > np.array(self.cuts)


@dataclass(frozen=True)
class BitString:
    """One input for each digit, counted from 1 at the left. If `padded`, short strings lost leading zeros."""

    column: str
    length: int
    padded: bool

    @property
    def names(self) -> list[str]:
        return [f"{self.column}[{place + 1}]" for place in range(self.length)]

    def encode(self, column: Column, lenient: bool) -> np.ndarray:
        strings = [bit_string(text) or "" for text in column.texts]
        bad = [not (1 if self.padded else self.length) <= len(string) <= self.length for string in strings]
        if any(bad):
            column.refuse(bad, f"where a string of {self.length} bits is expected")
        digits = "".join(string.zfill(self.length) for string in strings).encode()
        return np.frombuffer(digits, np.uint8).reshape(-1, self.length) == ord("1")


@dataclass(frozen=True)
class Mutations:
    """One input for each mutation in lists such as A79V;L104V."""

    column: str
    mutations: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return list(self.mutations)

    def encode(self, column: Column, lenient: bool) -> np.ndarray:
        index = {mutation: i for i, mutation in enumerate(self.mutations)}
        lists = [mutation_list(text) for text in column.texts]
        bad = [found is None or not (lenient or index.keys() >= set(found)) for found in lists]
        if any(bad):
            column.refuse(bad, f"where WT or a list of these is expected: {listing(self.mutations)}")
        bits = np.zeros((len(lists), len(index)), bool)
        for row, found in enumerate(lists):
            bits[row, [index[mutation] for mutation in found or () if mutation in index]] = True
        return bits


Code = Flag | OneHot | Thresholds | BitString | Mutations


def is_category(level: Level) -> bool:
    """Whether a level is text or a whole number, rather than a measurement or a gap."""
    return isinstance(level, str) or (level is not None and level.is_integer())


def bit_string(text: str | None) -> str | None:
    match = _DIGITS.fullmatch(text or "")
    return match and match[1]


def mutation_list(text: str | None) -> list[str] | None:
    if text is None or _WILD_TYPE.fullmatch(text):
        return []
    parts = [part for part in re.split(r"[\s;,:+/|_]+", text) if part]
    return [part.upper() for part in parts] if all(map(_MUTATION.fullmatch, parts)) else None
