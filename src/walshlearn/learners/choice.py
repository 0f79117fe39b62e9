"""A quick choice among learners, for when a check of the result is still to come."""

from collections.abc import Sequence

import numpy as np

from walshlearn.learners.fit import Fit, Learner, error_of
from walshlearn.sources.examples import Examples


def split_off(examples: Examples, rng: np.random.Generator) -> tuple[Examples, Examples]:
    """Five sixths of the distinct rows, and the rest."""
    held = (rng.permutation(len(examples.groups[0])) % 6 == 1)[examples.groups[1]]
    return examples[~held], examples[held if held.any() else ~held]


def best_on_holdout(learners: Sequence[Learner], examples: Examples, rng: np.random.Generator) -> tuple[Fit, float]:
    """The best learner's fit to all rows, and its error on the rows held out. One with no error ends the contest."""
    training, held = split_off(examples, rng)
    results = []
    for learner in learners:
        fit = learner(training, rng)
        results.append((error_of(fit, held), fit.hypothesis.size, fit.refit or learner))
        if not results[-1][0]:
            break
    error, _, winner = min(results, key=lambda result: result[:2])
    return winner(examples, rng), error
