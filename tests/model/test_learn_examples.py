import numpy as np
import pytest
from reference import bits, character, cube, polynomial, random_terms, unexplained

import walshlearn as wl
from walshlearn.functions.links import Exponential, Saturating
from walshlearn.learners.fit import constant_fit
from walshlearn.model.validation import select

TERMS = {(): 2.0, (0,): 1.0, (1, 4): -0.75, (2, 3, 7): 0.5}


def learn(X, y, **options):
    return wl.learn(wl.Examples(X, y), random_state=0, **options)


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
def test_the_last_input_is_found(rng, n):
    X = bits(rng, 200, n)
    model = learn(X, 3.0 * X[:, -1])
    assert model.spectrum.to_dict() == pytest.approx({(): 1.5, (n - 1,): -1.5})
    assert model.report.status == ("exact" if n == 1 else "converged")


def test_labels_come_back_as_they_were_given(rng):
    X, fresh = bits(rng, 300, 30), bits(rng, 200, 30)
    for labels in ([0, 1], [-1, 1], [False, True], ["no", "yes"], [2.5, 7.0]):
        model = learn(X, np.array(labels)[X[:, 3] & X[:, 20]])
        expected = np.array(labels)[fresh[:, 3] & fresh[:, 20]]
        low, high = (-1, 1) if labels[0] == "no" else map(float, labels)
        assert model.hypothesis.variables == (3, 20)
        assert model.spectrum[3, 20] == pytest.approx((high - low) / 4)
        assert model.predict(fresh).dtype == expected.dtype
        assert np.array_equal(model.predict(fresh), expected)


def test_a_row_of_ones_is_read_as_it_was_fitted(rng):
    X = bits(rng, 100, 10)
    assert learn(1 - 2 * X.astype(int), X[:, 2] * 5.0 + X[:, 4]).predict(np.ones((1, 10))) == pytest.approx([0])
    assert learn(X, X[:, 2] * 5.0 + X[:, 4]).predict(np.ones((1, 10))) == pytest.approx([6])


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e9), (1e-6, -1)])
def test_scale_and_shift_change_no_term(rng, scale, shift):
    X = bits(rng, 200, 20)
    model = learn(X, polynomial(TERMS)(X) * scale + shift)
    found = {inputs: c / scale for inputs, c in model.spectrum.to_dict().items() if inputs}
    assert found == pytest.approx({inputs: c for inputs, c in TERMS.items() if inputs})
    assert model.report.status == "converged"


@pytest.mark.parametrize("value", [0, -2.5, "same"])
def test_a_constant(rng, value):
    X = bits(rng, 50, 20)
    model = learn(X, [value] * 50)
    assert (model.report.status, model.report.error, model.hypothesis.variables) == ("converged", 0, ())
    assert model.predict(X[:2]).tolist() == [value] * 2


@pytest.mark.parametrize("labels", [np.sign, np.exp, np.positive])
def test_noise_is_failed_with_no_terms(rng, labels):
    model = learn(bits(rng, 300, 25), labels(rng.normal(size=300)))
    assert (model.report.status, model.hypothesis.variables) == ("failed", ())


def test_no_cap_on_degree_unless_asked(rng):
    X = bits(rng, 400, 14)
    y = character(X, range(9)) + 0.5 * character(X, (2,))
    assert learn(X, y).spectrum.to_dict() == pytest.approx({tuple(range(9)): 1, (2,): 0.5})
    capped = learn(X, y, max_degree=2)
    assert capped.spectrum.degree <= 2
    assert capped.report.status == "approximate"
    assert learn(X, character(X, (1, 2, 3)), max_degree=2).report.status == "failed"


def test_max_terms_keeps_the_largest(rng):
    X = bits(rng, 300, 12)
    assert set(learn(X, polynomial(TERMS)(X) + rng.normal(0, 0.1, 300), max_terms=3).spectrum) == {(), (0,), (1, 4)}
    assert len(learn(cube(8), polynomial(TERMS)(cube(8)), max_terms=2).spectrum) == 2


def test_noisy_terms_with_honest_standard_errors(rng):
    terms, X = random_terms(rng, 40, 25), bits(rng, 1500, 40)
    y = polynomial(terms)(X)
    model = learn(X, y + rng.normal(0, 1, 1500))
    assert set(model.spectrum) - {()} == set(terms)
    z_scores = [(model.spectrum[s] - c) / model.standard_errors[s] for s, c in terms.items()]
    assert 0.6 < np.std(z_scores) < 1.5
    assert model.report.error_interval[0] < 1.04 / (y.var() + 1) < model.report.error_interval[1]


def test_epsilon_decides_the_status(rng):
    X = bits(rng, 400, 10)
    y = polynomial(TERMS)(X) + rng.normal(0, 0.2, 400)
    assert [learn(X, y, epsilon=e).report.status for e in (0.1, 0.001)] == ["converged", "approximate"]


def test_columns_that_share_a_strong_factor(rng):
    """Each row has its own rate of ones, so nearly all parities are correlated."""
    X = (rng.random((2400, 40)) < rng.random((2400, 1))).astype(np.uint8)
    y = sum(tree(X) for tree in (wl.families.random_tree(40, 6, 3, random_state=rng) for _ in range(15)))
    model = learn(X[:400], y[:400])
    assert unexplained(model.predict(X[400:]), y[400:]) < 0.2


def test_a_skewed_design(rng):
    """Each of 150 mutations is in about one row of thirty."""
    X, effects = ((rng.random((2500, 150)) < 1 / 30).astype(np.uint8), rng.normal(size=150) * (rng.random(150) < 0.3))
    y = X @ effects
    model = learn(X[:1000], y[:1000] + rng.normal(0, 0.2, 1000))
    assert unexplained(model.predict(X[1000:]), y[1000:]) < 0.02


@pytest.mark.parametrize(("shape", "kind"), [(np.exp, Exponential), (lambda f: np.maximum(f, 0.0), Saturating)])
def test_a_link_is_chosen_where_it_helps(rng, shape, kind):
    X = bits(rng, 1250, 16)
    inner = (1.0 - 2 * X) @ rng.normal(0, 0.35, 16)
    model = learn(X[:250], shape(inner[:250] + rng.normal(0, 0.02, 250)))
    assert isinstance(model.link, kind)
    assert unexplained(model.predict(X[250:]), shape(inner[250:])) < 0.01
    assert np.array_equal(model.predict(X), model.link(model.spectrum(X)))


def test_the_whole_cube_is_exact_only_without_noise(rng):
    X, y = cube(8), polynomial(TERMS)(cube(8))
    exact, noisy = learn(X[::-1], y[::-1]), y + rng.normal(0, 0.1, 256)
    assert (exact.report.status, exact.spectrum.to_dict()) == ("exact", pytest.approx(TERMS))
    assert learn(X, noisy).report.status == "approximate"
    assert learn(X, noisy, epsilon=0).predict(X) == pytest.approx(noisy)


def test_replicates_are_never_on_both_sides(rng):
    X = bits(rng, 60, 30).repeat(3, axis=0)
    seen = []

    def spy(examples, rng):
        seen.append({row.tobytes() for row in examples.points.unpack()})
        assert len(examples) == 3 * len(seen[-1])
        return constant_fit(examples.values, 30, "spy")

    select([spy], wl.Examples(X, rng.normal(size=180)), rng, 1)
    assert sorted(map(len, seen)) == [48] * 5 + [60]
    assert learn(X, rng.normal(size=60).repeat(3)).report.status == "failed"


def test_replicates_of_a_small_factorial(rng):
    X = cube(3).repeat(20, axis=0)
    model = learn(X, character(X, (0, 1, 2)) + rng.normal(0, 0.3, 160))
    assert model.spectrum[0, 1, 2] == pytest.approx(1, abs=0.1)
    assert model.report.status == "approximate"


def test_weights_discount_rows(rng):
    X = bits(rng, 400, 12)
    spreads = np.where(np.arange(400) < 100, 0.05, 5.0)
    model = wl.learn(wl.Examples(X, polynomial(TERMS)(X) + rng.normal(0, spreads), weights=spreads**-2), random_state=0)
    assert unexplained(model.predict(X), polynomial(TERMS)(X)) < 0.002


def test_columns_that_cannot_be_told_apart(rng):
    X, level = bits(rng, 200, 9), rng.integers(0, 3, 200)
    X[:, 4], X[:, 5], X[:, 6:] = X[:, 0], 1 - X[:, 1], level[:, None] == np.arange(3)
    y = X[:, 0] + 2.0 * X[:, 5] + level**2
    model = learn(X, y)
    assert model.predict(X) == pytest.approx(y, abs=1e-6)
    for group in ("x0, x4", "x1, x5", "x6, x7, x8"):
        assert any(group in note and "cannot be told apart" in note for note in model.report.notes)


def test_a_function_that_is_not_sparse_says_so(rng):
    X = bits(rng, 300, 20)
    signs = 1.0 - 2 * X
    model = learn(X, np.einsum("ri,ij,rj->r", signs, rng.normal(size=(20, 20)), signs) + rng.normal(0, 2, 300))
    assert any("not look sparse" in note for note in model.report.notes)


def test_the_seed_fixes_the_result_whatever_the_workers(rng):
    X = bits(rng, 200, 12)
    y, state = np.tanh(polynomial(TERMS)(X) - 2) + rng.normal(0, 0.05, 200), np.random.get_state()[1]  # noqa: NPY002
    one, two = (learn(X, y, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert (one.spectrum.to_dict(), one.report) == (two.spectrum.to_dict(), two.report)
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_a_table_too_large_to_cross_validate(rng):
    terms, X = random_terms(rng, 30, 8), bits(rng, 45_000, 30)
    model = learn(X, polynomial(terms)(X) + rng.normal(size=45_000))
    assert set(model.spectrum) - {()} == set(terms)
    assert "set aside" in model.report.check


@pytest.mark.parametrize("m", [2, 3, 5, 9])
def test_tiny_tables_give_a_verdict(rng, m):
    model = learn(cube(5)[rng.permutation(32)[:m]], rng.normal(size=m))
    assert (model.report.status, model.report.n_rows) == ("failed", m)


def test_a_real_landscape(data):
    model = wl.learn(wl.read_table(data / "tables/Phillips2021_CR6261_h1.csv", "fitness"), random_state=0)
    assert model.encoding.names == tuple(f"pos{i}" for i in range(1, 12))
    assert model.report.error <= 0.03
