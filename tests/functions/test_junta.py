import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import bits, cube

import walshlearn as wl
from walshlearn.functions import sets as setlist
from walshlearn.learners.fit import Fit


@given(st.permutations(range(6)), st.integers(0, 5), st.integers(0, 999), st.sampled_from([2, 4]))
def test_a_table_in_any_order_of_inputs(order, r, seed, n_values):
    inputs, table = order[:r], np.random.default_rng(seed).integers(0, n_values, 1 << r) * 1.5 - 1
    values = table[cube(6)[:, inputs] @ (1 << np.arange(r))]
    junta, spectrum = wl.Junta.from_table(inputs, table, 6), wl.Spectrum.from_truth_table(values)
    assert np.array_equal(junta(cube(6)), values)
    assert junta.spectrum().to_dict() == pytest.approx(spectrum.to_dict())
    assert junta.variables == spectrum.variables


def test_the_smaller_form_is_chosen_and_printed():
    xor = wl.Junta.from_table([0, 1, 2], [1, 0, 1, 0, 1, 0, 0, 1], 3).named(list("abc"))
    assert xor.rule() == ["0 if a XOR (b AND c), else 1"]
    nor = wl.Junta.from_table([0, 2, 3], [1, 0, 0, 0, 0, 0, 0, 0], 5)
    assert nor.rule() == ["by the bits of x0, x2, x3:", "000 -> 1", "any other -> 0"]


def test_a_wide_parity_has_a_short_spectrum(rng):
    junta = wl.Junta.from_monomials(setlist.from_tuples([*range(40), (50, 70)], 80), 80, (1.0, -1.0))
    X = bits(rng, 100, 80)
    assert len(junta.spectrum()) == 4
    assert junta.spectrum()(X) == pytest.approx(junta(X))
    assert np.array_equal(junta(X) < 0, (X[:, :40].sum(axis=1) + X[:, 50] * X[:, 70]) % 2)


def test_a_spectrum_too_large_to_list_gives_its_top_and_the_rest():
    """x0 AND an inner product of 24 inputs: half of the weight is on two terms, and the rest on 2²⁵."""
    monomials = setlist.from_tuples([(0, i, i + 1) for i in range(1, 25, 2)], 30)
    spectrum = Fit(wl.Junta.from_monomials(monomials, 30, (1.0, -1.0)), "").spectrum
    assert spectrum.to_dict() == pytest.approx({(): 0.5, (0,): 0.5}, abs=0.03)
    assert spectrum.weight_left_out == pytest.approx(0.5, abs=0.03)
