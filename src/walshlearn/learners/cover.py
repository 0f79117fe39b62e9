"""Verbeurgt's algorithm: list every narrow term that covers no negative example, then cover the positive ones."""

import heapq
import math

import numpy as np

from walshlearn.functions.dnf import DNF, Term
from walshlearn.functions.rule import conjunction
from walshlearn.learners.fit import Fit
from walshlearn.learners.labelled import Labelled
from walshlearn.learners.terms import TermSearch, as_term
from walshlearn.runtime.spread import blocks
from walshlearn.sources.examples import Examples

_MOST_OPERATIONS = 3e9  # Terms, times inputs, times vectors of rows.
_MOST_CANDIDATES = 200_000


def fit_cover(examples: Examples, rng: np.random.Generator, most_width: int, epsilon: float | None) -> Fit:
    """The width grows until at most epsilon/2 of the rows are left uncovered, or the next list is too long."""
    data = Labelled.of(examples, rng)
    search, n = TermSearch(data, None), examples.n
    masks = search.masks(np.ones(len(data), bool))
    open_terms, pure = np.empty((1, 0), np.int32), [np.empty((0, 0), np.int32)]
    chosen: list[Term] = [] if not data.labels.all() else [()]
    rate = min(max(data.labels.mean(), 1e-9), 1 - 1e-9)
    for width in range(1, min(most_width, n) + 1):
        if chosen == [()] or not len(open_terms) or len(open_terms) * n * (len(data) / 512 + 8) > _MOST_OPERATIONS:
            break
        # With fewer positive rows than this, some term of this width would be pure by chance.
        fewest = min(math.log(math.comb(n, width) << width) / -math.log(rate), len(data) / 2 ** (width + 2))
        longer: list[np.ndarray] = []
        found: list[np.ndarray] = []
        for part in blocks(len(open_terms), (1 << 21) // n):
            terms = open_terms[part]
            positives, negatives = search.count(masks, terms)
            fresh = (np.arange(2 * n) >> 1 > (terms[:, -1:] >> 1 if width > 1 else -1)) & (positives >= max(fewest, 1))
            for kept, chosen_rows in ((found, fresh & (negatives == 0)), (longer, fresh & (negatives > 0))):
                parents, literals = np.nonzero(chosen_rows)
                kept.append(np.column_stack([terms[parents], literals]).astype(np.int32))
        open_terms = np.vstack(longer)
        pure.append(np.vstack(found)[:_MOST_CANDIDATES])
        chosen, uncovered = _greedy_cover(data, [as_term(codes) for group in pure for codes in group])
        if uncovered <= len(data) * (epsilon or 0) / 2:
            break
    return Fit(DNF(chosen, n, data.levels), "covering by narrow terms")


def _greedy_cover(data: Labelled, terms: list[Term]) -> tuple[list[Term], int]:
    """Gains only fall, so a term is counted again only when it reaches the top of the heap."""
    positives = data.points[data.labels]
    left = np.zeros(positives.columns.shape[1], np.uint64)
    left.view(np.uint8)[: -(-len(positives) // 8)] = np.packbits(np.ones(len(positives), bool), bitorder="little")
    heap, chosen = [(-len(positives), len(term), term) for term in terms], []
    heapq.heapify(heap)
    while heap and left.any():
        bound, width, term = heapq.heappop(heap)
        rows = conjunction(positives.columns, term) & left
        if (gain := int(np.bitwise_count(rows).sum())) == -bound:
            chosen.append(term)
            left ^= rows
        elif gain:
            heapq.heappush(heap, (-gain, width, term))
    return chosen, int(np.bitwise_count(left).sum())
