import itertools

import numpy as np
import pytest
from reference import Recorded, bits, character, cube, random_function

import walshlearn as wl


def hidden(table, inputs):
    return lambda X: np.asarray(table)[X[:, inputs] @ (1 << np.arange(len(inputs)))]


def relevant(table, inputs):
    table, index = np.asarray(table), np.arange(len(table))
    return tuple(sorted(int(i) for k, i in enumerate(inputs) if (table != table[index ^ 1 << k]).any()))


def assert_learned(table, X, method, rng):
    r = len(table).bit_length() - 1
    inputs = rng.choice(X.shape[1], r, replace=False)
    model = wl.learn_junta(wl.Examples(X, hidden(table, inputs)(X)), method=method, random_state=0)
    everywhere = bits(rng, len(table), X.shape[1])
    everywhere[:, inputs] = cube(r)
    assert model.hypothesis.variables == relevant(table, inputs), table
    assert np.array_equal(model.predict(everywhere), table), table
    assert model.report.status == "converged"


@pytest.mark.parametrize("method", ["fourier", "mos"])
def test_every_function_of_three_inputs(rng, method):
    X = bits(rng, 9000, 70)
    for table in itertools.product([0, 1], repeat=8):
        assert_learned(table, X, method, rng)


def awkward(r):
    Z = cube(r)
    return [
        Z.sum(axis=1) % r == 0,  # All equal: unbalanced, with no coefficient of degree 1.
        Z.sum(axis=1) % 3 == 0,
        Z.all(axis=1),
        Z[:, 0] & Z[:, 1:].sum(axis=1) % 2,  # The others show only once the first is fixed.
        np.where(Z[:, 0], Z[:, 1], Z[:, 2:].sum(axis=1) % 2),
        Z[:, 0] ^ Z[:, 1:].all(axis=1),
        (Z[:, 2:].sum(axis=1) + Z[:, 0] * Z[:, 1]) % 2,
        Z.sum(axis=1) % 2,
    ]


@pytest.mark.parametrize("method", ["fourier", "mos", "auto"])
@pytest.mark.parametrize("r", [4, 5, 6])
def test_random_and_awkward_functions_of_more_inputs(rng, method, r):
    X = bits(rng, 12_000, 70)
    for table in [*awkward(r), *rng.integers(0, 2, (10, 1 << r))]:
        assert_learned(np.asarray(table, int), X, method, rng)


@pytest.mark.parametrize("method", ["mos", "auto"])
def test_polynomials_far_beyond_any_scan(rng, method):
    X, fresh = bits(rng, 6000, 80), bits(rng, 500, 80)

    def rule(X):
        return (1 + X[:, 30:70].sum(axis=1) + X[:, 3] * X[:, 79]) % 2

    model = wl.learn_junta(wl.Examples(X, rule(X)), method=method, random_state=0)
    assert np.array_equal(model.predict(fresh), rule(fresh))
    assert "(x3 AND x79)" in str(model.hypothesis)
    assert len(model.spectrum) == 5


@pytest.mark.parametrize("learner", [wl.learn_junta, wl.learn_parity, wl.learn])
@pytest.mark.parametrize(("size", "noise"), [(6, 0), (6, 0.1), (4, 0.3), (35, 0.01)])
def test_parities_with_flipped_labels(rng, learner, size, noise):
    X, inputs = bits(rng, 10_000, 70), tuple(np.sort(rng.choice(70, size, replace=False)))
    truth = np.where(character(X, inputs) > 0, "odd one out", "even")
    model = learner(
        wl.Examples(X, np.where(rng.random(10_000) < noise, np.where(truth == "even", "odd one out", "even"), truth)),
        random_state=0,
    )
    assert model.hypothesis.variables == inputs
    assert np.array_equal(model.predict(X), truth)
    assert model.report.error == pytest.approx(noise, abs=0.04)


def test_a_noisy_table_and_real_values(rng):
    X, inputs, table = bits(rng, 10_000, 100), [7, 20, 64, 65, 99], rng.normal(size=32)
    y = hidden(table, inputs)(X)
    exact = wl.learn_junta(wl.Examples(X, y), random_state=0)
    assert exact.predict(X) == pytest.approx(y)
    noisy = wl.learn_junta(wl.Examples(X, y + rng.normal(size=10_000)), random_state=0)
    assert noisy.hypothesis.variables == tuple(inputs)
    assert noisy.predict(X) == pytest.approx(y, abs=0.25)
    flipped = wl.learn_junta(wl.Examples(X, (y > 0) ^ (rng.random(10_000) < 0.2)), random_state=0)
    assert np.array_equal(flipped.predict(X), y > 0)


def test_cells_that_no_example_reached_are_filled_and_counted(rng):
    X, fresh = bits(rng, 3000, 40), bits(rng, 5000, 40)
    model = wl.learn_junta(wl.Examples(X, X[:, :11].sum(axis=1) > 5), random_state=0)
    unseen = 2048 - len(np.unique(X[:, :11], axis=0))
    assert f"No example reached {unseen} of the table's 2,048 cells" in model.report.notes[0]
    assert np.mean(model.predict(fresh) != (fresh[:, :11].sum(axis=1) > 5)) < 0.01


def test_r_caps_the_inputs(rng):
    X = bits(rng, 3000, 30)
    assert len(wl.learn_junta(wl.Examples(X, X[:, :5].sum(axis=1) > 2), r=3).hypothesis.variables) == 3


@pytest.mark.parametrize("learner", [wl.learn_junta, wl.learn_parity])
def test_failure_says_what_was_ruled_out(rng, learner):
    model = learner(wl.Examples(bits(rng, 10_000, 100), rng.integers(0, 2, 10_000)), time_limit=1, random_state=0)
    assert (model.report.status, model.hypothesis.variables) == ("failed", ())
    assert "ruled out any parity of up to" in model.report.notes[-1]
    assert "time limit" in model.report.notes[-1]


@pytest.mark.parametrize("learner", [wl.learn_junta, wl.learn])
def test_binary_search_among_many_inputs(rng, learner):
    inputs, table = rng.choice(5000, 9, replace=False), rng.integers(0, 2, 512)
    model, X = learner(wl.Oracle(hidden(table, inputs), 5000), random_state=0), bits(rng, 300, 5000)
    assert model.hypothesis.variables == relevant(table, inputs)
    assert np.array_equal(model.predict(X), hidden(table, inputs)(X))
    assert model.report.n_queries < 1500


def test_a_rarely_relevant_input_is_found_through_the_check():
    def rule(X):
        return X[:, 0] ^ X[:, 100:107].all(axis=1)

    assert wl.learn_junta(wl.Oracle(rule, 200), random_state=1).hypothesis.variables == (0, *range(100, 107))


def test_boxes_that_binary_search_cannot_finish(rng):
    wide = wl.learn_junta(wl.Oracle(lambda X: X[:, :40].sum(axis=1) % 2, 100), random_state=0)
    noisy = wl.learn_junta(
        wl.Oracle(lambda X: X[:, 3] ^ X[:, 9] ^ (rng.random(len(X)) < 0.1), 50),
        budget=1000,
        time_limit=2,
        random_state=0,
    )
    assert (wide.hypothesis.variables, noisy.hypothesis.variables) == (tuple(range(40)), (3, 9))


CORRUPTIONS = {
    "none": lambda X: np.zeros(len(X), bool),
    "scattered": lambda X: random_function(90, 5)(X) > 0.6,
    # Every flip of input 0, 1 or 2 that can touch this subcube does, which is the worst case for their votes.
    "aimed": lambda X: X[:, :3].all(axis=1) | (X[:, :4] == 0).all(axis=1),
}


@pytest.mark.parametrize("corruption", [None, 0.2])
@pytest.mark.parametrize("kind", CORRUPTIONS)
def test_a_corrupted_parity_from_queries(rng, kind, corruption):
    inputs = (0, *np.flatnonzero(rng.integers(0, 2, 87)) + 3)
    oracle = wl.Oracle(lambda X: (character(X, inputs) > 0) ^ CORRUPTIONS[kind](X), 90)
    model, X = wl.learn_parity(oracle, corruption=corruption, random_state=0), bits(rng, 100, 90)
    assert np.array_equal(model.predict(X), character(X, inputs) > 0)
    assert oracle.n_queries < (1000 if (kind, corruption) == ("none", None) else 50_000)


def test_decoding_refuses_a_short_budget_and_fails_on_noise():
    box = Recorded(lambda X: random_function(40, 0)(X) > 0)
    with pytest.raises(wl.BudgetError, match="needs at least"):
        wl.learn_parity(wl.Oracle(box, 40), corruption=0.2, budget=1000)
    assert box.rows == 0
    assert wl.learn_parity(wl.Oracle(box, 40), budget=5000, random_state=0).report.status == "failed"


def test_the_public_parity_table(data):
    model = wl.learn(wl.read_table(data / "tables/parity5+5.tsv.gz", "target"), random_state=0)
    assert "Bit 2 XOR Bit 3 XOR Bit 4 XOR Bit 6 XOR Bit 8" in str(model)
