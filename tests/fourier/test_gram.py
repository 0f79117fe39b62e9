import numpy as np
import pytest
from reference import bits, character, random_terms

from walshlearn.fourier.gram import gram, weight_classes
from walshlearn.fourier.regression.posterior import Gaussians, solve
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits


@pytest.mark.parametrize("m", [5, 700, 70_000])
def test_gram_is_the_matrix_product(rng, m):
    X, terms, weights = bits(rng, m, 70), random_terms(rng, 70, 11, (0, 5)), rng.choice([1.0, 3.0, 50.0], m)
    design, sets = np.array([character(X, inputs) for inputs in terms]), setlist.from_tuples(terms, 70)
    assert np.array_equal(gram(Bits.pack(X), sets), design @ design.T)
    assert gram(Bits.pack(X), sets, weight_classes(weights)) == pytest.approx((design * weights) @ design.T)


@pytest.mark.parametrize(("m", "count", "uneven"), [(60, 20, False), (60, 20, True), (20, 60, True)])
def test_the_posterior_in_each_form_is_the_textbook_one(rng, m, count, uneven):
    X, terms = bits(rng, m, 12), random_terms(rng, 12, count)
    observed = Gaussians(rng.normal(size=m), rng.uniform(0.5, 2, m) if uneven else np.ones(m))
    prior = Gaussians(rng.normal(size=count), rng.uniform(0.1, 1, count))
    design = np.array([character(X, inputs) for inputs in terms])

    def mean(rows):
        weighted = design[:, rows] / observed.variance[rows]
        precision = weighted @ design[:, rows].T + np.diag(1 / prior.variance)
        return np.linalg.solve(precision, weighted @ observed.mean[rows] + prior.mean / prior.variance)

    posterior = solve(Bits.pack(X), observed, setlist.from_tuples(terms, 12), prior)
    assert posterior.coefficients == pytest.approx(mean(np.arange(m)))
    if uneven:
        assert posterior.rows.mean[0] == pytest.approx(mean(np.arange(1, m)) @ design[:, 0])
