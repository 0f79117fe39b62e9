import numpy as np
import pytest
from scipy.linalg import hadamard

import walshlearn as wl


def by_halving(values):
    for bit in range(values.shape[-1].bit_length() - 1):
        pairs = values.reshape(-1, 2, 1 << bit)
        values = np.stack([pairs[:, 0] + pairs[:, 1], pairs[:, 0] - pairs[:, 1]], axis=1).reshape(values.shape)
    return values


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_size_and_radix(rng, dtype):
    for bits in range(17):
        values = rng.integers(-9, 10, (3, 1 << bits)).astype(dtype)
        result = wl.wht(values)
        assert result.dtype == dtype
        assert np.array_equal(result, values @ hadamard(1 << bits) if bits < 10 else by_halving(values))


def test_a_transform_that_is_shared_out(rng):
    """The transform of a few spikes is a sum of characters."""
    spikes, probes = rng.choice(1 << 25, 5, replace=False), rng.integers(0, 1 << 25, 2000)
    values = np.zeros(1 << 25, np.float32)
    values[spikes] = 1
    expected = ((-1.0) ** np.bitwise_count(probes[:, None] & spikes)).sum(axis=1)
    assert np.array_equal(wl.wht(values, inplace=True, n_jobs=2)[probes], expected)


def test_only_inplace_touches_the_argument(rng):
    values = rng.normal(size=1025)[1:]
    before = values.copy()
    expected = wl.wht(values)
    assert np.array_equal(values, before)
    assert wl.wht(values, inplace=True) is values
    assert np.array_equal(values, expected)


def test_small_integers_do_not_overflow():
    assert wl.wht(np.full(512, 127, np.int8))[0] == 512 * 127


@pytest.mark.parametrize(
    ("values", "inplace", "cause"),
    [
        (np.zeros(6), False, "power of two"),
        (3.0, False, "power of two"),
        (np.zeros(4, complex), False, "real numbers"),
        (np.zeros(4, int), True, "float32 or float64"),
        (np.zeros(8)[::2], True, "contiguous"),
        ([1.0, 2.0], True, "NumPy array"),
    ],
)
def test_bad_arguments(values, inplace, cause):
    with pytest.raises(wl.InputError, match=cause):
        wl.wht(values, inplace=inplace)
