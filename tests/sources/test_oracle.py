import numpy as np
import pytest
from reference import Recorded, bits

import walshlearn as wl


def test_the_budget_is_hard_and_queries_are_counted(rng):
    box = Recorded(lambda X: X.sum(axis=1))
    oracle = wl.Oracle(box, 5, budget=10, batch_size=4)
    X = bits(rng, 7, 5)
    assert oracle(X).tolist() == X.sum(axis=1).tolist()
    with pytest.raises(wl.BudgetError, match="10"):
        oracle(X)
    assert [len(batch) for batch in box.batches] == [4, 3]
    assert (oracle.n_queries, box.batches[0].dtype) == (7, np.uint8)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([1, np.nan, 3], "row 1 is nan"),
        ([1, 2, -np.inf], "row 2 is -inf"),
        ([1, None, 3], "row 1 is None"),
        (np.ones((3, 2)), r"\(3,\), got \(3, 2\)"),
        (1.0, r"\(3,\), got \(\)"),
        ([[1], [1, 2], [3]], "differ in shape"),
        ([1j, 1, 1], "complex"),
    ],
)
def test_bad_answers_are_named(reply, cause):
    with pytest.raises(wl.OracleError, match=cause):
        wl.Oracle(lambda X: reply, 2)(np.zeros((3, 2), int))


def test_a_column_of_answers_is_fine():
    assert wl.Oracle(lambda X: X[:, :1], 2)([[1, 0], [0, 1]]).tolist() == [1, 0]


@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt])
def test_answers_outlive_a_failure(failure):
    def fragile(X):
        if len(box.batches) == 3:
            raise failure
        return np.sin(X @ np.arange(40))

    box = Recorded(fragile)
    oracle = wl.Oracle(box, 40)
    with pytest.raises(failure):
        wl.learn(oracle, random_state=0)
    kept = oracle.examples()
    assert np.array_equal(kept.points.unpack(), np.vstack(box.batches[:2]))
    assert kept.values == pytest.approx(np.sin(kept.points.unpack() @ np.arange(40)))
