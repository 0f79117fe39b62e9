"""What each theorem asks for in the worst case. The learners stop long before, as soon as their check passes.

Functions have the values ±1, `epsilon` is the error rate, and `delta` the chance of failure. Each docstring says
which constants are our choice rather than the theorem's. docs/theory.md has the statements.
"""

import math
from dataclasses import dataclass

from walshlearn.errors import require_between, require_count
from walshlearn.fourier.goldreich_levin import proven_plan
from walshlearn.fourier.relevance import parity_votes
from walshlearn.functions.sets import count_up_to
from walshlearn.runtime.limits import amount


@dataclass(frozen=True)
class Bound:
    """The degree (or width) reached, the examples or queries needed, and the work, in operations on single bits."""

    degree: int
    samples: int
    work: int

    def __repr__(self) -> str:
        return f"degree {self.degree:,}, {amount(self.samples)} samples, {amount(self.work)} operations"


def _check(epsilon: float = 0.1, delta: float = 0.05, **counts: int) -> None:
    require_between("epsilon", epsilon, 0, 1)
    require_between("delta", delta, 0, 1)
    for name, count in counts.items():
        require_count(name, count, 1)


def _hoeffding(n_sets: int, inverse_square: int, delta: float) -> int:
    """Examples that put each of `n_sets` means of ±1 values within 1/√`inverse_square`."""
    return inverse_square * math.ceil(2 * (math.log(2 * n_sets) - math.log(delta)))


def known_sets(count: int, epsilon: float, delta: float = 0.05) -> Bound:
    """For a function that is ε/2-concentrated on `count` known sets, each is estimated to ±√(ε/(2·count))."""
    _check(epsilon, delta, count=count)
    samples = _hoeffding(count, count * math.ceil(2 / epsilon), delta)
    return Bound(0, samples, samples * count)


def low_degree(n: int, degree: int, epsilon: float, delta: float = 0.05) -> Bound:
    """`known_sets` on all sets up to `degree`."""
    _check(epsilon, delta, n=n)
    bound = known_sets(count_up_to(n, degree), epsilon, delta)
    return Bound(min(degree, n), bound.samples, bound.work)


def low_influence(n: int, influence: float, epsilon: float, delta: float = 0.05) -> Bound:
    """The weight above degree 2·influence/ε is at most ε/2."""
    _check(epsilon)
    return low_degree(n, math.ceil(2 * influence / epsilon), epsilon, delta)


def goldreich_levin(n: int, threshold: float, delta: float = 0.05) -> Bound:
    """The queries that `walshlearn.goldreich_levin` asks. The work counts 2/threshold² buckets, our choice."""
    _check(threshold, delta, n=n)
    queries = proven_plan(n, threshold, delta).n_queries(n)
    return Bound(n, queries, queries * (n + math.ceil(2 / threshold**2)))


def corrupted_parity(n: int, corruption: float, delta: float = 0.05) -> Bound:
    """⌈ln(n/δ)/(8c²)⌉ votes for each input, where c = 1/4 − corruption. All inputs share the base points."""
    _check(delta=delta, n=n)
    require_between("corruption", corruption, 0, 0.25, "[)")
    queries = (n + 1) * parity_votes(n, corruption, delta)
    return Bound(n, queries, n * queries)


def unknown_sets(n: int, count: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Goldreich-Levin at √(ε/(2·count)); the 2 is our choice."""
    _check(epsilon, count=count)
    return goldreich_levin(n, math.sqrt(epsilon / (2 * count)), delta)


def small_l1_norm(n: int, l1_norm: float, epsilon: float, delta: float = 0.05) -> Bound:
    """Kushilevitz-Mansour: Goldreich-Levin at ε/(2·l1_norm), which leaves ε/2 for the estimates."""
    _check(epsilon)
    require_between("l1_norm", l1_norm, 1, math.inf, "[)")
    return goldreich_levin(n, epsilon / (2 * l1_norm), delta)


def tree_from_examples(n: int, size: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Cutting at depth log₂(8·size/ε) changes ε/8 of the values, which leaves ε/2 of weight above that degree."""
    _check(epsilon, size=size)
    return low_degree(n, math.ceil(math.log2(8 * size / epsilon)), epsilon, delta)


def tree_from_queries(n: int, size: int, epsilon: float, delta: float = 0.05) -> Bound:
    """A tree's L1 norm is at most its number of leaves, also when its nodes test parities."""
    _check(size=size)
    return small_l1_norm(n, size, epsilon, delta)


def dnf_width(size: int, epsilon: float) -> int:
    """Dropping the terms wider than this changes at most ε of the values."""
    _check(epsilon, size=size)
    return math.ceil(math.log2(size / epsilon))


def dnf_by_low_degree(n: int, size: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Width w gives total influence at most 2w. Giving ε/32 to the cut and the rest to the degree is our choice."""
    return low_influence(n, 4 * dnf_width(size, epsilon / 32), epsilon, delta)


def dnf_by_cover(n: int, size: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Verbeurgt's greedy cover, with Occam's razor on size·ln(4/ε) terms. The constants are our choice."""
    _check(epsilon, delta, n=n)
    width = min(dnf_width(size, epsilon / 4), n)
    n_terms = count_up_to(n, width) << width
    samples = math.ceil(8 / epsilon * (size * math.log(4 / epsilon) * math.log(n_terms) + math.log(2 / delta)))
    return Bound(width, samples, samples * n_terms)


def dnf_degree(width: int, epsilon: float) -> int:
    """By the switching lemma, a DNF of this width has weight at most ε from this degree up: 20·d·width."""
    _check(epsilon, width=width)
    return 20 * width * max(5, math.ceil(1 + math.log2(1 / epsilon)))


def mansour(n: int, width: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Up to `dnf_degree` d, the L1 norm is at most 2·(20·width)^d. The queries count n/threshold², our choice."""
    _check(epsilon, delta, n=n)
    degree = min(dnf_degree(width, epsilon / 4), n)
    inverse_threshold = math.ceil(8 / epsilon) * (20 * width) ** degree
    queries = n * _hoeffding(inverse_threshold**2, inverse_threshold**2, delta)
    return Bound(degree, queries, queries * inverse_threshold**2)


def harmonic_sieve(n: int, size: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Each round has an edge of 1/(2·size + 1), under weights of at most 1/ε. We count 8/(ε·edge²) rounds."""
    _check(epsilon, size=size)
    rounds = math.ceil(8 * (2 * size + 1) ** 2 / epsilon)
    search = goldreich_levin(n, epsilon / (2 * size + 1), delta / rounds)
    return Bound(n, rounds * search.samples, rounds * search.work)


def ac0(n: int, size: int, depth: int, epsilon: float, delta: float = 0.05) -> Bound:
    """Linial-Mansour-Nisan: the weight above degree t is at most 2·size·2^(−t^(1/depth)/20)."""
    _check(epsilon, size=size, depth=depth)
    return low_degree(n, math.ceil(20 * math.log2(4 * size / epsilon)) ** depth, epsilon, delta)


def junta_by_fourier(n: int, r: int, delta: float = 0.05) -> Bound:
    """Every coefficient up to degree r, to ±2^(−r)/4."""
    _check(delta=delta, n=n, r=r)
    samples = _hoeffding(n_sets := count_up_to(n, r), 16 << 2 * r, delta)
    return Bound(r, samples, samples * n_sets)


def junta_by_mos(n: int, r: int, delta: float = 0.05) -> Bound:
    """Mossel-O'Donnell-Servedio with cubic elimination, so changing sides at degree 3r/4.

    Restrictions cost a factor 2^r in examples, and there are at most r·2^r searches.
    """
    _check(delta=delta, n=n, r=r)
    degree = math.ceil(3 * r / 4)
    n_sets, n_monomials = count_up_to(n, degree), count_up_to(n, max(r - degree, 1))
    rows, equations = (
        _hoeffding(n_sets * r << r, 16 << 2 * r, delta),
        (n_monomials + math.ceil(-math.log2(delta))) << r,
    )
    return Bound(degree, max(rows, equations) << r, (r << r) * (rows * n_sets + equations * n_monomials**2))


def junta_from_queries(n: int, r: int, delta: float = 0.05) -> Bound:
    """A missing input shows in one random pair of 2^r, and is then found by binary search."""
    _check(delta=delta, n=n, r=r)
    queries = r * (n.bit_length() + (math.ceil(math.log(r / delta)) << r + 1)) + (1 << r)
    return Bound(r, queries, n * queries)
