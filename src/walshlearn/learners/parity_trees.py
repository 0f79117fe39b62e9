"""Trees whose nodes test parities: recover the spectrum from queries, then fold it into a tree."""

from collections import Counter
from itertools import combinations

import numpy as np

from walshlearn.fourier.basis import recover_through_basis
from walshlearn.fourier.splitting import Splitter
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.tree import DecisionTree, Node, Split
from walshlearn.learners.pool import Pool

_MOST_TERMS, _TESTS_TRIED = 2000, 48

# A spectrum, with each set as the bits of an integer.
Terms = dict[int, float]


def query_parity_tree(pool: Pool, allowance: int, rng: np.random.Generator) -> DecisionTree | None:
    """None if the box, which must be deterministic and two-valued, has no sparse spectrum within the allowance."""
    start, spectrum = pool.room, recover_through_basis(pool.ask, pool.n, allowance, rng)
    if spectrum is None:  # A larger tree spans too many dimensions, so its terms are split one by one.
        splitter, left = Splitter(pool.ask, pool.n, rng), allowance - (start - pool.room)
        if left > 4096:
            splitter.widen(512)
            spectrum = splitter.finish(left - 512) if (survey := splitter.survey()) and survey.exact else None
    return None if spectrum is None else tree_of(spectrum, pool.queries.target.levels)


def tree_of(spectrum: Spectrum, levels: tuple[float, float]) -> DecisionTree | None:
    """A small tree with this spectrum, or None if it is not that of a function with these two values."""
    signs = (spectrum - (levels[0] + levels[1]) / 2) * (2 / (levels[1] - levels[0]))
    terms = {sum(1 << i for i in inputs): c for inputs, c in signs.to_dict().items() if abs(c) > 1e-6}
    if len(terms) > _MOST_TERMS or abs(sum(c * c for c in terms.values()) - 1) > 1e-6:
        return None
    node = _fold(terms, levels, spectrum.n)
    return None if node is None else DecisionTree(node, spectrum.n)


def _fold(terms: Terms, levels: tuple[float, float], n: int) -> Node | None:
    """Fixing a parity merges the sets that differ by it. Test the one that leaves the fewest terms."""
    if terms.keys() <= {0}:
        return levels[terms[0] > 0] if abs(abs(terms.get(0, 0)) - 1) < 1e-6 else None
    differences = Counter(a ^ b for a, b in combinations(terms.keys() | {0}, 2))
    likely = sorted(differences, key=lambda test: (-differences[test], test.bit_count(), test))[:_TESTS_TRIED]
    test = min(likely, key=lambda test: sum(len(_restrict(terms, test, bit).keys() - {0}) for bit in (0, 1)))
    off = _fold(_restrict(terms, test, 0), levels, n)
    on = None if off is None else _fold(_restrict(terms, test, 1), levels, n)
    return None if off is None or on is None else Split(tuple(i for i in range(n) if test >> i & 1), off, on)


def _restrict(terms: Terms, test: int, bit: int) -> Terms:
    pivot = test & -test
    merged: Terms = {}
    for inputs, c in terms.items():
        key, sign = (inputs ^ test, 1 - 2 * bit) if inputs & pivot else (inputs, 1)
        merged[key] = merged.get(key, 0.0) + sign * c
    return {inputs: c for inputs, c in merged.items() if abs(c) > 1e-6}
