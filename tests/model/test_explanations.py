import numpy as np
import pandas as pd
import pytest
from reference import bits

import walshlearn as wl


@pytest.mark.parametrize(("n", "scale"), [(10, "y"), (24, "log y")])
def test_behind_a_link_the_scale_is_y_or_is_named(rng, n, scale):
    X, effects = bits(rng, 200, n), rng.uniform(0.3, 0.8, n) * rng.choice([-1, 1], n)
    model = wl.learn(wl.Examples(X, np.exp(X @ effects)), random_state=0)
    values = model.interactions("Moebius", 1)
    assert values.scale == scale
    assert f"scale of {scale}," in str(values)
    assert [values[i] for i in range(n)] == pytest.approx(np.expm1(effects) if scale == "y" else effects, abs=1e-3)
    assert model.maximise().x.tolist() == (effects > 0).tolist()
    assert model.minimise().value == pytest.approx(np.exp(effects[effects < 0].sum()), rel=1e-3)


def test_the_best_setting_is_one_that_a_row_could_have(rng):
    table = pd.DataFrame(
        {
            "codec": rng.choice(["a", "b", "c"], 300),
            "mutant": rng.choice(["WT", "A5V", "A5T", "G9C", "A5V;G9C"], 300),
            **{f"b{i}": rng.integers(0, 2, 300) for i in range(4)},
        }
    )
    y = table.codec.map({"a": 0, "b": 2, "c": 3}) + table.mutant.map(
        {"WT": 0, "A5V": 1, "A5T": 2, "G9C": 4, "A5V;G9C": 5}
    )
    model = wl.learn(wl.Examples(table, y), max_degree=1, random_state=0)
    best = model.maximise()
    assert [name for name, bit in zip(model.names, best.x) if bit] == ["codec=c", "A5T", "G9C"]
    assert best.value == pytest.approx(9)
