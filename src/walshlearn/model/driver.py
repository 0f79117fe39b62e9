"""Running a learner that takes examples on either kind of source."""

from collections.abc import Iterator

import numpy as np

from walshlearn.learners.fit import Fit, Learner, Proposal
from walshlearn.learners.pool import Pool
from walshlearn.model.arguments import Source
from walshlearn.model.from_examples import MORE_ROWS, validate
from walshlearn.model.from_queries import default_budget, query_and_check
from walshlearn.model.model import Model
from walshlearn.model.scoring import HeldOut
from walshlearn.sources.examples import Examples


def run_learner(
    learner: Learner,
    source: Source,
    budget: int | None,
    epsilon: float | None,
    rng: np.random.Generator,
    n_jobs: int | None,
    advice: str = "",
) -> Model:
    """A black box is asked for uniform examples, twice as many each time."""
    if isinstance(source, Examples):
        return validate([learner], source, epsilon, MORE_ROWS + advice, rng, n_jobs)

    def search(pool: Pool, reserve: int) -> Iterator[Proposal]:
        pool.sample(min(256, pool.queries.remaining - reserve), rng)
        while True:
            seen = pool.examples()
            fit = learner(seen, rng)
            yield Proposal(fit, error_of(fit, seen))
            if (room := pool.queries.remaining - reserve) <= 0:
                return
            pool.sample(room if room < 1.5 * len(pool) else len(pool), rng)

    return query_and_check(search, source, budget, epsilon, rng, cap=default_budget(source.n), advice=advice)


def error_of(fit: Fit, examples: Examples) -> float:
    return HeldOut.independent(examples.values, examples.target).score(fit(examples.points)).error
