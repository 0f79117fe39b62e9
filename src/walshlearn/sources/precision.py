"""How finely values are given."""

import numpy as np

# Rounding is told from real structure only if the grid is this much finer than the values' spread.
_COARSEST = 0.01


def resolution(values: np.ndarray) -> float:
    """The largest error that rounding may have left in these values: as float64, as float32, or in decimals."""
    values = values[:: 1 + len(values) // 2000]
    largest, spread = float(np.abs(values).max()), float(np.ptp(values)) / 4
    errors = [8 * np.spacing(largest) + 1e-12 * spread]
    if 1e-30 < largest < 1e30 and spread:
        if (values.astype(np.float32) == values).all():
            errors.append(2 * float(np.spacing(np.float32(largest))))
        steps = 10.0 ** np.arange(np.floor(np.log10(spread * _COARSEST)), np.log10(largest) - 12, -1)
        on_grid = (np.abs(values / step - np.round(values / step)).max() < 1e-3 for step in steps)
        errors += [step / 2 for step, fits in zip(steps, on_grid) if fits][:1]
    return max(error for error in errors if error <= max(spread * _COARSEST, errors[0]))
