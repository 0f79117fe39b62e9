import numpy as np
import pytest
import shapiq
from matplotlib import pyplot
from reference import Recorded, polynomial, random_function, random_terms, sets_up_to
from shapiq.game import Game

import walshlearn as wl

INDICES = ["SII", "k-SII", "STII", "FSII", "FBII"]


class Table(Game):
    def __init__(self, table):
        self.table = table
        super().__init__(n_players=len(table).bit_length() - 1, normalize=False)

    def value_function(self, coalitions):
        assert coalitions.dtype == bool
        return self.table[coalitions @ (1 << np.arange(self.n_players))]


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("index", [*INDICES, "BII"])
def test_indices_agree_with_the_exact_computer(rng, index, order):
    game = Table(rng.normal(size=64))
    expected = shapiq.ExactComputer(game=game, n_players=6)(index, order)
    ours = wl.Spectrum.from_truth_table(game.table).interactions(index, order)
    approximated = wl.FourierApproximator(6, order, index).approximate(64, game)
    for inputs in sets_up_to(6, order)[1:]:
        assert (ours[inputs], approximated[inputs]) == pytest.approx((expected[inputs],) * 2, abs=1e-6)
    assert not approximated.estimated


def test_any_game_is_an_oracle(rng):
    game = Table(rng.normal(size=32))
    assert wl.learn(wl.Oracle(game)).spectrum.to_truth_table() == pytest.approx(game.table)


@pytest.mark.parametrize(("n", "budget"), [(10, 5), (10, 101), (30, 150)])
@pytest.mark.parametrize("index", ["SV", "k-SII", "STII", "FSII"])
def test_values_add_up_to_the_games_own(index, n, budget):
    function = random_function(n, 0)
    box = Recorded(lambda X: X[:, 0] * X[:, 1] + np.sqrt(X.sum(axis=1)) + 0.2 * function(X))
    values = wl.FourierApproximator(n, index=index, random_state=0).approximate(budget, box)
    asked = np.vstack(box.batches)
    assert values.estimation_budget == len(asked) == len(np.unique(asked, axis=0)) <= budget
    none, everyone = box(np.array([[False] * n, [True] * n]))
    assert values.baseline_value == pytest.approx(none)
    assert sum(value for inputs, value in values.dict_values.items() if inputs) == pytest.approx(everyone - none)


def test_effects_that_uniform_points_never_see(rng):
    """Only coalitions that hold nearly all of 20 players get the bonus."""
    terms = random_terms(rng, 20, 10, (1, 2))

    def game(X):
        return polynomial(terms)(X) + 8.0 * (X.sum(axis=1) >= 19)

    values = wl.FourierApproximator(20, index="SV", random_state=0).approximate(600, game)
    assert values.get_n_order_values(1) == pytest.approx(wl.Spectrum(terms, 20).shapley_values() + 0.4, abs=0.2)


def test_in_an_explainer_and_its_plots(rng):
    background, point = np.zeros((5, 12)), rng.uniform(1, 2, 12)
    explainer = shapiq.TabularExplainer(
        lambda X: X[:, 0] * X[:, 1] + X[:, 2],
        background,
        approximator=wl.FourierApproximator(12, random_state=0),
        imputer="baseline",
    )
    values = explainer.explain(point, budget=120)
    assert (values[0, 1], values[(2,)], values[3, 4]) == pytest.approx((point[0] * point[1], point[2], 0), abs=1e-3)
    assert values.plot_waterfall(show=False).get_yticklabels()
    assert values.plot_network(show=False)
    pyplot.close("all")
