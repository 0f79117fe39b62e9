"""The learners for decision trees, DNFs and shallow circuits."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from walshlearn import bounds
from walshlearn.errors import InputError, require_count
from walshlearn.functions.dnf import DNF
from walshlearn.learners.choice import best_on_holdout
from walshlearn.learners.circuits import fit_layers
from walshlearn.learners.cover import fit_cover
from walshlearn.learners.dnfs import fit_dnf
from walshlearn.learners.fit import Fit, Learner, Proposal
from walshlearn.learners.heavy import heavy_proposals
from walshlearn.learners.low_degree import fit_growing_degree
from walshlearn.learners.pool import Pool
from walshlearn.learners.queried_rules import dnf_proposals, tree_proposals
from walshlearn.learners.sieve import sieve_proposals
from walshlearn.learners.trees import fit_tree
from walshlearn.model.arguments import Source, learning
from walshlearn.model.driver import run_learner
from walshlearn.model.from_examples import MORE_ROWS, exact_on_cube, validate
from walshlearn.model.from_queries import Search, default_budget, query_and_check
from walshlearn.model.model import Model
from walshlearn.model.named import GOLDREICH_LEVIN_BUDGET, USUAL_EPSILON
from walshlearn.runtime.randomness import RandomState
from walshlearn.sources.examples import Examples


def learn_tree(
    source: Source,
    *,
    method: str = "auto",
    size: int | None = None,
    depth: int | None = None,
    budget: int | None = None,
    epsilon: float | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> Model:
    """Learn a two-valued function that has a decision tree of at most `size` leaves and `depth`, both optional.

    "auto" returns one small `DecisionTree`; from an `Oracle`, its nodes may test parities. "lmn" is the low-degree
    algorithm, and "km" is Kushilevitz-Mansour, which needs an `Oracle`. Those two return a `Spectrum`.
    """
    with learning(source, budget, epsilon, random_state, n_jobs) as rng:
        job = _Job(source, budget, epsilon, rng, n_jobs, method, ["auto", "lmn", "km"], size=size, depth=depth)
        leaves = size or (depth and 1 << min(depth, 60))
        if method == "lmn":
            most = bounds.tree_from_examples(source.n, leaves, job.goal).degree if leaves else source.n
            return job.low_degree(min(most, depth or most))
        if method == "km":
            return job.heavy((epsilon or 0) / (2 * leaves) if leaves else 0, "Kushilevitz-Mansour")
        learner = partial(fit_tree, size=size, depth=depth)
        allow_parities = size is None and depth is None
        return job.auto(
            [learner], partial(tree_proposals, learner=job.guarded(learner), allow_parities=allow_parities, rng=rng)
        )


def learn_dnf(
    source: Source,
    *,
    method: str = "auto",
    size: int | None = None,
    width: int | None = None,
    budget: int | None = None,
    epsilon: float | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> Model:
    """Learn a two-valued function that has a DNF of at most `size` terms of `width`, both optional.

    "auto" and "cover" (Verbeurgt) return a `DNF`. "lmn" is the low-degree algorithm. "mansour" and "sieve"
    (Jackson's Harmonic Sieve) need an `Oracle`, and return a `Spectrum` and a `Threshold` of parities.
    """
    methods = ["auto", "lmn", "cover", "mansour", "sieve"]
    with learning(source, budget, epsilon, random_state, n_jobs) as rng:
        job = _Job(source, budget, epsilon, rng, n_jobs, method, methods, size=size, width=width)
        widest = width or (bounds.dnf_width(size, job.goal / 4) if size else source.n)
        if method == "lmn":
            return job.low_degree(bounds.low_influence(source.n, 2 * widest, job.goal).degree)
        if method == "cover":
            return run_learner(job.guarded(partial(fit_cover, most_width=widest, epsilon=epsilon)), *job.common)
        if method == "mansour":
            return job.heavy(0, "Mansour's algorithm", bounds.dnf_degree(widest, job.goal / 4))
        if method == "sieve":
            least_edge = 1 / (2 * size + 1) if size else 0
            return job.query(
                partial(sieve_proposals, least_edge=least_edge, rng=rng, n_jobs=n_jobs), GOLDREICH_LEVIN_BUDGET
            )
        learner = partial(fit_dnf, size=size, width=width)

        def search(pool: Pool) -> Iterator[Proposal]:
            for proposal in dnf_proposals(pool, job.guarded(learner), rng):
                dnf = proposal.fit.hypothesis
                if isinstance(dnf, DNF) and dnf.n_terms <= (size or dnf.n_terms) and dnf.width <= (width or dnf.width):
                    yield proposal

        return job.auto([learner], search)


def learn_ac0(
    source: Source,
    *,
    method: str = "auto",
    size: int | None = None,
    depth: int | None = None,
    budget: int | None = None,
    epsilon: float | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> Model:
    """Learn a two-valued function that has a circuit of `size` AND and OR gates and `depth`, both optional.

    "auto" returns the best of a `DNF`, a `DecisionTree` and, unless `depth` is under 3, a `Circuit` of depth 3.
    "lmn" is Linial-Mansour-Nisan, for which `size` and `depth` bound the degree.
    """
    with learning(source, budget, epsilon, random_state, n_jobs) as rng:
        job = _Job(source, budget, epsilon, rng, n_jobs, method, ["auto", "lmn"], size=size, depth=depth)
        if method == "lmn":
            return job.low_degree(bounds.ac0(source.n, size, depth, job.goal).degree if size and depth else source.n)
        learners: list[Callable[..., Fit]] = [fit_dnf, fit_tree, *[fit_layers] * ((depth or 3) >= 3)]
        chooser = job.guarded(lambda examples, rng: best_on_holdout(learners, examples, rng)[0])
        return job.auto(learners, lambda pool: pool.learn_from_examples(chooser, rng))


class _Job:
    """One call's arguments, and the few ways in which the classes' learners are run."""

    def __init__(
        self,
        source: Source,
        budget: int | None,
        epsilon: float | None,
        rng: np.random.Generator,
        n_jobs: int | None,
        method: str,
        methods: list[str],
        **limits: int | None,
    ) -> None:
        if method not in methods:
            raise InputError(f"method must be one of {', '.join(methods)}, not {method!r}")
        for name, limit in limits.items():
            require_count(name, limit, 1, optional=True)
        if isinstance(source, Examples):
            _require_two_values(source)
        self.source, self.budget, self.epsilon, self.rng, self.n_jobs = source, budget, epsilon, rng, n_jobs
        self.method, self.goal = method, epsilon or USUAL_EPSILON
        self.common = source, budget, epsilon, rng, n_jobs

    def guarded(self, learner: Learner) -> Learner:
        def checked(examples: Examples, rng: np.random.Generator) -> Fit:
            _require_two_values(examples)
            return learner(examples, rng)

        return checked

    def low_degree(self, most: int) -> Model:
        learner = partial(fit_growing_degree, most=most, epsilon=self.epsilon, n_jobs=self.n_jobs)
        return run_learner(self.guarded(learner), *self.common)

    def heavy(self, lowest: float, title: str, max_degree: int | None = None) -> Model:
        search = partial(
            heavy_proposals, lowest=lowest, method=title, rng=self.rng, n_jobs=self.n_jobs, max_degree=max_degree
        )
        return self.query(search, GOLDREICH_LEVIN_BUDGET)

    def query(self, search: Search, cap: int) -> Model:
        if isinstance(self.source, Examples):
            raise InputError(f'method="{self.method}" chooses its own queries, so it needs an Oracle')

        def checked(pool: Pool) -> Iterator[Proposal]:
            for proposal in search(pool):
                _require_two_values(pool.examples())
                yield proposal

        return query_and_check(checked, self.source, self.budget, self.epsilon, self.rng, cap=cap)

    def auto(self, learners: list[Callable[..., Fit]], search: Search) -> Model:
        if not isinstance(self.source, Examples):
            return self.query(search, default_budget(self.source.n))
        exact = exact_on_cube(self.source, [partial(learner, exact=True) for learner in learners[:2]], self.rng)
        return exact or validate(list(learners), self.source, self.epsilon, MORE_ROWS, self.rng, self.n_jobs, n_cheap=2)


def _require_two_values(examples: Examples) -> None:
    if examples.target.labels is None and np.ptp(examples.values):
        raise InputError("trees, DNFs and circuits are for a target with two values; for real values, call learn")
