"""A spectrum of a cooperative game, made for Shapley-type indices.

Those weigh each coalition size alike, while uniform points all have about half of the players. So the design
spreads over the sizes, in complementary pairs: a pair's difference holds all that Shapley values depend on.
"""

import math

import numpy as np
from scipy.special import gammaln

from walshlearn.fourier.regression.likelihoods import Plain, Plateaus
from walshlearn.fourier.regression.pursuit import Settings
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.spectrum import Spectrum
from walshlearn.learners.polynomial import as_fit, sparse_regression
from walshlearn.sources.examples import Examples
from walshlearn.sources.queries import Queries

_MOST_PLAYERS_TABULATED = 16
_EDGE = 0.4  # A size's share of the design is (size·(n − size))^−_EDGE.


def coalitions(n: int, budget: int, rng: np.random.Generator) -> Bits:
    """Up to `budget` distinct coalitions: none, all, and complementary pairs. Sizes with few are taken whole."""
    sizes, left, chosen = np.arange(1, n // 2 + 1), budget // 2 - 1, [np.zeros((1, n), bool)]
    shares = np.where(2 * sizes == n, 0.5, 1) * (sizes * (n - sizes)) ** -_EDGE
    for size, share, later in zip(sizes.tolist(), shares, shares[::-1].cumsum()[::-1]):
        # Of a pair of halves, the one without the last player stands for both.
        players = n - (2 * size == n)
        count = min(math.comb(players, size), int(left * share / later + rng.random()), left)
        chosen.append(np.pad(_distinct_coalitions(players, size, count, rng), ((0, 0), (0, n - players))))
        left -= count
    halves = np.vstack(chosen)
    return Bits.pack(np.vstack([halves, ~halves]))


def _distinct_coalitions(n: int, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Consecutive pieces of random orders, so that every player is in about as many."""
    if 2 * count >= (total := math.comb(n, size)):
        return setlist.to_masks(setlist.subsets(size, 0, total)[rng.permutation(total)[:count]], n).unpack().view(bool)
    sets = np.empty((0, size), np.int32)
    while len(sets) < count:
        orders = rng.permuted(np.tile(np.arange(n), (count // (n // size) + 1, 1)), axis=1)
        sets = setlist.tidy(np.vstack([sets, orders[:, : n // size * size].reshape(-1, size)]))
        sets = sets[setlist.distinct(sets)]
    return setlist.to_masks(sets[:count], n).unpack().view(bool)


def fit_game(queries: Queries, uniform: bool, rng: np.random.Generator, n_jobs: int | None) -> Spectrum:
    """A spectrum that agrees with the game on no players and on all. `uniform` suits Banzhaf-type indices."""
    n = queries.n
    if n <= 24 and queries.remaining >= 1 << n:
        return Spectrum.from_truth_table(queries.ask(Bits.cube(n)))
    queries.require(4, "explaining a game")
    ends = Bits.pack(np.array([[0] * n, [1] * n], np.uint8))
    points = (
        Bits.stack([ends, Bits.random(queries.remaining - 2, n, rng)])
        if uniform
        else coalitions(n, queries.remaining, rng)
    )
    points = points[np.sort(points.groups()[0])]
    examples = Examples(points, queries.ask(points))
    settings = Settings(weak_terms=int(np.clip(2 * len(points), 600, 2000)), lean=False, n_jobs=n_jobs)
    small = n <= _MOST_PLAYERS_TABULATED and len(points) >= 20
    fits = [
        fit
        for likelihood in (Plain, Plateaus)[: 1 + small]
        if (fit := sparse_regression(examples, rng, settings, likelihood))
    ]
    if not fits:
        return Spectrum({(): examples.values[0]}, n)
    if small:
        # Few players allow a link, an average of fits, and the answers themselves wherever there is one.
        weights = [1.0, 0.0] if fits[0].error < 1e-9 else [0.3, 0.7]
        table = np.average([as_fit(fit)(Bits.cube(n)) for fit in fits], axis=0, weights=weights)
        table[points.indices(slice(n))] = examples.values
        return Spectrum.from_truth_table(table)
    spectrum = fits[0].spectrum
    return spectrum + _shares_of_misses(points, examples.values - spectrum(points))


def _shares_of_misses(points: Bits, misses: np.ndarray) -> Spectrum:
    """The additive game with the same two ends and Shapley values as the one that is 0 but for these misses."""
    members, n = points.unpack(), points.n
    sizes = members.sum(axis=1, dtype=np.intp)
    weights = misses * np.exp(gammaln(sizes + 1) + gammaln(n - sizes + 1) - gammaln(n + 1))
    inside, outside = weights / np.maximum(sizes, 1), weights / np.maximum(n - sizes, 1)
    shares = (inside + outside) @ members - outside.sum()
    return Spectrum(
        {(): misses[sizes == 0].sum() + shares.sum() / 2} | {(i,): -share / 2 for i, share in enumerate(shares)}, n
    )
