"""The main job."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from walshlearn.errors import require_count
from walshlearn.fourier.regression.pursuit import Settings
from walshlearn.learners.box import BoxSearch
from walshlearn.learners.fit import Proposal
from walshlearn.learners.pool import Pool
from walshlearn.model.arguments import Source, learning
from walshlearn.model.from_examples import learn_from_examples
from walshlearn.model.from_queries import FEWEST_QUERIES, default_budget, query_and_check
from walshlearn.model.model import Model
from walshlearn.runtime.randomness import RandomState
from walshlearn.sources.examples import Examples
from walshlearn.sources.oracle import Oracle


def learn(
    source: Source,
    *,
    budget: int | None = None,
    epsilon: float | None = None,
    max_degree: int | None = None,
    max_terms: int | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> Model:
    """Find a small, readable model of `Examples` or of an `Oracle`, and measure its error. It needs no hints.

    `budget` caps the queries, the final check included; the default is 20,000 + 20·n. `epsilon` is the error
    to aim for: a rate for two-valued targets, and a share of the variance for real ones. Without it, the search
    goes on until nothing is left to explain or the budget ends. `max_terms` counts the constant.
    """
    require_count("max_degree", max_degree, optional=True)
    require_count("max_terms", max_terms, 1, optional=True)
    settings = Settings(max_degree, max_terms, n_jobs=n_jobs)
    with learning(source, budget, epsilon, random_state, n_jobs) as rng:
        if isinstance(source, Examples):
            return learn_from_examples(source, epsilon, settings, rng)
        return _learn_from_queries(source, budget, epsilon, replace(settings, search_seconds=0.6), rng)


def _learn_from_queries(
    oracle: Oracle, budget: int | None, epsilon: float | None, settings: Settings, rng: np.random.Generator
) -> Model:
    def search(pool: Pool) -> Iterator[Proposal]:
        proposals = BoxSearch(pool, epsilon is not None, settings, rng).proposals()
        return (
            proposal
            for proposal in proposals
            if not settings.has_limits or settings.allows(proposal.fit.spectrum)
        )

    cap, advice = default_budget(oracle.n), settings.advice()
    fewest = FEWEST_QUERIES if settings.has_limits or oracle.n > 3 else 1 << oracle.n
    return query_and_check(search, oracle, budget, epsilon, rng, cap=cap, advice=advice, fewest=fewest)
