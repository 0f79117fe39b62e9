"""From a fit and its check to a model with a status."""

from collections.abc import Sequence
from dataclasses import replace

from walshlearn.learners.fit import Fit, as_constant
from walshlearn.model.model import Model
from walshlearn.model.report import Report, Status
from walshlearn.model.scoring import Score
from walshlearn.model.validation import Checked
from walshlearn.sources.examples import Examples


def whole_cube(fit: Fit) -> Checked:
    return Checked(fit, Score(0.0, (0.0, 0.0), True, True, True), "every point of the cube")


def judge(
    checked: Checked,
    seen: Examples,
    epsilon: float | None,
    advice: str,
    *,
    n_queries: int = 0,
    notes: Sequence[str] = (),
    keep_terms: bool = False,
) -> Model:
    """A fit that the check cannot tell from chance is replaced by a constant, unless `keep_terms` is set.

    `seen` holds the points behind the fit, and `advice` says what would lower the error.
    """
    fit, score, notes = checked.fit, checked.score, list(notes)
    error, interval = score.error, score.interval
    status: Status
    if fit.exact:
        status = "exact"
    elif score.flawless or (epsilon is not None and interval[1] <= epsilon):
        status = "converged"
    elif (score.beats_constant and fit.hypothesis.variables) or keep_terms:
        status = "approximate"
        goal = "some error remains" if epsilon is None else f"the check does not show an error within {epsilon:g}"
        notes.append(f"Approximate, since {goal}. {advice}")
    else:
        status = "failed"
        notes.append(f"Failed: nothing was found that predicts better than a constant. {advice}")
        if not score.informative:
            fit, score = as_constant(fit, seen), replace(score, agreement=None)
            error, interval = score.constant_error, score.constant_interval
    if status == "converged" and not fit.hypothesis.variables:
        notes.append("Hardly any value differed from the rest. One that differs only rarely may have been missed.")
    report = Report(
        status,
        error,
        interval,
        fit.method,
        checked.check,
        len(seen),
        n_queries,
        (*seen.notes, *fit.notes, *notes, *fit.searched),
        checked.history,
        score.agreement,
    )
    return Model(fit.labelled(seen.names, seen.target), seen.encoding, seen.target, report)
