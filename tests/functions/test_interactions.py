import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import bits, cube, polynomial, random_terms

import walshlearn as wl


def game(function, n):
    return wl.Spectrum.from_truth_table(function(cube(n).astype(float)))


def test_the_baseline_is_not_the_mean():
    spectrum = game(lambda X: 5 + 2 * X[:, 0] + 3 * X[:, 0] * X[:, 1], 3)
    assert (spectrum.baseline, spectrum.interactions().baseline, spectrum[()]) == (5, 5, 6.75)
    assert spectrum.shapley_values().tolist() == [3.5, 1.5, 0]
    assert spectrum.moebius() == {(0, 1): 3, (0,): 2}
    assert (spectrum.moebius()[1, 0], spectrum.moebius()[2], spectrum.moebius(1)[0, 1]) == (3, 0, 0)


def test_majority_of_three():
    spectrum = game(lambda X: X.sum(axis=1) > 1, 3)
    assert spectrum.shapley_values() == pytest.approx([1 / 3] * 3)
    assert spectrum.banzhaf_values() == pytest.approx([1 / 2] * 3)


@pytest.mark.parametrize(
    ("index", "single", "pair"),
    [
        ("SII", 1 / 3, 1 / 2),
        ("k-SII", -1 / 6, 1 / 2),
        ("FSII", -1 / 6, 1 / 2),
        ("FBII", -1 / 4, 1 / 2),
        ("STII", 0, 1 / 3),
    ],
)
def test_and_of_three(index, single, pair):
    values = game(lambda X: X.all(axis=1), 3).interactions(index, 2)
    assert [values[0], values[2], values[0, 1], values[1, 2]] == pytest.approx([single, single, pair, pair])


def test_many_inputs_and_few_terms():
    spectrum = wl.Spectrum({(): 0.25, (0,): -0.25, (1999,): -0.25, (0, 1999): 0.25}, 2000)
    assert spectrum.shapley_values().tolist() == [0.5, *[0] * 1998, 0.5]
    assert spectrum.interactions("FSII", 3) == {(0, 1999): 1}


@pytest.mark.parametrize("degree", [60, 61])
def test_one_wide_parity(degree):
    spectrum, total = wl.Spectrum({tuple(range(degree)): 1}, 100), -2 * (degree % 2)
    assert spectrum.shapley_values()[:degree] == pytest.approx([total / degree] * degree)
    for index in ("k-SII", "STII", "FSII"):
        assert sum(spectrum.interactions(index, 2).values()) == pytest.approx(total, abs=1e-9)
    assert spectrum.moebius(sets=[range(50), (99,)]) == {tuple(range(50)): 2.0**50, (99,): 0}
    with pytest.raises(wl.TooLargeError, match="lower the order"):
        spectrum.moebius()


@given(st.integers(0, 999))
def test_moebius_coefficients_rebuild_the_function(seed):
    table = np.random.default_rng(seed).normal(size=32)
    effects = wl.Spectrum.from_truth_table(table).moebius()
    assert effects.baseline + sum(c * cube(5)[:, list(s)].all(axis=1) for s, c in effects.items()) == pytest.approx(
        table
    )


@given(st.integers(0, 999))
def test_optima_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    terms = random_terms(rng, 10, rng.integers(1, 12), (0, 4))
    spectrum, table = wl.Spectrum(terms, 10), polynomial(terms)(cube(10))
    for best, expected in ((spectrum.maximise(), table.max()), (spectrum.minimise(), table.min())):
        assert best.exact
        assert (best.value, polynomial(terms)(best.x[None])[0]) == pytest.approx((expected, expected))


def test_annealing_finds_a_planted_optimum(rng):
    planted, terms = bits(rng, 1, 300), random_terms(rng, 300, 1200, (1, 3))
    spectrum = wl.Spectrum({s: abs(c) * polynomial({s: 1})(planted)[0] for s, c in terms.items()}, 300)
    best = spectrum.maximise()
    assert (best.value, best.exact) == (pytest.approx(spectrum.l1_norm()), False)
