"""`learn` on a table."""

from dataclasses import replace

import numpy as np

from walshlearn.errors import InputError
from walshlearn.fourier.regression.pursuit import Settings
from walshlearn.learners.cube import covers_cube, fit_cube
from walshlearn.learners.design import design_notes
from walshlearn.learners.fit import Learner, error_of
from walshlearn.learners.lineup import junta_learner, rule_learners, shortest_exact
from walshlearn.learners.polynomial import polynomial_learners
from walshlearn.model.model import Model
from walshlearn.model.validation import n_searches, select
from walshlearn.model.verdict import judge, whole_cube
from walshlearn.sources.examples import Examples

_FEWEST_ROWS_TO_SEARCH_LONG = 100
MORE_ROWS = "More rows would help, unless what is left is noise."


def learn_from_examples(
    examples: Examples, epsilon: float | None, settings: Settings, rng: np.random.Generator, rules: bool
) -> Model:
    """With `rules`, a two-valued target may also get a junta, a DNF, a tree or a circuit."""
    rules = rules and examples.target.labels is not None
    cube = fit_cube(examples, trusted=epsilon == 0, as_junta=rules)
    if cube is not None and (not settings.has_limits or settings.allows(cube.spectrum)):
        return judge(whole_cube(shortest_exact(cube, rng)), examples, epsilon, MORE_ROWS)
    # A larger table earns a deeper search, up to a few seconds.
    seconds = float(np.clip(len(examples) / 20_000, 0.02, 3))
    polynomials = polynomial_learners(examples, replace(settings, search_seconds=seconds))

    def run(learners: list[Learner], n_cheap: int = 1) -> Model:
        return validate(learners, examples, epsilon, MORE_ROWS + settings.advice(), rng, settings.n_jobs, n_cheap)

    if not rules:
        return run(polynomials)
    cheap, costly = rule_learners(len(examples), seconds / 2, settings.n_jobs)
    model = run([*cheap, *costly, *polynomials], len(cheap))
    if model.report.status != "failed" or len(examples) < _FEWEST_ROWS_TO_SEARCH_LONG:
        return model
    # Chance is just how a hidden parity looks to every other learner, so it is worth a long search.
    longer = run([junta_learner(min(len(examples) / 500, 40) / n_searches(examples), settings.n_jobs)])
    return longer if longer.report.status != "failed" or not model.hypothesis.variables else model


def exact_on_cube(examples: Examples, learners: list[Learner], rng: np.random.Generator) -> Model | None:
    """If the rows are the whole cube, the smallest of the learners' fits that matches them all."""
    fits = [learner(examples, rng) for learner in learners if covers_cube(examples)]
    if not (fits := [fit for fit in fits if not error_of(fit, examples)]):
        return None
    return judge(whole_cube(replace(min(fits, key=lambda fit: fit.hypothesis.size), exact=True)), examples, None, "")


def validate(
    learners: list[Learner],
    examples: Examples,
    epsilon: float | None,
    advice: str,
    rng: np.random.Generator,
    n_jobs: int | None,
    n_cheap: int = 1,
) -> Model:
    """The best of the learners as a model, with notes on the design."""
    n_distinct = len(examples.groups[0])
    if n_distinct < 2:
        raise InputError("every row has the same inputs; at least two different rows are needed to check a model")
    checked, notes = select(learners, examples, rng, n_jobs, n_cheap), design_notes(examples)
    # Replicates of every point support terms even where no point can be predicted from the others.
    replicated = covers_cube(examples) and len(examples) >= 2 * n_distinct and bool(checked.fit.hypothesis.variables)
    if replicated and not checked.score.beats_constant:
        notes.append(
            "The check predicts each combination of inputs from the others. Every combination was measured "
            "several times, so the model's error on new measurements is likely lower."
        )
    return judge(checked, examples, epsilon, advice, notes=notes, keep_terms=replicated)
