import numpy as np
import pytest
from reference import Recorded, character, random_function

import walshlearn as wl
from walshlearn.fourier.goldreich_levin import proven_plan


def random_sets(rng, n, count):
    return [tuple(np.flatnonzero(rng.integers(0, 2, n)).tolist()) for _ in range(count)]


def near_both_thresholds(rng, n, gamma):
    """A ±1 function, so of full weight, with known coefficients just above γ and just below γ/2.

    It is the sign of g + u for a structureless uniform u, whose expectation is g.
    """
    sizes = [1.01 * gamma, -1.01 * gamma, 0.495 * gamma, -0.495 * gamma]
    terms, dither = dict(zip(random_sets(rng, n, 4), sizes)), random_function(n, rng)
    return terms, lambda X: np.sign(sum(c * character(X, s) for s, c in terms.items()) + dither(X))


def test_failure_rate_and_both_thresholds(rng):
    failures = 0
    for _ in range(40):
        terms, function = near_both_thresholds(rng, 100, 0.3)
        found = wl.goldreich_levin(wl.Oracle(function, 100), 0.3, 0.05, random_state=rng)
        failures += set(found) != {inputs for inputs, c in terms.items() if abs(c) >= 0.3}
    assert failures <= 2


def test_a_low_threshold_on_many_inputs(rng):
    terms, function = near_both_thresholds(rng, 130, 0.1)
    oracle = wl.Oracle(function, 130)
    found = wl.goldreich_levin(oracle, 0.1, 0.05, random_state=1)
    assert found.to_dict() == pytest.approx({s: c for s, c in terms.items() if abs(c) >= 0.1}, abs=0.025)
    assert oracle.n_queries <= proven_plan(130, 0.1, 0.05).n_queries(130) < 1_000_000


def test_as_many_heavy_sets_as_can_exist(rng):
    """An inner product of three pairs of parities has 64 coefficients of ±1/8."""
    parities = random_sets(rng, 100, 6)

    def bent(X):
        odd = [character(X, inputs) < 0 for inputs in parities]
        return 1.0 - 2 * (odd[0] & odd[1] ^ odd[2] & odd[3] ^ odd[4] & odd[5])

    found = wl.goldreich_levin(wl.Oracle(bent, 100), 0.125, random_state=0)
    assert np.abs(found.coefficients) == pytest.approx([0.125] * 64, abs=0.03)


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
def test_the_last_input_at_any_width(n):
    found = wl.goldreich_levin(wl.Oracle(lambda X: X[:, -1], n), 0.4, random_state=0)
    assert found.to_dict() == pytest.approx({(): 0.5, (n - 1,): -0.5}, abs=0.1)


def test_nothing_is_heavy_in_a_random_function():
    assert len(wl.goldreich_levin(wl.Oracle(random_function(100, 0), 100), 0.2, random_state=0)) == 0


def test_values_past_the_bound_are_refused_and_a_bound_rescales():
    oracle = wl.Oracle(lambda X: 1e9 * character(X, (2, 70)), 80)
    with pytest.raises(wl.OracleError, match="bound="):
        wl.goldreich_levin(oracle, 0.5)
    assert wl.goldreich_levin(oracle, 5e8, bound=1e9).to_dict() == pytest.approx({(2, 70): 1e9})


def test_a_short_budget_is_refused_before_any_query():
    box = Recorded(lambda X: X[:, 0])
    with pytest.raises(wl.BudgetError, match=f"{proven_plan(100, 0.1, 0.05).n_queries(100):,}"):
        wl.goldreich_levin(wl.Oracle(box, 100, budget=1000), 0.1, 0.05)
    assert box.rows == 0
