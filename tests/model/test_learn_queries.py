import numpy as np
import pytest
from reference import Recorded, bits, character, cube, polynomial, random_function, random_terms, unexplained

import walshlearn as wl


def learn(function, n, **options):
    box = Recorded(function)
    model = wl.learn(wl.Oracle(box, n), random_state=0, **options)
    assert model.report.n_queries == box.rows <= options.get("budget", np.inf)
    return model


@pytest.mark.parametrize(
    ("n", "count", "degrees", "most"),
    [(200, 60, (1, 4), 700), (3000, 40, (1, 7), 1000), (90, 50, (30, 60), 1500), (40, 10, (1, 3), 250)],
)
def test_exactly_sparse_functions_of_any_degree(rng, n, count, degrees, most):
    terms = random_terms(rng, n, count, degrees)
    model = learn(polynomial(terms), n)
    assert model.spectrum.to_dict() == pytest.approx(terms)
    assert (model.report.status, model.report.method) == ("converged", "adaptive splitting")
    assert model.report.n_queries <= most


@pytest.mark.parametrize(
    ("sizes", "finish"),
    [
        (np.positive, lambda y: y.astype(np.float32)),
        (np.positive, lambda y: y.round(3)),
        (np.sign, lambda y: y.astype(int)),
        (lambda c: np.sign(c) * 1000 ** (0.5 - abs(c)), np.positive),
    ],
    ids=["float32", "three decimals", "equal integers", "spread"],
)
@pytest.mark.parametrize("n", [50, 400])
def test_awkward_values(rng, sizes, finish, n):
    terms = {inputs: sizes(c) for inputs, c in random_terms(rng, n, 30).items()}
    model = learn(lambda X: finish(polynomial(terms)(X)), n)
    assert model.spectrum.to_dict() == pytest.approx(terms, abs=1e-4)
    assert model.report.status == "converged"
    assert model.report.n_queries < 3000


def test_noise_is_recognised_and_the_search_stops(rng):
    terms = random_terms(rng, 50, 20)
    model = learn(lambda X: polynomial(terms)(X) + rng.normal(0, 1.4, len(X)), 50)
    assert set(model.spectrum) - {()} == set(terms)
    assert model.report.n_queries < 2000
    assert "noise" in model.report.notes[-1]


def test_noisy_terms_beyond_any_scan(rng):
    terms = random_terms(rng, 60, 10, (20, 40))
    model = learn(lambda X: polynomial(terms)(X) + rng.normal(0, 0.5, len(X)), 60)
    assert set(model.spectrum) - {()} == set(terms)


def test_a_dense_tail_leaves_the_large_terms(rng):
    terms, tail = random_terms(rng, 50, 20), random_function(50, 1)
    model = learn(lambda X: polynomial(terms)(X) + 0.1 * tail(X), 50, epsilon=0.01)
    assert model.spectrum.top(20).to_dict() == pytest.approx(terms, abs=0.02)
    assert model.report.status == "converged"
    assert model.report.n_queries < 1500
    unprompted = learn(lambda X: polynomial(terms)(X) + 0.1 * tail(X), 50)
    assert (set(unprompted.spectrum) - {()}, unprompted.report.status) == (set(terms), "approximate")
    assert unprompted.report.n_queries < 6000


def test_a_short_budget_still_finds_the_large_terms(rng):
    large = random_terms(rng, 60, 5, (1, 3))
    terms = {inputs: c / 50 for inputs, c in random_terms(rng, 60, 200).items()} | large
    model = learn(polynomial(terms), 60, budget=250)
    assert model.spectrum.top(5).to_dict() == pytest.approx(large, abs=0.1)
    assert model.report.status == "approximate"


def test_a_smooth_function_stops_at_epsilon(rng):
    weights, X = rng.normal(size=40) * 0.8 ** np.arange(40), bits(rng, 5000, 40)
    model = learn(lambda X: np.tanh((X - 0.5) @ weights), 40, epsilon=0.02)
    assert model.report.status == "converged"
    assert unexplained(model.predict(X), np.tanh((X - 0.5) @ weights)) < 0.02
    assert model.report.n_queries < 2500


def test_few_relevant_inputs_among_many(rng):
    inputs, table = np.sort(rng.choice(2000, 8, replace=False)), rng.normal(size=256)
    model = learn(lambda X: table[X[:, inputs] @ (1 << np.arange(8))], 2000)
    assert (model.hypothesis.variables, model.report.status) == (tuple(inputs), "converged")
    assert model.report.n_queries < 1000


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
@pytest.mark.parametrize("labels", [[0, 1], [-1.0, 1.0], [False, True], ["no", "yes"]])
def test_the_last_input_under_any_labels(rng, n, labels):
    model, X = learn(lambda X: np.array(labels)[X[:, -1]], n), bits(rng, 20, n)
    assert model.hypothesis.variables == (n - 1,)
    assert model.predict(X).tolist() == np.array(labels)[X[:, -1]].tolist()


@pytest.mark.parametrize("labels", [["no", "yes"], ["yes", "no"]])
def test_a_label_that_turns_up_late(rng, labels):
    def function(X):
        return np.array(labels)[X[:, :7].all(axis=1).astype(int)]

    X = np.hstack([cube(7), bits(rng, 128, 13)])
    assert np.array_equal(learn(function, 20).predict(X), function(X))


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e9), (1e-6, -1)])
def test_scale_and_shift_change_no_term(rng, scale, shift):
    terms = random_terms(rng, 80, 15)
    model = learn(lambda X: polynomial(terms)(X) * scale + shift, 80)
    assert {s: c / scale for s, c in model.spectrum.to_dict().items() if s} == pytest.approx(terms)
    assert model.report.n_queries < 1000


@pytest.mark.parametrize("value", [0, 3.5])
def test_a_constant(value):
    model = learn(lambda X: np.full(len(X), value), 100)
    assert (model.report.status, model.spectrum.to_dict()) == ("converged", {(): value} if value else {})


@pytest.mark.parametrize("shape", [np.positive, np.sign])
def test_a_random_function_is_failed_with_no_terms(shape):
    model = learn(lambda X: shape(random_function(40, 3)(X)), 40, budget=1200)
    assert (model.report.status, model.hypothesis.variables) == ("failed", ())


def test_limits_hold_for_exact_methods_too():
    model = learn(lambda X: character(X, (1, 2, 3)), 30, max_degree=2, budget=600)
    assert (model.report.status, len(model.hypothesis.variables)) == ("failed", 0)
    assert learn(lambda X: character(X, (1, 2, 3)), 4, max_degree=2, budget=16).spectrum.degree <= 2


def test_a_rare_event_is_never_called_exact():
    model = learn(lambda X: X.all(axis=1), 30)
    assert model.report.status == "converged"
    assert model.report.error_interval[1] > 0
    assert "missed" in model.report.notes[-1]


@pytest.mark.parametrize("n", [1, 3, 12])
def test_a_small_cube_is_exact_within_its_size(n):
    function = random_function(n, 0)
    model = learn(function, n, budget=1 << n)
    assert model.report.status == "exact"
    assert model.predict(cube(n)) == pytest.approx(function(cube(n)))


def test_a_small_noisy_cube_is_not_exact(rng):
    model = learn(lambda X: character(X, (0, 2)) + rng.normal(0, 0.3, len(X)), 4, budget=800)
    assert model.report.status == "approximate"
    assert model.spectrum[0, 2] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("budget", [16, 17, 40, 69, 75, 130, 300])
@pytest.mark.parametrize("kind", ["sparse", "two-valued", "noisy"])
def test_no_budget_is_exceeded(rng, budget, kind):
    exact = polynomial(random_terms(rng, 14, 6))
    function = {
        "sparse": exact,
        "two-valued": lambda X: exact(X) > 0,
        "noisy": lambda X: exact(X) + rng.normal(size=len(X)),
    }[kind]
    assert learn(function, 14, budget=budget).report.n_queries > 0


@pytest.mark.parametrize("budget", [0, 15])
def test_too_small_a_budget_names_the_minimum_before_any_query(budget):
    box = Recorded(lambda X: X[:, 0])
    with pytest.raises(wl.BudgetError, match="minimum is 16"):
        wl.learn(wl.Oracle(box, 50), budget=budget)
    assert box.rows == 0


def test_the_oracle_keeps_its_own_budget():
    oracle = wl.Oracle(random_function(30, 0), 30, budget=100)
    wl.learn(oracle, budget=5000, random_state=0)
    assert oracle.n_queries == 100


def test_a_box_may_spoil_its_argument_and_reuse_its_answer(rng):
    terms, answers = random_terms(rng, 70, 10), np.empty(10_000)

    def vandal(X):
        answers[: len(X)] = polynomial(terms)(X)
        X[:] = 1
        return answers[: len(X)]

    assert learn(vandal, 70).spectrum.to_dict() == pytest.approx(terms)


def test_the_seed_fixes_the_queries_whatever_the_workers(rng):
    inner, runs = polynomial(random_terms(rng, 30, 10)), []
    for n_jobs in (1, 2):
        box = Recorded(lambda X: np.tanh(inner(X) / 3))
        model = wl.learn(wl.Oracle(box, 30), budget=400, random_state=5, n_jobs=n_jobs)
        runs.append((np.vstack(box.batches).tolist(), model.spectrum.to_dict()))
    assert runs[0] == runs[1]
