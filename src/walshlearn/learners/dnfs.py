"""A short DNF from examples: add terms by beam search, and keep rewriting each while the others stand."""

import math
from dataclasses import dataclass

import numpy as np

from walshlearn.functions.bits import unpack
from walshlearn.functions.dnf import DNF, Term, disjunction
from walshlearn.functions.rule import conjunction
from walshlearn.learners.fit import Fit
from walshlearn.learners.labelled import Labelled
from walshlearn.learners.terms import Prices, TermSearch
from walshlearn.sources.examples import Examples

METHOD = "beam search"
_MOST_TERMS = 400


@dataclass(frozen=True)
class Cover:
    """Terms, the rows that they cover, and what it costs to state them and then the labels."""

    terms: list[Term]
    covered: np.ndarray
    cost: float


class CoverSearch:
    def __init__(self, data: Labelled, seconds: float, size: int | None = None, width: int | None = None) -> None:
        self.data, self.search, self.most_terms = (data, TermSearch(data, width), _MOST_TERMS if size is None else size)
        self.literal_cost = np.log(2 * data.points.n)
        # Nominal work: a search of about six levels for each of about thirty terms.
        per_term = 180 * data.points.n * (1.5e-8 + 1.5e-12 * len(data))
        self.beam = int(np.clip(min(seconds / per_term, len(data) / 8), 8, 600))

    def rows_of(self, term: Term) -> np.ndarray:
        return unpack(conjunction(self.data.points.columns, term), len(self.data))

    def statement_cost(self, terms: list[Term]) -> float:
        return sum(len(term) * self.literal_cost - math.lgamma(len(term) + 1) + 1 for term in terms)

    def price(self, terms: list[Term]) -> Cover:
        covered = unpack(disjunction(self.data.points.columns, terms), len(self.data))
        statement, labels = self.statement_cost(terms), self.data.labels
        return Cover(
            terms, covered, statement + self.data.cost_of(labels[covered]) + self.data.cost_of(labels[~covered])
        )

    def grow(self, purity: float, thrift: float = 1.0, terms: list[Term] | None = None, rounds: int = 4) -> Cover:
        """Expect covered rows to be positive with chance `purity` at first, and then as often as they turn out to be.

        Literals are charged `thrift` times their cost.
        """
        best = cover = self.price(terms or [])
        for _ in range(rounds):
            before = cover
            cover = self._rewrite(self._extend(cover, purity, thrift), purity, thrift)
            best = cover if cover.cost < best.cost or thrift < 0.1 else best
            inside = self.data.labels[cover.covered]
            if cover.terms == before.terms or np.array_equal(cover.covered, self.data.labels):
                break
            purity = purity if thrift < 0.1 else (inside.sum() + 0.5) / (len(inside) + 1)
        return best

    def _prices(self, outside: np.ndarray, purity: float, thrift: float) -> Prices:
        labels = self.data.labels[outside]
        rate = min((labels.sum() + 0.5) / (len(labels) + 1), 0.9 * purity)
        return Prices(np.log(purity / rate), np.log((1 - rate) / (1 - purity)), thrift * 0.8 * self.literal_cost)

    def _extend(self, cover: Cover, purity: float, thrift: float) -> Cover:
        terms, outside, beam = list(cover.terms), ~cover.covered, max(self.beam // 8, 4)
        while len(terms) < self.most_terms and (outside & self.data.labels).any():
            term, gain = self.search.best(outside, self._prices(outside, purity, thrift), beam)
            if gain:
                terms.append(term)
                outside = outside & ~self.rows_of(term)
            elif beam < self.beam:
                beam = self.beam  # The easy terms are in; look harder for the rest.
            else:
                break
        return self.price(terms)

    def _rewrite(self, cover: Cover, purity: float, thrift: float) -> Cover:
        """Replace each term by the best one near it for the rows that the others leave, or drop it."""
        terms, n_covering = ([], sum((self.rows_of(term).astype(np.int16) for term in cover.terms), np.int16(0)))
        prices = self._prices(~cover.covered, purity, thrift)
        for term in cover.terms:
            n_covering = n_covering - self.rows_of(term)
            better, gain = self.search.best(n_covering == 0, prices, min(self.beam, 8), near=term)
            if gain:
                terms.append(better)
                n_covering = n_covering + self.rows_of(better)
        return self.price(terms)


def fit_dnf(
    examples: Examples,
    rng: np.random.Generator,
    size: int | None = None,
    width: int | None = None,
    seconds: float = 0.3,
    exact: bool = False,
) -> Fit:
    """The DNF, for either label, that is shortest to describe with its mistakes; if `exact`, one with none."""
    data, results = Labelled.of(examples, rng), []
    for side in (data, data.negated()):
        search = CoverSearch(side, seconds, size, width)
        covers = [search.grow(1 - 1e-9, thrift=0.01)] if exact else _covers(search)
        for cover in covers:
            mistakes = np.count_nonzero(cover.covered != side.labels)
            if exact or mistakes <= min(side.labels.sum(), (~side.labels).sum()):
                results.append(
                    (mistakes * exact, cover.cost + (side is not data), DNF(cover.terms, examples.n, side.levels))
                )
        if not exact and any(np.array_equal(c.covered, side.labels) and 20 * c.cost < len(data) for c in covers):
            break
    return Fit(min(results, key=lambda result: result[:2])[2], METHOD)


def _covers(search: CoverSearch) -> list[Cover]:
    """Searches that expect no noise, much noise, and too few rows for any one term to pay for itself."""
    covers = [search.price([]), search.grow(0.99)]
    if not np.array_equal(covers[-1].covered, search.data.labels):
        covers.append(search.grow(0.85))
        if len(search.data) <= 1500:
            covers.append(search.grow(0.999, thrift=0.25, rounds=2))
    return covers
