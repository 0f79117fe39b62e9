"""Running a learner that takes examples on either kind of source."""

from functools import partial

import numpy as np

from walshlearn.learners.fit import Learner
from walshlearn.learners.pool import Pool
from walshlearn.model.arguments import Source
from walshlearn.model.from_examples import MORE_ROWS, validate
from walshlearn.model.from_queries import default_budget, query_and_check
from walshlearn.model.model import Model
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
    if isinstance(source, Examples):
        return validate([learner], source, epsilon, MORE_ROWS + advice, rng, n_jobs)
    search = partial(Pool.learn_from_examples, learner=learner, rng=rng)
    return query_and_check(search, source, budget, epsilon, rng, cap=default_budget(source.n), advice=advice)
