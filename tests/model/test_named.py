import numpy as np
import pytest
from reference import bits, character, cube, polynomial, random_terms

import walshlearn as wl


def majority(X):
    return np.where(X[:, [3, 40, 41, 66, 69]].sum(axis=1) > 2, -1, 1)


def source(kind, function, n, rng, m=4000):
    X = bits(rng, m, n)
    return wl.Examples(X, function(X)) if kind == "examples" else wl.Oracle(function, n, budget=m)


@pytest.mark.parametrize("kind", ["examples", "oracle"])
def test_low_degree_finds_the_weight_below_its_degree(rng, kind):
    model = wl.learn_low_degree(source(kind, majority, 70, rng), degree=1, random_state=0)
    assert [model.spectrum[i] for i in (3, 40, 41, 66, 69)] == pytest.approx([3 / 8] * 5, abs=0.06)
    assert (model.spectrum.degree, model.report.error, model.report.status) == (1, 0, "converged")


@pytest.mark.parametrize("kind", ["examples", "oracle"])
def test_a_parity_above_the_degree_is_failed(rng, kind):
    model = wl.learn_low_degree(source(kind, lambda X: character(X, (1, 2, 3)), 30, rng), degree=2, random_state=0)
    assert (model.report.status, model.hypothesis.variables) == ("failed", ())


def test_an_influence_bound_sets_the_degree(rng):
    examples = source("examples", lambda X: character(X, (5, 20, 39)), 40, rng)
    model = wl.learn_low_degree(examples, influence=3, epsilon=0.1, random_state=0)
    assert model.spectrum.to_dict() == pytest.approx({(5, 20, 39): 1})
    assert wl.learn_low_degree(examples, influence=0.1, epsilon=0.1, random_state=0).report.status == "failed"


def test_low_degree_on_a_whole_cube_truncates_the_spectrum():
    terms = {(): 1.0, (0, 1): 2.0, (2,): 0.01, (3, 4, 5): 0.5}
    examples = wl.Examples(cube(8), polynomial(terms)(cube(8)))
    assert wl.learn_low_degree(examples, degree=3).report.status == "exact"
    truncated = wl.learn_low_degree(examples, degree=2, random_state=0).spectrum
    assert truncated.to_dict() == pytest.approx({(): 1.0, (0, 1): 2.0, (2,): 0.01})


@pytest.mark.parametrize("kind", ["examples", "oracle"])
def test_known_sets(rng, kind):
    terms = random_terms(rng, 100, 12, (10, 60))
    model = wl.learn_concentrated(source(kind, polynomial(terms), 100, rng), sets=[*terms, (0,)], random_state=0)
    assert model.spectrum.to_dict() == pytest.approx(terms | {(0,): 0})
    assert model.report.status == "converged"


@pytest.mark.parametrize("hint", [{"size": 4}, {"l1_norm": 2}])
def test_unknown_sets_from_queries(rng, hint):
    """A majority of three wide parities has four coefficients of ±1/2."""
    parities, X = random_terms(rng, 100, 3, (30, 60)), bits(rng, 2000, 100)
    function = lambda X: np.sign(sum(character(X, inputs) for inputs in parities))  # noqa: E731
    model = wl.learn_concentrated(wl.Oracle(function, 100), epsilon=0.02, random_state=0, **hint)
    assert model.report.status == "converged"
    assert np.array_equal(model.predict(X), function(X))


def test_small_terms_are_reached_through_the_residual(rng):
    terms = {inputs: c * 0.4**k for k, (inputs, c) in enumerate(random_terms(rng, 70, 10, (5, 30)).items())}
    model = wl.learn_concentrated(wl.Oracle(polynomial(terms), 70), size=10, random_state=0)
    assert model.spectrum.to_dict() == pytest.approx(terms)
    assert model.report.n_queries < 50_000


def test_bad_arguments(rng):
    examples = wl.Examples(bits(rng, 20, 500), rng.normal(size=20))
    for call, cause in [
        (lambda: wl.learn_low_degree(examples), "degree or influence"),
        (lambda: wl.learn_low_degree(examples, degree=-1), "degree must be"),
        (lambda: wl.learn_low_degree(examples, degree=12), "the limit"),
        (lambda: wl.learn_concentrated(examples, size=3), "need an Oracle"),
        (lambda: wl.learn_concentrated(examples, sets=[(500,)]), "outside"),
        (lambda: wl.learn(examples, epsilon=2), "epsilon must be"),
        (lambda: wl.learn(examples, n_jobs=0), "n_jobs"),
        (lambda: wl.learn(examples, random_state="x"), "random_state"),
        (lambda: wl.learn(np.zeros((3, 3))), "Examples"),
    ]:
        with pytest.raises(wl.WalshlearnError, match=cause):
            call()
