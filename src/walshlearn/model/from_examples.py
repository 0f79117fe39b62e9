"""`learn` on a table."""

from dataclasses import replace
from functools import partial

import numpy as np

from walshlearn.errors import InputError
from walshlearn.fourier.regression.pursuit import Settings
from walshlearn.learners.cheapest_first import Clock
from walshlearn.learners.cube import covers_cube, fit_cube
from walshlearn.learners.design import design_notes
from walshlearn.learners.fit import Learner
from walshlearn.learners.juntas import METHODS, fit_junta
from walshlearn.learners.polynomial import polynomial_learners
from walshlearn.model.model import Model
from walshlearn.model.validation import n_searches, select
from walshlearn.model.verdict import judge, whole_cube
from walshlearn.sources.examples import Examples

_FEWEST_ROWS_TO_SEARCH_LONG = 100
MORE_ROWS = "More rows would help, unless what is left is noise."


def learn_from_examples(
    examples: Examples, epsilon: float | None, settings: Settings, rng: np.random.Generator
) -> Model:
    exact = fit_cube(examples, trusted=epsilon == 0)
    if exact is not None and (not settings.has_limits or settings.allows(exact.spectrum)):
        return judge(whole_cube(exact), examples, epsilon, MORE_ROWS)
    # A larger table earns a deeper search, up to a few seconds.
    seconds = float(np.clip(len(examples) / 20_000, 0.02, 3))
    learners = polynomial_learners(examples, replace(settings, search_seconds=seconds))
    run = partial(
        validate,
        examples=examples,
        epsilon=epsilon,
        advice=MORE_ROWS + settings.advice(),
        rng=rng,
        n_jobs=settings.n_jobs,
    )
    if examples.target.labels is None or settings.has_limits:
        return run(learners)

    def junta_search(seconds: float) -> Learner:
        clock = partial(Clock, seconds, nominal=True)
        return partial(fit_junta, method=METHODS["auto"], r=None, start_clock=clock, n_jobs=settings.n_jobs)

    model = run([junta_search(seconds / 2), *learners])
    if model.report.status != "failed" or len(examples) < _FEWEST_ROWS_TO_SEARCH_LONG:
        return model
    # Chance is just how a hidden parity looks to every other learner, so it is worth a long search.
    longer = run([junta_search(min(len(examples) / 500, 40) / n_searches(examples))])
    return longer if longer.report.status != "failed" or not model.hypothesis.variables else model


def validate(
    learners: list[Learner],
    examples: Examples,
    epsilon: float | None,
    advice: str,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Model:
    """The best of the learners as a model, with notes on the design."""
    n_distinct = len(examples.groups[0])
    if n_distinct < 2:
        raise InputError(
            "every row has the same inputs; at least two different rows are needed to check a model"
        )
    checked, notes = select(learners, examples, rng, n_jobs), design_notes(examples)
    # Replicates of every point support terms even where no point can be predicted from the others.
    replicated = (
        covers_cube(examples) and len(examples) >= 2 * n_distinct and bool(checked.fit.hypothesis.variables)
    )
    if replicated and not checked.score.beats_constant:
        notes.append(
            "The check predicts each combination of inputs from the others. Every combination was measured "
            "several times, so the model's error on new measurements is likely lower."
        )
    return judge(checked, examples, epsilon, advice, notes=notes, keep_terms=replicated)
