"""Signed sums of values by bin."""

import numpy as np

from walshlearn.kernels.compiler import kernel


@kernel
def add_to_bins(signs: np.ndarray, values: np.ndarray, bins: np.ndarray, out: np.ndarray) -> None:
    """out[t, bins[r]] += values[r], negated where bit r of `signs[t]` is set."""
    for t in range(len(signs)):
        for r in range(len(values)):
            bit = np.int64(signs[t, r >> 6] >> np.uint64(r & 63)) & 1
            out[t, np.uint64(bins[r])] += values[r] * (1 - 2 * bit)
