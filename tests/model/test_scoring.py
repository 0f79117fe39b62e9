import numpy as np
import pytest
from scipy.stats import binomtest

from walshlearn.model.scoring import HeldOut
from walshlearn.sources.target import Target


@pytest.mark.parametrize("wrong", [0, 7, 40])
def test_an_error_rate_has_the_exact_binomial_interval(wrong):
    values = np.arange(200) % 2.0
    score = HeldOut.independent(values, Target(np.array([0, 1]))).score(
        np.where(np.arange(200) < wrong, 1 - values, values)
    )
    assert score.error == pytest.approx(wrong / 200)
    assert score.interval == pytest.approx(tuple(binomtest(wrong, 200).proportion_ci()))


@pytest.mark.parametrize("m", [50, 500])
@pytest.mark.parametrize("noise", ["normal", "laplace", "uniform"])
def test_the_interval_for_a_share_of_variance_holds_about_95_in_100(rng, m, noise):
    variance = {"normal": 1, "laplace": 2, "uniform": 1 / 3}[noise]
    truth, held = variance / (9 + variance), 0
    for _ in range(600):
        signal = rng.normal(0, 3, m)
        errors = rng.uniform(-1, 1, m) if noise == "uniform" else getattr(rng, noise)(0, 1, m)
        low, high = HeldOut.independent(signal + errors, Target()).score(signal).interval
        held += low <= truth <= high
    assert 0.92 <= held / 600 <= 0.99
