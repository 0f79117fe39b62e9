import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import bits, cube

import walshlearn as wl
from walshlearn import families
from walshlearn.functions.tree import Split

SEEDS = st.integers(0, 10_000)


def walk(node, row):
    while isinstance(node, Split):
        node = node.on if sum(row[i] for i in node.test) % 2 else node.off
    return node


def simulate(circuit, row):
    wires = list(row)
    for kind, literals in circuit.gates:
        wires.append((all if kind == "and" else any)(wires[wire] == bit for wire, bit in literals))
    return wires[-1]


@given(SEEDS, st.sampled_from([6, 64, 130]), st.booleans())
def test_trees_row_by_row(seed, n, parities):
    tree, X = (
        families.random_tree(n, 20, 6, parities=parities, random_state=seed),
        bits(np.random.default_rng(seed), 70, n),
    )
    assert tree(X).tolist() == [walk(tree.root, row) for row in X.tolist()]
    assert tree.spectrum()(X) == pytest.approx(tree(X))
    assert tree.n_leaves <= 20
    assert tree.truncate(2).depth <= min(2, tree.depth)


@given(SEEDS, st.sampled_from([6, 64, 130]))
def test_dnfs_row_by_row(seed, n):
    dnf, X = families.random_dnf(n, 6, 3, seed), bits(np.random.default_rng(seed), 70, n)
    assert dnf(X).tolist() == [any(all(row[i] == bit for i, bit in term) for term in dnf.terms) for row in X]
    assert dnf.spectrum()(X) == pytest.approx(dnf(X))


@given(SEEDS, st.sampled_from([[3], [3, 2], [2, 3, 2], [2, 2, 2, 2]]))
def test_circuits_row_by_row(seed, fan_ins):
    circuit = families.random_circuit(7, fan_ins, seed)
    assert circuit(cube(7)).tolist() == [simulate(circuit, row) for row in cube(7).tolist()]
    assert circuit.spectrum().to_truth_table() == pytest.approx(circuit(cube(7)))
    assert circuit.depth == len(fan_ins)


def test_textbook_functions(rng):
    X = bits(rng, 300, 101)
    assert np.array_equal(families.majority(101)(X), X.sum(axis=1) > 50)
    assert np.array_equal(families.parity(101)(X), X.sum(axis=1) % 2)
    assert np.array_equal(families.threshold([3, -1, 2], 1.5)(X[:, :3]), X[:, :3] @ [3, -1, 2] > 1.5)
    assert np.array_equal(families.tribes(4, 25)(X[:, :100]), X[:, :100].reshape(-1, 25, 4).all(axis=2).any(axis=1))
    assert np.array_equal(families.address(3)(X[:, :11]), X[np.arange(300), 3 + X[:, :3] @ [1, 2, 4]])
    assert families.majority(3).spectrum().to_dict() == {
        (): 0.5,
        (0,): -0.25,
        (1,): -0.25,
        (2,): -0.25,
        (0, 1, 2): 0.25,
    }


def test_truncating_by_width():
    assert wl.DNF([{0: 1}, {1: 1, 2: 0, 3: 1}], 4).truncate(2).terms == [((0, 1),)]
    circuit = wl.Circuit([("or", {0: 1, 1: 1, 2: 1}), ("and", {4: 1, 3: 0})], 4)
    assert np.array_equal(circuit.truncate(2)(cube(4)), 1 - cube(4)[:, 3])


def test_printing():
    names = ["a", "b", "c"]
    tree = wl.DecisionTree((0, 0, ((1, 2), 0, 1)), 3, names)
    assert tree.rule() == ["if a:", "| if b XOR c: 1", "| else: 0", "else: 0"]
    circuit = wl.Circuit.all_of([[((0, 1), (1, 0)), ((2, 1),)], [((1, 1),)]], 3, (0, 1)).named(names)
    assert circuit.rule() == ["1 if b AND [1], else 0", "[1] = c OR (a AND NOT b)"]


@pytest.mark.parametrize(
    "build",
    [
        lambda: wl.DecisionTree((5, 0, 1), 3),
        lambda: wl.DecisionTree((0, 1), 3),
        lambda: wl.DNF([{0: 2}], 3),
        lambda: wl.DNF([(0, 1)], 3),
        lambda: wl.Circuit([("and", {3: 1})], 3),
        lambda: wl.Circuit([("xor", {0: 1})], 3),
        lambda: families.random_tree(10, 9, 3),
        lambda: families.random_dnf(3, 2, 4),
    ],
)
def test_bad_definitions(build):
    with pytest.raises(wl.InputError):
        build()
