import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from reference import bits

from walshlearn.functions import gf2
from walshlearn.functions.bits import Bits

SIZES = st.sampled_from([1, 5, 63, 64, 65, 200, 511, 513, 1100])


def span(matrix):
    """The reduced basis of the rows, as integers by pivot column."""
    basis = {}
    for row in np.packbits(matrix, axis=1, bitorder="little"):
        value = int.from_bytes(row.tobytes(), "little")
        for pivot, other in basis.items():
            value ^= other * (value >> pivot & 1)
        if value:
            lowest = (value & -value).bit_length() - 1
            basis = {pivot: other ^ value * (other >> lowest & 1) for pivot, other in basis.items()} | {lowest: value}
    return basis


@given(SIZES, SIZES, SIZES)
def test_the_echelon_form_spans_the_same_rows(m, n, rank):
    rng = np.random.default_rng(m + n + rank)
    matrix = (bits(rng, m, rank).astype(np.float32) @ bits(rng, rank, n) % 2).astype(np.uint8) * (rng.random(n) < 0.9)
    strips, pivots = gf2.echelon(Bits.pack(matrix))
    rows = Bits(np.hstack(list(strips)), n).unpack()
    assert span(rows) == span(matrix)
    assert pivots.tolist() == sorted(span(matrix)) == rows[: len(pivots)].argmax(axis=1).tolist()
    assert not rows[len(pivots) :].any()


@given(SIZES)
def test_solving(n):
    rng = np.random.default_rng(n)
    matrix, solution = bits(rng, n + 40, n), rng.integers(0, 2, n)
    augmented = np.column_stack([matrix, matrix @ solution % 2])
    assert gf2.solve(Bits.pack(augmented)).tolist() == solution.tolist()
    augmented[-1, -1] ^= 1
    assert gf2.solve(Bits.pack(augmented)) is None


def test_workers_change_nothing(rng, monkeypatch):
    matrix = Bits.random(700, 6000, rng)
    expected = gf2.echelon(matrix)[0]
    monkeypatch.setattr(gf2, "_ROW_STRIPS_PER_TASK", 1)
    assert np.array_equal(gf2.echelon(matrix, n_jobs=2)[0], expected)
