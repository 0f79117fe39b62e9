"""The strategy for a black box that comes with no hints.

A growing pool of queries feeds the regression. Alongside it, cheap looks tell whether an exact method would
finish sooner: the whole cube of a few relevant inputs, or adaptive splitting. All their queries join the pool.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from walshlearn.fourier import scan
from walshlearn.fourier.regression.likelihoods import Plain
from walshlearn.fourier.regression.pursuit import Regression, Settings
from walshlearn.fourier.relevance import bisect, find_relevant
from walshlearn.fourier.splitting import Splitter, Survey
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.spectrum import Spectrum
from walshlearn.learners.cube import transform_table
from walshlearn.learners.fit import Fit, Proposal, constant_fit
from walshlearn.learners.polynomial import METHOD, as_fit, exact_fit, is_crisp, likelihoods_for, sparse_regression, z_scores
from walshlearn.learners.pool import Pool
from walshlearn.sources.examples import Examples
from walshlearn.sources.precision import resolution

SMALL_CUBE = 12
_MOST_CUBE_INPUTS = 20
_MANY_INPUTS = 250  # With more, the scan needs to know which of them matter.
_FIRST_SPAN, _SPAN_BEFORE_REGRESSION = 32, 128
_MOST_SPLITTINGS = 3


class BoxSearch:
    """`proposals` spends queries and yields ever better fits. It always leaves `reserve` queries for a check."""

    def __init__(self, pool: Pool, reserve: int, has_goal: bool, settings: Settings, rng: np.random.Generator) -> None:
        self.pool, self.reserve, self.has_goal, self.settings, self.rng = pool, reserve, has_goal, settings, rng
        self.n, self.noise, self.rounding = pool.n, 0.0, 0.0
        self._gaps = np.empty(0)  # Differences between two answers at one point.
        self._splitter, self._split_so_far, self._n_splittings = Splitter(pool.ask, self.n, rng), Spectrum({}, self.n), 0
        self._relevant, self._all_relevant_found = np.empty(0, np.intp), False
        self._looked_wider = False
        self._seeds, self._error, self._was_crisp = setlist.constant(), 1.0, False
        self._cube_proposed = -1  # The number of inputs of the last truth table that was proposed.

    @property
    def room(self) -> int:
        return self.pool.queries.remaining - self.reserve

    def proposals(self) -> Iterator[Proposal]:
        limited = self.settings.max_degree is not None or self.settings.max_terms is not None
        # A model under limits may not be the exact one, and then it needs its check.
        if self.n <= SMALL_CUBE and (self.room if limited else self.pool.queries.remaining) >= 1 << self.n:
            yield from self._ask_whole_cube()
        elif self.room >= 2 * _FIRST_SPAN:
            self._splitter.widen(_FIRST_SPAN)
            self._repeat(12 if self._is_coarse() else 3)
            if not self.noise and self._is_coarse():
                self._look_for_few_inputs(_MOST_CUBE_INPUTS)
            while not self.noise and len(self._splitter.table) < min(_SPAN_BEFORE_REGRESSION, self.room / 5):
                if self._all_relevant_found or ((survey := self._splitter.survey()) and survey.exact):
                    break
                self._splitter.widen(2 * len(self._splitter.table))
            yield from self._try_exact_methods()
            if not self.noise and not self._all_relevant_found and not self._is_coarse():
                self._look_for_few_inputs(_MOST_CUBE_INPUTS)
        while True:
            self._grow()
            if self.n > _MANY_INPUTS and len(self.pool) > 2000 and not self._looked_wider and not self.noise:
                self._looked_wider = True
                self._look_for_few_inputs(_MANY_INPUTS // 2)
            yield from self._try_exact_methods()
            yield self._regress()
            if self.room <= 0:
                return

    def _ask_whole_cube(self) -> Iterator[Proposal]:
        table = self.pool.ask(Bits.cube(self.n))
        self._repeat(min(max(self.room, (self.pool.queries.remaining - 2) // 2, 0), len(table), 32))
        if not self.noise:
            untested = ("No query was left to test whether the box always gives the same answer.",)
            notes = () if len(self._gaps) else untested
            yield Proposal(Fit(transform_table(table), "exact transform", notes=notes, exact=True), 0.0, True)

    def _repeat(self, count: int) -> None:
        """Ask for some points again, to measure the noise."""
        seen = self.pool.examples()
        rows = self.rng.choice(len(seen), min(count, len(seen)), replace=False)
        self._gaps = np.append(self._gaps, self.pool.ask(seen.points[rows]) - seen.values[rows])
        self.rounding = resolution(seen.values)
        if (reach := np.abs(self._gaps).max(initial=0)) > 4 * self.rounding:
            self.noise = reach * np.sqrt(np.mean((self._gaps / reach) ** 2) / 2)

    def _is_coarse(self) -> bool:
        """Whether the box takes the same value at unrelated points."""
        table = self._splitter.table[:_FIRST_SPAN]
        return len(np.unique(table)) <= 0.9 * len(table)

    def _look_for_few_inputs(self, most: int) -> None:
        """If flipping a few inputs often changes nothing, search for the ones that matter."""
        seen = self.pool.examples()
        flips = Bits.pack(self.rng.random((min(16, self.room // 8), self.n)) < 1.5 / most)
        unchanged = np.abs(self.pool.ask(seen.points[: len(flips)] ^ flips) - seen.values[: len(flips)]) <= self.rounding
        if 4 * unchanged.sum() >= len(flips) > 0:
            points, values = self.pool.sample(min(48 if self._is_coarse() else 8, self.room // 8), self.rng)
            self._search_relevant(points, values, most, self.room // 3)

    def _search_relevant(self, points: Bits, values: np.ndarray, most: int, allowance: int) -> None:
        self._relevant, self._all_relevant_found = find_relevant(
            self.pool.ask, points, values, self._relevant, most, allowance, 2 * self.rounding, self.rng
        )

    def _grow(self) -> None:
        size = len(self.pool)
        # Small steps while an answer may be near and each query shows; long ones once the fit itself costs time.
        factor = 2.0 if size < 600 else 1.25 if size < 3000 and (self.noise or self._error > 0.3) else 1.5
        if size >= 3000 and not self.has_goal:
            factor = 2.5
        count = max(int(size * (factor - 1)), 120)
        count = self.room if self.room < 1.4 * count else count
        if count <= 0:
            return
        span = 1 << min(max(min((size + count) // 4, count), 1).bit_length() - 1, self.n - 1, 14)
        if (not self.noise or size > 2500) and self._n_splittings < _MOST_SPLITTINGS and span >= _FIRST_SPAN:
            self._splitter.widen(span)
        if self.noise and len(self._gaps) < size // 25:
            self._repeat(min(size // 25 - len(self._gaps), count // 4))
        self.pool.sample(max(size + count - len(self.pool), 0), self.rng)

    def _try_exact_methods(self) -> Iterator[Proposal]:
        while not self.noise and (proposal := self._try_cube()):
            yield proposal
            if not self._all_relevant_found:
                break
        survey = self._splitter.survey() if len(self._splitter.table) else None
        if survey and self._n_splittings < _MOST_SPLITTINGS and self._splitting_is_due(survey):
            yield from self._split(survey)

    def _try_cube(self) -> Proposal | None:
        """Fill in the truth table on the relevant inputs, once that costs little more than has been spent."""
        inputs = self._relevant if self._all_relevant_found else np.arange(self.n)
        if len(inputs) > _MOST_CUBE_INPUTS:
            return None
        seen, table = self.pool.examples(), np.full(1 << len(inputs), np.nan)
        cells = seen.points.indices(inputs)
        table[cells] = seen.values
        if len(clashes := np.flatnonzero(np.abs(table[cells] - seen.values) > 4 * self.rounding)):
            # Two points that agree on these inputs differ, so another input matters, or the box is noisy.
            rows = np.flatnonzero(cells == cells[clashes[0]])
            rows = rows[[seen.values[rows].argmin(), seen.values[rows].argmax()]]
            self._explain_clash(seen.points[rows], seen.values[rows])
            return None if self.noise or not self._all_relevant_found else self._try_cube()
        missing = np.flatnonzero(np.isnan(table))
        if len(missing) > min(self.room, 4 * len(seen) + 200) or self._cube_proposed == len(inputs):
            return None
        if len(missing):
            table[missing] = self.pool.ask(Bits.cube(len(inputs))[missing].spread_to(inputs, self.n))
        self._cube_proposed = len(inputs)
        spectrum = transform_table(table).embed(inputs, self.n)
        method = "exact transform" if len(inputs) == self.n else "exact transform of the relevant inputs"
        return Proposal(Fit(spectrum, method, exact=len(inputs) == self.n), 0.0)

    def _explain_clash(self, pair: Bits, values: np.ndarray) -> None:
        self._all_relevant_found = False
        if self.room > 2 + self.n.bit_length():
            self._gaps = np.append(self._gaps, self.pool.ask(pair) - values)
            self._repeat(0)
            if not self.noise and len(found := bisect(self.pool.ask, pair[:1], values, pair[1:], 2 * self.rounding, self.rng)):
                self._relevant, self._all_relevant_found = np.union1d(self._relevant, found), True

    def _splitting_is_due(self, survey: Survey) -> bool:
        spent = len(self.pool)
        if survey.cost > self.room:
            return False
        if not survey.exact:
            return self._error > 0.05 + 2 * survey.unexplained and spent > min(survey.cost / 2, 3000)
        # Without subset sums, regression is cheaper wherever its scan reaches; with a goal, it may stop sooner.
        reachable = self.n**4 / 24 * scan.seconds_per_set(2000) < self.settings.search_seconds
        patience = 0.7 * survey.cost if survey.capacity <= 4 and reachable else self.has_goal * (survey.cost - 1500) / 4
        return spent >= min(patience, spent + self.room - 1.5 * survey.cost)

    def _split(self, survey: Survey) -> Iterator[Proposal]:
        # Sets of high degree take more directions than the cost assumes, so clean runs get all the room.
        allowance = self.room if survey.capacity > 4 else min(self.room, 6 * survey.cost)
        found = self._split_so_far = self._split_so_far + self._splitter.finish(allowance)
        seen = self.pool.examples()
        self._n_splittings += 1
        self._seeds = setlist.stack([found.top(len(found)).sets, self._seeds])
        if len(found) and (exact := exact_fit(seen.points, seen.values, found)):
            yield Proposal(Fit(exact, "adaptive splitting"), 0.0)
        self._splitter = Splitter(lambda points: self.pool.ask(points) - found(points), self.n, self.rng, 8 * self.rounding)

    def _regress(self) -> Proposal:
        seen, last = self.pool.examples(), self.room <= 0
        # Queries cost more than time does, so the last fit weighs many more weak terms.
        settings = replace(self.settings, seeds=self._seeds, weak_terms=2000, inputs=self._inputs_to_use(seen))
        early = len(seen) < 3000
        if last:
            settings = replace(settings, fewest_rounds=30 if early else 12)
        else:
            search_seconds = settings.search_seconds / (10 if early else 1)
            settings = replace(settings, weak_terms=150 if early else 600, fewest_rounds=4, search_seconds=search_seconds)
        likelihoods = likelihoods_for(seen) if seen.target.labels is not None else [Plain]
        fits: list[Regression] = []
        for likelihood in likelihoods:
            if not (fits and fits[0].error == 0) and (fit := sparse_regression(seen, self.rng, settings, likelihood)):
                fits.append(fit)
        if not fits:
            return Proposal(constant_fit(seen.values, self.n, METHOD), 0.0)
        best = min(fits, key=lambda fit: fit.error)
        # Only clear terms carry over. A weak one may owe its place to these very queries.
        self._error, self._seeds = best.error, best.spectrum.sets[z_scores(best) > 4.5]
        noise_share = (self.noise / np.ptp(seen.values)) ** 2 / np.var(seen.values / np.ptp(seen.values))
        # Terms near the noise are found one by one. Once none is near it, one more step catches the last.
        all_found = self._was_crisp and is_crisp(best, strictness=0.01)
        self._was_crisp = is_crisp(best)
        settled = len(self._gaps) >= 20 and all_found and best.error < 1.6 * noise_share
        return Proposal(as_fit(best), best.error, settled)

    def _inputs_to_use(self, seen: Examples) -> np.ndarray | None:
        """The relevant inputs, if the search for them is complete and a fresh look finds no other."""
        if self._all_relevant_found and not self.noise and self.room > 200:
            rows = self.rng.choice(len(seen), min(len(seen) // 20, 100), replace=False)
            self._search_relevant(seen.points[rows], seen.values[rows], _MANY_INPUTS // 2, self.room // 4)
        return self._relevant if self._all_relevant_found and not self.noise and len(self._relevant) else None
