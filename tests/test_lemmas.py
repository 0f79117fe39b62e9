"""The structural bounds, on random and extreme functions, at sizes where each says something."""

import math
from functools import cache

import numpy as np
import pytest
from reference import bits, cube

import walshlearn as wl
from walshlearn import bounds, families, lemmas


def decision_list(n):
    node = 0
    for i in range(n):
        node = (i, node, (i + 1) % 2)
    return wl.DecisionTree(node, n)


TREES = [decision_list(14), families.address(3), *(families.random_tree(16, 40, random_state=s) for s in range(4))]
PARITY_AS_DNF = wl.DNF([dict(enumerate(row)) for row in cube(4).tolist() if sum(row) % 2], 4)
DNFS = [PARITY_AS_DNF, families.tribes(3, 5), *(families.random_dnf(16, 12, w, w) for w in (2, 3, 4, 5))]


def test_tree_depth_against_plain_recursion(rng):
    @cache
    def depth(table):
        cube = np.array(table).reshape((2,) * (len(table).bit_length() - 1))
        halves = ([tuple(cube.take(bit, axis).ravel()) for bit in (0, 1)] for axis in range(cube.ndim))
        return 0 if len(set(table)) == 1 else 1 + min(max(map(depth, pair)) for pair in halves)

    for seed in range(30):
        tree = families.random_tree(5, 2 + seed % 12, random_state=seed)
        assert lemmas.tree_depth(tree) == depth(tuple(tree(cube(5))))
    assert lemmas.tree_depth(families.address(3)) == 4
    assert lemmas.tree_depth(wl.Oracle(lambda X: X.sum(axis=1) % 2, 30), dict.fromkeys(range(21), 1)) == 9


def test_restrictions_leave_the_right_share_free():
    restriction = lemmas.random_restriction(20_000, 0.1, 0)
    assert (len(restriction), np.mean(list(restriction.values()))) == pytest.approx((18_000, 0.5), rel=0.03)


def test_measurements_in_closed_form():
    majority = families.majority(3)
    assert (lemmas.total_influence(majority), lemmas.tail_weight(majority, 1)) == (1.5, 0.25)
    assert lemmas.weighted_l1_norm(majority, 0.5) == 3 / 4 + 1 / 16


@pytest.mark.parametrize("tree", TREES)
def test_trees_are_shallow_but_for_a_few_points_and_have_a_small_l1_norm(rng, tree):
    X = bits(rng, 40_000, tree.n)
    for epsilon in (0.5, 0.1):
        depth = math.ceil(math.log2(tree.n_leaves / epsilon))
        cut = tree.truncate(depth)
        assert np.mean(cut(X) != tree(X)) <= epsilon
        assert max(cut.spectrum().degree, lemmas.total_influence(cut)) <= cut.depth <= depth
        assert lemmas.tail_weight(tree, bounds.tree_from_examples(tree.n, tree.n_leaves, epsilon).degree) <= epsilon / 2
    assert lemmas.weighted_l1_norm(tree) <= tree.n_leaves


def test_parity_nodes_keep_the_l1_norm_small():
    tree = families.random_tree(100, 30, 8, parities=True, random_state=0)
    assert 2 < lemmas.weighted_l1_norm(tree) <= tree.n_leaves


def test_wide_terms_hardly_matter(rng):
    dnf = wl.DNF([term for w in range(3, 12) for term in families.random_dnf(40, 2, w, w).terms], 40)
    narrow, X = dnf.truncate(bounds.dnf_width(dnf.n_terms, 0.1)), bits(rng, 50_000, 40)
    assert 0 < np.mean(narrow(X) != dnf(X)) <= 0.1


@pytest.mark.parametrize("dnf", DNFS)
def test_influence_and_weighted_l1_norm_of_a_dnf(dnf):
    influence = lemmas.total_influence(dnf)
    assert influence <= 2 * dnf.width
    assert lemmas.tail_weight(dnf, math.floor(influence / 0.5)) <= 0.5
    assert lemmas.weighted_l1_norm(dnf, 1 / (20 * dnf.width)) <= 2


@pytest.mark.parametrize("dnf", [PARITY_AS_DNF, families.tribes(3, 6), families.random_dnf(60, 12, 4, 0)])
def test_the_switching_lemma(dnf):
    rho = 1 / (10 * dnf.width)
    depths = lemmas.restricted_depths(dnf, rho, 1500, random_state=0)
    assert depths.max() >= 2
    for d in (1, 2, 3):
        assert np.mean(depths >= d) <= (5 * rho * dnf.width) ** d


def test_bounds_against_their_formulas():
    n_sets = 1 + 20 + 190
    assert bounds.low_degree(20, 2, 0.1).samples == pytest.approx(
        4 * n_sets / 0.1 * math.log(2 * n_sets / 0.05), rel=0.06
    )
    assert bounds.corrupted_parity(100, 0.15, 0.01).samples == 101 * math.ceil(math.log(10_000) / 0.08)
    assert (bounds.dnf_width(20, 0.01), bounds.dnf_degree(3, 0.5), bounds.junta_by_mos(100, 8).degree) == (11, 300, 6)
    assert bounds.ac0(1000, 50, 3, 0.1).degree == 1000
    growth = [
        math.log2(b(2 * 10**6, 8).work / b(10**6, 8).work) for b in (bounds.junta_by_fourier, bounds.junta_by_mos)
    ]
    assert growth == pytest.approx([8, 6], abs=0.2)


@pytest.mark.parametrize(
    "bound",
    [
        bounds.tree_from_examples,
        bounds.tree_from_queries,
        bounds.dnf_by_low_degree,
        bounds.dnf_by_cover,
        bounds.mansour,
        bounds.harmonic_sieve,
        bounds.unknown_sets,
        bounds.small_l1_norm,
        bounds.low_influence,
    ],
)
def test_more_accuracy_costs_more(bound):
    loose, tight = bound(200, 4, 0.2), bound(200, 4, 0.01)
    assert loose.samples < tight.samples <= tight.work
    assert "samples" in str(tight)
    with pytest.raises(wl.InputError, match="epsilon"):
        bound(200, 4, 0)
