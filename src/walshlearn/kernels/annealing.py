"""Simulated annealing on a sum of parities."""

import numpy as np

from walshlearn.kernels.compiler import kernel


@kernel
def anneal(
    starts: np.ndarray,
    terms_of: np.ndarray,
    values: np.ndarray,
    x: np.ndarray,
    temperatures: np.ndarray,
    luck: np.ndarray,
) -> None:
    """One sweep over the inputs for each temperature, towards a higher sum; `values` are the terms at `x`.

    Input i is in the terms `terms_of[starts[i]:starts[i + 1]]`. `luck` has a standard exponential for each step.
    """
    for sweep in range(len(temperatures)):
        for i in range(len(x)):
            loss = 0.0
            for k in range(starts[i], starts[i + 1]):
                loss += 2 * values[terms_of[k]]
            if loss < temperatures[sweep] * luck[sweep, i]:
                x[i] ^= 1
                for k in range(starts[i], starts[i + 1]):
                    values[terms_of[k]] = -values[terms_of[k]]
