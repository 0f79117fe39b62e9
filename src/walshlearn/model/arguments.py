"""The arguments that every public learner takes."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from walshlearn.errors import InputError, require_between, require_count
from walshlearn.runtime.randomness import RandomState, generator
from walshlearn.runtime.spread import one_blas_thread, require_jobs
from walshlearn.sources.examples import Examples
from walshlearn.sources.oracle import Oracle

Source = Examples | Oracle


@contextmanager
def learning(
    source: Source, budget: int | None, epsilon: float | None, random_state: RandomState, n_jobs: int | None
) -> Iterator[np.random.Generator]:
    """Check the common arguments, and give the random stream to learn with."""
    if not isinstance(source, Source):
        raise InputError(f"the source must be Examples(X, y) or Oracle(f, n), not {type(source).__name__}")
    require_count("budget", budget, optional=True)
    require_between("epsilon", epsilon, 0, 1, "[)", optional=True)
    require_jobs(n_jobs)
    with one_blas_thread():
        yield generator(random_state)
