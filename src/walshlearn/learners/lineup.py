"""The learners of rules that `learn` tries on a two-valued target, each with a modest effort."""

from dataclasses import replace
from functools import partial

import numpy as np

from walshlearn.functions.bits import Bits
from walshlearn.functions.junta import Junta
from walshlearn.learners.cheapest_first import Clock
from walshlearn.learners.circuits import fit_layers
from walshlearn.learners.dnfs import fit_dnf
from walshlearn.learners.fit import Fit, Learner, error_of
from walshlearn.learners.juntas import METHODS, fit_junta
from walshlearn.learners.trees import fit_tree
from walshlearn.sources.examples import Examples

_FEWEST_ROWS_FOR_LAYERS = 1500
_MOST_INPUTS_REWRITTEN = 12


def junta_learner(seconds: float, n_jobs: int | None) -> Learner:
    clock = partial(Clock, seconds, nominal=True)
    return partial(fit_junta, method=METHODS["auto"], r=None, start_clock=clock, n_jobs=n_jobs)


def rule_learners(n_rows: int, junta_seconds: float, n_jobs: int | None) -> tuple[list[Learner], list[Learner]]:
    """The cheap ones, and those to try only if they all make errors."""
    cheap: list[Learner] = [
        junta_learner(junta_seconds, n_jobs),
        partial(fit_dnf, seconds=0.1),
        partial(fit_tree, seconds=0.3),
    ]
    return cheap, [fit_layers] if n_rows >= _FEWEST_ROWS_FOR_LAYERS else []


def shortest_exact(fit: Fit, rng: np.random.Generator) -> Fit:
    """A junta of few inputs, as a DNF or a tree if that is shorter. Anything else stays as it is."""
    junta = fit.hypothesis
    if not isinstance(junta, Junta) or not 1 < len(junta.variables) <= _MOST_INPUTS_REWRITTEN:
        return fit
    inputs = np.array(junta.variables)
    points = Bits.cube(len(inputs)).spread_to(inputs, junta.n)
    table = Examples(Bits.cube(len(inputs)), junta(points))
    if table.target.labels is None:
        return fit
    rivals = [fit_dnf(table, rng, seconds=0.02, exact=True), fit_tree(table, rng, seconds=0.1, exact=True)]
    rules = [rival.hypothesis.embed(inputs, junta.n) for rival in rivals if not error_of(rival, table)]  # type: ignore[union-attr]
    return replace(fit, hypothesis=min([*rules, junta], key=lambda rule: rule.size))
