import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import bits, cube, polynomial, random_terms, sample_means

import walshlearn as wl

TABLES = st.integers(1, 6).flatmap(lambda n: st.lists(st.integers(-5, 5), min_size=1 << n, max_size=1 << n))


@given(TABLES)
def test_truth_tables_against_the_definitions(table):
    table, spectrum = np.array(table, float), wl.Spectrum.from_truth_table(table)
    n, index = spectrum.n, np.arange(len(table))
    expected = {inputs: c for inputs, c in sample_means(cube(n), table, n).items() if c}
    assert spectrum.to_dict() == pytest.approx(expected)
    assert spectrum.to_truth_table() == pytest.approx(table)
    assert spectrum(cube(n)) == pytest.approx(table)
    assert spectrum.influences() == pytest.approx([np.mean((table - table[index ^ 1 << i]) ** 2) / 4 for i in range(n)])
    assert spectrum.weight_by_degree().sum() == pytest.approx(np.mean(table**2))
    assert spectrum.l1_norm() == pytest.approx(sum(map(abs, expected.values())))
    distances = np.bitwise_count(index[:, None] ^ index).astype(int)
    assert spectrum.noise_stability(0.4) == pytest.approx(
        table @ (0.3**distances * 0.7 ** (n - distances)) @ table / len(table)
    )


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
def test_evaluation_and_restriction_at_any_width(rng, n):
    terms = random_terms(rng, n, min(n, 30), (0, min(n, 40))) | {(n - 1,): 2.0}
    spectrum, X = wl.Spectrum(terms, n), bits(rng, 700, n)
    assert spectrum(X) == pytest.approx(polynomial(terms)(X))
    assert spectrum(1 - 2 * X.astype(int)) == pytest.approx(polynomial(terms)(X))
    assert all(spectrum[inputs] == value for inputs, value in terms.items())
    assignment = {int(i): int(rng.integers(2)) for i in rng.choice(n, (n + 1) // 2, replace=False)}
    restricted, fixed = spectrum.restrict(assignment), X.copy()
    fixed[:, list(assignment)] = list(assignment.values())
    assert restricted(X) == pytest.approx(polynomial(terms)(fixed))
    assert not set(restricted.variables) & set(assignment)


def test_reading_terms():
    spectrum = wl.Spectrum({(): 1.0, (3, 0): 0.5, (2,): -4.0, (5,): 0.0}, 100)
    assert (spectrum[0, 3], spectrum[3, 0], spectrum[()], spectrum[2], spectrum[1, 2, 3]) == (0.5, 0.5, 1, -4, 0)
    assert (len(spectrum), spectrum.degree, spectrum.variables) == (3, 2, (0, 2, 3))
    assert list(spectrum.top(2)) == [(2,), ()]
    assert spectrum.weight_by_degree().tolist() == [1, 16, 0.25]
    assert len(spectrum - spectrum) == 0


def test_the_zero_function():
    zero = wl.Spectrum({}, 3)
    assert (len(zero), zero[0], zero.degree, zero.variables, len(zero.top(3))) == (0, 0, 0, (), 0)
    assert zero(cube(3)).tolist() == zero.to_truth_table().tolist() == [0] * 8


def test_printing_uses_names_as_text():
    text = str(wl.Spectrum({(0, 1): 0.5}, 2, names=["a", "\x1b[2Jb"]))
    assert "+0.5  a * \\x1b[2Jb" in text


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({(3,): 1}, "outside"),
        ({(-1,): 1}, "outside"),
        ({(1, 1): 1}, "twice"),
        ({(0.5,): 1}, "indices"),
        ({(0,): np.nan}, "finite"),
    ],
)
def test_bad_terms(terms, cause):
    with pytest.raises(wl.InputError, match=cause):
        wl.Spectrum(terms, 3)


def test_a_table_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(wl.TooLargeError, match=r"8\.80e\+3 GB"):
        wl.Spectrum({(0,): 1}, 40).to_truth_table()
