import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import bits

import walshlearn as wl

COLUMNS = {
    "flag": ["yes", "No", "TRUE", "off"] * 10,
    "kind": ["cat", "dog"] * 20,
    "size": [1, 2, 4, 4] * 10,
    "mask": ["001", "110", "011", "100", "111"] * 8,
    "mutant": ["WT", "A79V;L104V", "L104V", "T9A", "WT"] * 8,
    "id": [f"run-{i}" for i in range(40)],
    "dose": np.linspace(0.1, 9, 40).tolist(),
}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_each_kind_of_column(frame):
    examples = wl.Examples(frame(COLUMNS), np.arange(40))
    assert examples.names == (
        *("flag", "kind=dog", "size=1", "size=2", "size=4"),
        *("mask[1]", "mask[2]", "mask[3]", "T9A", "A79V", "L104V"),
    )
    assert examples.points.unpack()[1].tolist() == [0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1]
    assert set(examples.encoding.unused) == {"id", "dose"}


def test_a_named_continuous_column_is_cut_at_thresholds():
    examples = wl.Examples(pd.DataFrame(COLUMNS), np.arange(40), inputs=["dose"])
    cuts = [float(name.removeprefix("dose>")) for name in examples.names]
    assert len(cuts) == 9
    assert np.array_equal(examples.points.unpack(), np.array(COLUMNS["dose"])[:, None] > cuts)


def test_new_rows_are_encoded_by_name_and_never_guessed_again():
    table = pd.DataFrame(COLUMNS)
    examples = wl.Examples(table, np.arange(40))
    one_row = table.iloc[[3], ::-1].drop(columns="id")
    assert np.array_equal(examples.encoding.apply(one_row).unpack(), examples.points.unpack()[[3]])
    with pytest.raises(wl.InputError, match=r"lacks.*kind"):
        examples.encoding.apply(one_row.drop(columns="kind"))
    for column, cell in [("size", 3), ("kind", "eel"), ("mask", "0011"), ("mutant", "G1C"), ("flag", "maybe")]:
        with pytest.raises(wl.InputError, match=f"column {column} holds '{cell}'"):
            examples.encoding.apply(one_row.assign(**{column: cell}))


@pytest.mark.parametrize("value", [0.5, np.nan])
@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_a_spoiled_bit_is_named(rng, value, wrap):
    X = bits(rng, 30, 3).astype(float)
    X[7, 2] = value
    with pytest.raises(wl.InputError, match=rf"column c holds '?{value}'? in row 7"):
        wl.Examples(wrap(X), np.arange(30), names=list("abc"))


@pytest.mark.parametrize(
    ("X", "y", "options", "cause"),
    [
        ([[0], [1]], [1, 2, 3], {}, r"expected shape \(2,\)"),
        ([[0], [1]], [1, np.nan], {}, "row 1 is nan"),
        ([[0], [1], [1]], ["a", "b", "c"], {}, "3 different labels"),
        ([0, 1], [1, 2], {}, "a row for each example"),
        (np.zeros((0, 3)), [], {}, "a row for each example"),
        ([[0, 1], [1]], [1, 2], {}, "differ in length"),
        ([[0, 1]], [1], {"names": ["a", "a"]}, "more than one column"),
        ([[0], [1]], [1, 2], {"weights": [1, -1]}, "negative"),
    ],
)
def test_bad_arguments(X, y, options, cause):
    with pytest.raises(wl.InputError, match=cause):
        wl.Examples(X, y, **options)
