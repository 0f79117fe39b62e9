"""How kernels are compiled, and the aligned arrays that they work best on."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

VECTOR_BYTES = 64


def kernel(function: Callable) -> Any:
    """Compile on first use, without the GIL, and keep the machine code on disk where that is possible."""
    try:
        return numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # No cache folder is writable.
        return numba.njit(function, nogil=True, error_model="numpy")


def inline(function: Callable) -> Any:
    """Compile a helper that only kernels call. It cannot allocate, so it counts no references in hot loops."""
    return numba.njit(function, forceinline=True, error_model="numpy", no_cpython_wrapper=True, _nrt=False)


def aligned_empty(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.empty(size + VECTOR_BYTES, np.uint8)
    start = -buffer.ctypes.data % VECTOR_BYTES
    return buffer[start : start + size].view(dtype).reshape(shape)
