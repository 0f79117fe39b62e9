"""Reading signs from subset sums, and small sets from their power sums."""

import numpy as np

from walshlearn.kernels.compiler import inline, kernel


@inline
def _fill_signed_sums(amplitudes: np.ndarray, sums: np.ndarray) -> None:
    """sums[s] = Σ_j ±amplitudes[j], with a minus where bit j of s is set."""
    sums[0] = 0.0
    for j in range(len(amplitudes)):
        for s in range(1 << j):
            sums[s + (1 << j)] = sums[s] - amplitudes[j]
            sums[s] += amplitudes[j]


@kernel
def match_signs(amplitudes: np.ndarray, total: float, tolerance: float) -> int:
    """The one pattern of signs, as bits, whose signed sum is `total`; -1 if there are none or several.

    The two halves meet in the middle, in sorted order.
    """
    half = len(amplitudes) // 2
    low, high = np.empty(1 << half), np.empty(1 << len(amplitudes) - half)
    _fill_signed_sums(amplitudes[:half], low)
    _fill_signed_sums(amplitudes[half:], high)
    # Open addressing on the sum's cell of a grid; a match lies in the same cell or the next.
    size = 4 * len(low)
    slots, scale = np.full(size, -1), 0.5 / tolerance
    for s in range(len(low)):
        slot = np.int64(np.floor(low[s] * scale)) & (size - 1)
        for _ in range(size):
            if slots[slot] < 0:
                break
            slot = (slot + 1) & (size - 1)
        slots[slot] = s
    found = -1
    for s in range(len(high)):
        wanted = total - high[s]
        slot = np.int64(np.floor((wanted - tolerance) * scale)) & (size - 1)
        for probe in range(size):
            if slots[slot] < 0:
                if probe:
                    break
            elif abs(low[slots[slot]] - wanted) <= tolerance:
                if found >= 0:
                    return -1
                found = slots[slot] | s << half
            slot = (slot + 1) & (size - 1)
    return found


@inline
def _times(a: int, b: int, powers: np.ndarray, logs: np.ndarray) -> int:
    return powers[logs[a] + logs[b]] if a and b else 0


@kernel
def decode_power_sums(
    odd_sums: np.ndarray, labels: np.ndarray, powers: np.ndarray, logs: np.ndarray, out: np.ndarray
) -> None:
    """For each row of sums Σ a, Σ a³, Σ a⁵, … over a set of `labels` in GF(2^m), write that set's inputs.

    Berlekamp-Massey gives the polynomial whose roots are the labels. A row of `out` starts with -2 if no set
    of at most as many inputs as sums fits. `powers` lists the powers of a generator twice over.
    """
    most, order = odd_sums.shape[1], len(logs) - 1
    sums, spare = np.zeros(2 * most + 1, np.int64), np.zeros(2 * most + 1, np.int64)
    for row in range(len(odd_sums)):
        for k in range(1, 2 * most + 1):
            sums[k] = odd_sums[row, k // 2] if k % 2 else _times(sums[k // 2], sums[k // 2], powers, logs)
        locator, earlier = np.zeros(2 * most + 1, np.int64), np.zeros(2 * most + 1, np.int64)
        locator[0] = earlier[0] = last_gap = shift = 1
        size = 0
        for k in range(1, 2 * most + 1):
            gap = 0
            for i in range(size + 1):
                gap ^= _times(locator[i], sums[k - i], powers, logs)
            factor = _times(gap, powers[order - logs[last_gap]], powers, logs)
            for i in range(len(locator)):
                spare[i] = locator[i]
                if i >= shift:
                    locator[i] ^= _times(factor, earlier[i - shift], powers, logs)
            shift += 1
            if gap and 2 * size < k:
                earlier, spare, size, last_gap, shift = spare, earlier, k - size, gap, 1
        count = 0
        for candidate in range(len(labels) if size <= most else 0):
            value = 0
            for i in range(size + 1):
                value = _times(value, labels[candidate], powers, logs) ^ locator[i]
            if value == 0:
                out[row, count] = candidate
                count += 1
        if count != size:
            out[row, 0] = -2
