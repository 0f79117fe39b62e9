import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import bits

from walshlearn import InputError
from walshlearn.functions.bits import PLUS_MINUS, ZERO_ONE, Bits, read_bits

EDGES = st.sampled_from([1, 2, 7, 63, 64, 65, 128, 200, 511, 512, 513])


@given(EDGES, EDGES, st.sampled_from([bool, np.uint8, np.int64, np.float64]), st.sampled_from("CF"))
def test_rows_and_columns_hold_the_same_bits(m, n, dtype, order):
    X = bits(np.random.default_rng(m * n), m, n)
    points, levels = read_bits(np.array(X, dtype, order=order), (ZERO_ONE, PLUS_MINUS))
    by_column = np.unpackbits(points.columns.view(np.uint8), axis=1, bitorder="little")
    assert levels == ZERO_ONE
    assert np.array_equal(points.unpack(), X)
    assert np.array_equal(by_column[:, :m], X.T)
    assert not by_column[:, m:].any()


def test_minus_one_is_bit_one():
    points, levels = read_bits(np.array([[1, -1], [-1, -1]]), (ZERO_ONE, PLUS_MINUS))
    assert (points.unpack().tolist(), levels) == ([[0, 1], [1, 1]], PLUS_MINUS)


@pytest.mark.parametrize("value", [0.5, np.nan, 2, -1])
@pytest.mark.parametrize("place", [(0, 0), (3, 64), (69, 129)])
def test_a_stray_value_is_named_wherever_it_lies(rng, value, place):
    X = bits(rng, 70, 130).astype(float)
    X[place] = value
    with pytest.raises(InputError, match=f"column {place[1]} holds {float(value)} in row {place[0]}"):
        read_bits(X, (ZERO_ONE, PLUS_MINUS))


def test_selecting_spreading_and_combining(rng):
    X, inputs, mixes = bits(rng, 70_000, 70), np.array([69, 0, 64]), bits(rng, 50, 11)
    chosen = Bits.pack(X).select(inputs)
    assert np.array_equal(chosen.unpack(), X[:, inputs])
    assert np.array_equal(chosen.spread_to(inputs, 70).unpack(), X * np.isin(np.arange(70), inputs))
    assert np.array_equal(Bits.pack(X[:11]).combine(Bits.pack(mixes)).unpack(), mixes @ X[:11] % 2)
