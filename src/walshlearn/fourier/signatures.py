"""Directions whose parities name a set: the checks of a BCH code, and in the end single inputs.

A set's *signature* has one bit for each direction: the parity of its overlap with that direction.
t blocks of about log₂ n directions name any set of at most t inputs.
"""

from functools import cache, cached_property

import numpy as np

from walshlearn.functions import gf2
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.kernels.decoding import decode_power_sums


class SignatureCode:
    def __init__(self, n: int, rng: np.random.Generator) -> None:
        self.n, self.block = n, max(n.bit_length(), 4)
        self._powers, self._logs = _field(self.block)
        self._labels = 1 + rng.choice(len(self._logs) - 1, n, replace=False)
        # Past this many checks, reading the inputs one by one is cheaper.
        self.n_checks = self.block * max(-(-16 // self.block), n // (2 * self.block))

    @cached_property
    def _fixed_inputs(self) -> np.ndarray:
        """Inputs that follow from the checks once all the others are read."""
        return gf2.echelon(self.directions(0, self.n_checks))[1]

    @cached_property
    def _read_inputs(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.n), self._fixed_inputs)

    def next_stop(self, length: int) -> int:
        """The end of the next block of directions, or `length` itself if that many name every set."""
        stop = (length // self.block + 1) * self.block
        return stop if stop <= self.n_checks else min(stop, self.n_checks + len(self._read_inputs))

    def directions(self, start: int, stop: int) -> Bits:
        rows = np.zeros((stop - start, self.n), np.uint8)
        for row, number in zip(rows, range(start, stop)):
            if number < self.n_checks:
                exponent = (2 * (number // self.block) + 1) * self._logs[self._labels]
                row[:] = self._powers[exponent % (len(self._logs) - 1)] >> number % self.block & 1
            else:
                row[self._read_inputs[number - self.n_checks]] = 1
        return Bits.pack(rows)

    def decode(self, signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sets with these rows of signature bits, and which rows had one. A large set may pass for a small."""
        count, length = signatures.shape
        if length >= self.n_checks and self.next_stop(length) == length:
            return self._solve(signatures)
        blocks = min(length, self.n_checks) // self.block
        sums = signatures[:, : blocks * self.block].reshape(count, blocks, self.block) @ (1 << np.arange(self.block))
        sets = np.full((count, max(blocks, 1)), setlist.PAD, np.int32)
        decode_power_sums(sums, self._labels, self._powers, self._logs, sets)
        found = sets[:, 0] >= setlist.PAD
        return setlist.tidy(sets[found]), found

    def _solve(self, signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        checks, members = self.directions(0, self.n_checks), np.zeros((len(signatures), self.n), np.uint8)
        members[:, self._read_inputs] = signatures[:, self.n_checks :]
        known = Bits.pack(checks.unpack().T).combine(Bits.pack(members)).unpack()
        system, found = checks.select(self._fixed_inputs).unpack(), np.zeros(len(signatures), bool)
        for row, rest in enumerate(signatures[:, : self.n_checks] ^ known):
            if (bits := gf2.solve(Bits.pack(np.column_stack([system, rest])))) is not None:
                members[row, self._fixed_inputs], found[row] = bits, True
        return setlist.from_masks(Bits.pack(members[found])), found


@cache
def _field(bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The powers of a generator of GF(2^bits), twice over, and their logarithms."""
    size = 1 << bits
    for modulus in range(size + 1, 2 * size, 2):
        powers, element = [1], 2
        while element != 1:
            powers.append(element)
            element = element << 1 ^ (modulus if element << 1 & size else 0)
        if len(powers) == size - 1:
            break
    logs = np.zeros(size, np.int64)
    logs[powers] = np.arange(size - 1)
    return np.array(2 * powers), logs
