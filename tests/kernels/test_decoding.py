import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from walshlearn.fourier.signatures import SignatureCode
from walshlearn.functions import sets as setlist
from walshlearn.kernels.decoding import match_signs
from walshlearn.kernels.subsets import largest


@given(st.integers(1, 20), st.integers(0, 1000))
def test_signs_are_read_from_their_sum(count, seed):
    rng = np.random.default_rng(seed)
    amplitudes, negative = rng.uniform(0.5, 1.5, count), rng.integers(0, 2, count)
    total = amplitudes @ (1 - 2 * negative)
    assert match_signs(amplitudes, total + 5e-13, 1e-12) == negative @ (1 << np.arange(count))
    assert match_signs(amplitudes, total + 1e-10, 1e-12) == -1


def test_equal_amplitudes_are_ambiguous():
    assert match_signs(np.ones(6), 2.0, 1e-9) == -1


@given(st.sampled_from([100, 127, 128, 1000]), st.integers(1, 6), st.integers(0, 1000))
def test_signatures_name_small_sets(n, blocks, seed):
    rng = np.random.default_rng(seed)
    code = SignatureCode(n, rng)
    wanted = [tuple(np.sort(rng.choice(n, size, replace=False))) for size in range(blocks + 1)]
    directions = code.directions(0, blocks * code.block).unpack()
    sets, found = code.decode(np.array([directions[:, list(inputs)].sum(axis=1) % 2 for inputs in wanted], np.uint8))
    assert found.all()
    assert setlist.to_tuples(sets) == wanted


@given(st.integers(1, 300), st.integers(1, 40))
def test_largest_agrees_with_sorting(length, count):
    values = np.random.default_rng(length).normal(size=length)
    assert set(largest(values, count)) == set(np.argsort(-np.abs(values))[:count])
