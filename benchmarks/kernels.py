"""The scan against float32 BLAS, and the transform against fht-cpu, on one thread each."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import walshlearn as wl
from benchmarks.measure import race

SCANS = [(64, 3, 100_000), (256, 2, 100_000), (128, 3, 20_000)]


def blas_scan(X, y, degree):
    """The same sums by float32 products, none computed twice beyond what a matrix product needs."""
    n = X.shape[1]
    signs = X.astype(np.float32)
    signs *= -2
    signs += 1
    weighted = signs * y.astype(np.float32)[:, None]
    sums = [weighted.sum(axis=0), weighted.T @ signs]
    if degree == 3:
        signs, weighted = np.ascontiguousarray(signs.T), np.ascontiguousarray(weighted.T)
        sums += [(signs[:middle] * weighted[middle]) @ signs[middle + 1 :].T for middle in range(1, n - 1)]
    return sums


def our_scan(X, y, degree, top=None, n_jobs=1):
    return wl.estimate_coefficients(wl.Examples(X, y), degree, top=top, n_jobs=n_jobs)


def scan(options):
    rng = np.random.default_rng(options.first_seed)
    for label, top in (("two-valued", None), ("real, top 100", 100)):
        for n, degree, m in SCANS:
            X = rng.integers(0, 2, (m, n), np.uint8)
            y = rng.normal(size=m) if top else rng.choice([-1.0, 1.0], m)
            with threadpool_limits(1):
                ours, peer = partial(our_scan, X, y, degree, top), partial(blas_scan, X, y, degree)
                yield race(f"scan, {label}: n={n}, degree {degree}, m={m:,}", ours, "BLAS", peer)


def threads(options):
    rng = np.random.default_rng(options.first_seed)
    X, y = rng.integers(0, 2, (50_000, 220), np.uint8), rng.choice([-1.0, 1.0], 50_000)
    two, one = (partial(our_scan, X, y, 4, 100, n_jobs) for n_jobs in (2, 1))
    yield race("scan on two threads: n=220, degree 4, m=50,000", two, "one thread", one, rounds=2)


def transform(options):
    import fht_cpu

    for dtype in (np.float32, np.float64):
        for shape in [(256, 1 << 10), (16, 1 << 14), (1 << 16,), (1 << 18,), (1 << 20,), (1 << 24,)]:
            values = np.zeros(shape, dtype)  # Zeros cannot overflow, however often they are transformed.
            values[...] = 0
            ours, peer = (partial(wl.wht, values, inplace=True, n_jobs=1), partial(fht_cpu.fht, values, num_threads=1))
            size = f"{shape[0]} × " * (len(shape) > 1) + f"2^{shape[-1].bit_length() - 1}"
            yield race(f"transform: {size}, {dtype.__name__}", ours, "fht-cpu", peer, rounds=30)


WORKLOADS = [scan, threads, transform]
