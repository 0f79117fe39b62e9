"""The scan: the correlation of values with every parity up to a degree."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from walshlearn.errors import InputError, TooLargeError, require_count
from walshlearn.fourier import correlators
from walshlearn.fourier.correlators import Correlator
from walshlearn.functions import parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.spectrum import Spectrum
from walshlearn.kernels.subsets import extend_prefixes, largest
from walshlearn.runtime.limits import amount, require_memory
from walshlearn.runtime.spread import spread
from walshlearn.sources.examples import Examples

MAX_PRODUCTS = 10**17  # Sets times rows: about a day on one core.
MAX_SETS = 10**12
_SETS_PER_TASK = 1 << 20


def estimate_coefficients(
    examples: Examples, degree: int, *, top: int | None = None, n_jobs: int | None = None
) -> Spectrum:
    """The sample mean of y·χ_S for every set S of at most `degree` inputs.

    With `top`, only that many of the largest are kept, largest first, and memory does not follow the number
    of sets. These means estimate Fourier coefficients only if the rows are uniform; `learn` suits any design.
    """
    if not isinstance(examples, Examples):
        raise InputError(f"estimate_coefficients takes Examples(X, y), not {type(examples).__name__}")
    require_count("degree", degree)
    require_count("top", top, 1, optional=True)
    points, values = examples.points, examples.values
    if examples.weights is not None:
        values = values * (examples.weights / examples.weights.mean())
    if top is None:
        sets, sums = scan_all(points, values, degree, n_jobs)
    else:
        sets, sums = scan_top(points, values, degree, top, n_jobs)
    sums /= len(points)
    return Spectrum.from_arrays(sets, sums, points.n, examples.names)


def scan_all(points: Bits, values: np.ndarray, degree: int, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Every set up to `degree`, and Σ_r values[r]·χ_S(x_r) for each."""
    count, width = setlist.count_up_to(points.n, degree), max(1, min(degree, points.n))
    work = f"listing {amount(count)} sets of degree up to {degree} on {points.n:,} inputs"
    require_memory(count * (8 + 4 * width), work, "lower the degree, or pass top= to keep only the largest")
    require_feasible(points.n, len(points), degree)
    correlator = correlators.exact(points, values)
    sets, sums = np.empty((count, width), np.int32), np.empty(count)
    sets[0], sums[0] = setlist.PAD, values.sum()

    def fill(block: _Block) -> None:
        prefixes, first = block.prefixes()
        place = slice(block.position, block.position + block.n_sets)
        correlator(prefixes, first, sums[place])
        extend_prefixes(prefixes, first, points.n, sets[place])

    sizes = range(1, min(degree, points.n) + 1)
    plan = [block for size in sizes for block in _blocks(correlator, points.n, len(points), size)]
    list(spread(fill, plan, n_jobs, "scanning", in_place=True))
    return sets, sums


def scan_top(
    points: Bits, values: np.ndarray, degree: int, top: int, n_jobs: int | None, screened: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The `top` sets up to `degree` by |Σ_r values[r]·χ_S(x_r)|, largest first, with those exact sums.

    If `screened`, sets that are within the screening error of the last place may be swapped.
    """
    require_feasible(points.n, len(points), degree)
    top = min(top, setlist.count_up_to(points.n, degree))
    require_memory(top * (100 + 40 * min(degree, points.n)), f"keeping {amount(top)} sets", "lower top")
    sizes = range(1, min(degree, points.n) + 1)
    for choose in (correlators.screening, correlators.exact):
        correlator = choose(points, values)
        spare = top + 64 if correlator.error else 0
        sets, sums = shortlist(correlator, points.n, len(points), sizes, top + spare, n_jobs)
        best_dropped = abs(sums[-1]) if len(sums) == top + spare else -np.inf
        if correlator.error:
            sums = parities.correlate(points, sets, values, n_jobs)
        sets, sums = _best([(setlist.constant(), values.sum(keepdims=True)), (sets, sums)], top)
        # Screening is trusted only if its error could not have hidden a set that belongs in the list.
        if screened or not correlator.error or abs(sums[-1]) > best_dropped + 5 * correlator.error:
            break
    return setlist.tidy(sets), sums


def shortlist(
    correlator: Correlator, n: int, n_rows: int, sizes: Iterable[int], count: int, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` sets of the given sizes with the largest scores, largest first."""
    found = [(setlist.constant()[:0], np.empty(0))]
    for part in best_by_block(correlator, n, n_rows, sizes, count, n_jobs):
        found.append(part)
        if len(found) > 16:
            found = [_best(found, count)]
    return _best(found, count)


def best_by_block(
    correlator: Correlator, n: int, n_rows: int, sizes: Iterable[int], count: int, n_jobs: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The `count` best sets of each block, with their scores. A caller may stop early."""
    plan = [block for size in sizes for block in _blocks(correlator, n, n_rows, size)]
    return spread(partial(_best_in_block, correlator, n, count), plan, n_jobs, "scanning")


def seconds_per_set(n_rows: int) -> float:
    """The nominal cost of scanning one set. Plans use this and never a clock, so that a seed fixes the result."""
    return 3e-9 + 0.7e-12 * n_rows


def scan_neighbours(correlator: Correlator, sets: np.ndarray, n: int) -> np.ndarray:
    """The (sets, n) scores of each set with each input toggled."""
    scores = np.empty((len(sets), n))
    correlator(sets, np.zeros(len(sets), np.int32), scores.reshape(-1))
    return scores


@dataclass(frozen=True)
class _Block:
    """The sets of one size whose prefixes, all members but the largest, have consecutive ranks."""

    size: int
    start: int
    n_prefixes: int
    position: int
    n_sets: int

    def prefixes(self) -> tuple[np.ndarray, np.ndarray]:
        prefixes = setlist.subsets(self.size - 1, self.start, self.n_prefixes)
        return prefixes, prefixes[:, -1] + 1 if self.size > 1 else np.zeros(1, np.int32)


def _blocks(correlator: Correlator, n: int, n_rows: int, size: int) -> Iterator[_Block]:
    position = setlist.count_up_to(n, size - 1)
    if size == 1:
        yield _Block(1, 0, 1, position, n)
        return
    room = max(4 * n, min(_SETS_PER_TASK, correlator.products_per_task // n_rows))
    start = n_prefixes = n_sets = 0
    for last in range(size - 2, n - 1):
        waiting, width = math.comb(last, size - 2), n - 1 - last
        while waiting:
            taken = min(waiting, -(-(room - n_sets) // width))
            waiting, n_prefixes, n_sets = waiting - taken, n_prefixes + taken, n_sets + taken * width
            if n_sets >= room or (last == n - 2 and not waiting):
                yield _Block(size, start, n_prefixes, position, n_sets)
                start, position, n_prefixes, n_sets = start + n_prefixes, position + n_sets, 0, 0


def _best_in_block(correlator: Correlator, n: int, count: int, block: _Block) -> tuple[np.ndarray, np.ndarray]:
    prefixes, first = block.prefixes()
    scores = np.empty(block.n_sets)
    correlator(prefixes, first, scores)
    kept = np.sort(largest(scores, count))
    ends = np.cumsum(n - first)
    owners = ends.searchsorted(kept, side="right")
    return np.column_stack([prefixes[owners], n + kept - ends[owners]]).astype(np.int32), scores[kept]


def _best(parts: list[tuple[np.ndarray, np.ndarray]], count: int) -> tuple[np.ndarray, np.ndarray]:
    scores = np.concatenate([scores for _, scores in parts])
    kept = np.argsort(-np.abs(scores), kind="stable")[:count]
    return setlist.stack(sets for sets, _ in parts)[kept], scores[kept]


def require_feasible(n: int, n_rows: int, degree: int) -> None:
    count = setlist.count_up_to(n, degree)
    if count > MAX_SETS or count * n_rows > MAX_PRODUCTS:
        raise TooLargeError(
            f"degree {degree} on {n:,} inputs means {amount(count)} sets; the limit is {MAX_SETS:.0e} sets, and "
            f"{MAX_PRODUCTS:.0e} sets × rows, so lower the degree or use fewer inputs"
        )
