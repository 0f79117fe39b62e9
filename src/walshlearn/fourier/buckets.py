"""The search behind Goldreich-Levin: split buckets of sets on a few inputs at a time, and keep the heavy ones.

A bucket holds the sets that share a random hash and agree on the first inputs. Its value is the sum of their
coefficients, with signs set by a random base point. docs/algorithms.md has the analysis.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from walshlearn.functions import parities
from walshlearn.functions import sets as setlist
from walshlearn.functions.bits import Bits
from walshlearn.functions.transform import wht
from walshlearn.kernels.binning import add_to_bins
from walshlearn.runtime.spread import blocks, spread


@dataclass(frozen=True)
class BucketPlan:
    """The hash has `hash_bits`, and each later step splits on `step` inputs. Buckets under `cut` are dropped."""

    hash_bits: int
    step: int
    first_sample: int
    step_sample: int
    cut: float

    def n_queries(self, n: int) -> int:
        return self.first_sample + -(-n // self.step) * self.step_sample


def search_buckets(
    ask: Callable[[Bits], np.ndarray], n: int, plan: BucketPlan, rng: np.random.Generator, n_jobs: int | None
) -> np.ndarray:
    """The sets whose bucket stayed above the cut at every step."""
    b = plan.hash_bits
    directions, base = Bits.random(b, n, rng), Bits.random(1, n, rng)
    # A sample is drawn as b + n bits: which directions to add to the base, and then which inputs to flip.
    # Buckets are sets over those same bits.
    buckets, start = setlist.constant(), 0
    for stop in [b, *range(b + plan.step, b + n, plan.step), b + n]:
        drawn = Bits.random(plan.step_sample if start else plan.first_sample, stop, rng)
        flips = drawn.select(slice(b, stop)).widened(n)
        values = ask(directions.combine(drawn.select(slice(b))) ^ flips ^ base) / len(drawn)
        split = partial(_heavy_children, drawn, values, drawn.indices(slice(start, stop)), range(start, stop), plan.cut)
        parts = blocks(len(buckets), (1 << 22) // max(len(drawn) // 4, 1 << stop - start))
        buckets, start = setlist.stack(spread(split, [buckets[part] for part in parts], n_jobs)), stop
        if not len(buckets):
            break
    return setlist.rename(buckets, np.maximum(np.arange(-b, n), setlist.PAD))


def _heavy_children(
    drawn: Bits, values: np.ndarray, bins: np.ndarray, inputs: range, cut: float, buckets: np.ndarray
) -> np.ndarray:
    sums = np.zeros((len(buckets), 1 << len(inputs)))
    add_to_bins(parities.packed(drawn.columns, buckets), values, bins, sums)
    parents, children = np.nonzero(np.abs(wht(sums, inplace=True, n_jobs=1)) >= cut)
    added = setlist.from_masks(Bits(children.astype(np.uint64)[:, None], len(inputs)))
    return setlist.tidy(np.hstack([buckets[parents], setlist.rename(added, np.array(inputs))]))
