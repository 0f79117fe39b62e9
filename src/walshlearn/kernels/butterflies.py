"""The Walsh-Hadamard transform in place: depth first, so that each stage finds its data in cache."""

from typing import Any

import numpy as np

from walshlearn.kernels.compiler import VECTOR_BYTES, inline, kernel
from walshlearn.kernels.vectors import lane_transform, load, store


@inline
def _radix4(v: tuple) -> tuple:
    a, b, c, d = v[0] + v[1], v[0] - v[1], v[2] + v[3], v[2] - v[3]
    return a + c, b + d, a - c, b - d


@inline
def _load4(x: np.ndarray, at: int, stride: int) -> tuple:
    return load(x, at), load(x, at + stride), load(x, at + 2 * stride), load(x, at + 3 * stride)


@inline
def _store4(x: np.ndarray, at: int, stride: int, v: tuple) -> None:
    store(x, at, v[0])
    store(x, at + stride, v[1])
    store(x, at + 2 * stride, v[2])
    store(x, at + 3 * stride, v[3])


@inline
def _store8(x: np.ndarray, at: int, stride: int, u: tuple, v: tuple) -> None:
    """Store the last stage of radix 8, given the transforms of both halves."""
    _store4(x, at, stride, (u[0] + v[0], u[1] + v[1], u[2] + v[2], u[3] + v[3]))
    _store4(x, at + 4 * stride, stride, (u[0] - v[0], u[1] - v[1], u[2] - v[2], u[3] - v[3]))


@inline
def _quarter_leaf(x: np.ndarray, at: int, lanes: int) -> Any:
    a, b, c, d = _load4(x, at, lanes)
    return _radix4((lane_transform(a), lane_transform(b), lane_transform(c), lane_transform(d)))


@inline
def _leaf(x: np.ndarray, at: int, lanes: int) -> None:
    """Transform 16 vectors in a row, in registers."""
    step = 4 * lanes
    a, b = _quarter_leaf(x, at, lanes), _quarter_leaf(x, at + step, lanes)
    c, d = _quarter_leaf(x, at + 2 * step, lanes), _quarter_leaf(x, at + 3 * step, lanes)
    _store4(x, at, step, _radix4((a[0], b[0], c[0], d[0])))
    _store4(x, at + lanes, step, _radix4((a[1], b[1], c[1], d[1])))
    _store4(x, at + 2 * lanes, step, _radix4((a[2], b[2], c[2], d[2])))
    _store4(x, at + 3 * lanes, step, _radix4((a[3], b[3], c[3], d[3])))


@inline
def _merge(x: np.ndarray, start: int, stop: int, stride: int, radix: int) -> None:
    lanes = VECTOR_BYTES // x.itemsize
    if radix == 8:
        for at in range(start, stop, lanes):
            _store8(x, at, stride, _radix4(_load4(x, at, stride)), _radix4(_load4(x, at + 4 * stride, stride)))
    elif radix == 4:
        for at in range(start, stop, lanes):
            _store4(x, at, stride, _radix4(_load4(x, at, stride)))
    else:
        for at in range(start, stop, lanes):
            a, b = load(x, at), load(x, at + stride)
            store(x, at, a + b)
            store(x, at + stride, a - b)


@kernel
def merge(x: np.ndarray, start: int, stop: int, stride: int, radix: int) -> None:
    """Combine 2, 4 or 8 finished transforms that lie `stride` apart, at the offsets from start to stop."""
    _merge(x, start, stop, stride, radix)


@inline
def _transform_short_rows(x: np.ndarray, size: int) -> None:
    lanes, span = VECTOR_BYTES // x.itemsize, 1
    if size >= lanes:
        for at in range(0, len(x), lanes):
            store(x, at, lane_transform(load(x, at)))
        span = lanes
    while span < size:
        for base in range(0, len(x), 2 * span):
            if span >= lanes:
                _merge(x, base, base + span, span, 2)
            else:
                for i in range(base, base + span):
                    x[i], x[i + span] = x[i] + x[i + span], x[i] - x[i + span]
        span *= 2


@kernel
def transform_rows(x: np.ndarray, size: int) -> None:
    """Transform each run of `size` items, a power of two, of the flat float array `x`."""
    lanes = VECTOR_BYTES // x.itemsize
    if size < 16 * lanes:
        _transform_short_rows(x, size)
        return
    # The odd radix goes first, where the data is in L1 and an extra pass costs least.
    first_radix = size // (16 * lanes)
    while first_radix > 8:
        first_radix //= 8
    for at in range(0, len(x), 16 * lanes):
        _leaf(x, at, lanes)
        done, radix, end = 16 * lanes, first_radix, at + 16 * lanes
        while done < size and end & (done * radix - 1) == 0:
            _merge(x, end - done * radix, end - done * (radix - 1), done, radix)
            done, radix = done * radix, 8
