"""Time to find exactly the relevant inputs, and elimination against M4RI."""

import ctypes
import ctypes.util

import numpy as np

import walshlearn as wl
from benchmarks.measure import Row, seconds, timed
from walshlearn.functions import gf2
from walshlearn.functions.bits import Bits


def parity(Z, rng):
    return Z.sum(axis=1) % 2


def random_table(Z, rng):
    return rng.integers(0, 2, 1 << Z.shape[1])[Z @ (1 << np.arange(Z.shape[1]))]


# The name, n, the number of relevant inputs, the rule on them, and the share of labels flipped.
JUNTAS = [
    ("parity of 6", 100, 6, parity, 0),
    ("parity of 40", 100, 40, parity, 0),
    ("parity of 6, 10% flipped", 100, 6, parity, 0.1),
    ("parity of 6, 30% flipped", 100, 6, parity, 0.3),
    ("parity of 4 XOR majority of 3", 100, 7, lambda Z, rng: (Z[:, :4].sum(axis=1) + Z[:, 4:].sum(axis=1) // 2) % 2, 0),
    ("random table on 8", 100, 8, random_table, 0),
    ("parity of 12 XOR AND of 2", 100, 14, lambda Z, rng: (Z[:, :12].sum(axis=1) + Z[:, 12] * Z[:, 13]) % 2, 0),
    ("three inputs equal", 100, 3, lambda Z, rng: Z.sum(axis=1) % 3 == 0, 0),
    ("sum of 9 is a multiple of 3", 100, 9, lambda Z, rng: Z.sum(axis=1) % 3 == 0, 0),
    ("n=1,000: parity of 4, 10% flipped", 1000, 4, parity, 0.1),
]


def draw(seed, n, r, rule, noise, m=20_000):
    rng = np.random.default_rng(seed)
    X, inputs = rng.integers(0, 2, (m, n), np.uint8), rng.choice(n, r, replace=False)
    return X, rule(X[:, inputs], rng).astype(bool) ^ (rng.random(m) < noise), tuple(np.sort(inputs))


def ninth_best(values):
    return np.quantile(values, 0.9, method="inverted_cdf")


def from_examples(options):
    """The time includes the check. The peer's figure is its accuracy on fresh labels."""
    wl.learn_junta(wl.Examples(*draw(0, 40, 5, parity, 0.1, 2000)[:2]))
    for name, *shape in JUNTAS:
        runs = []
        for seed in options.seeds:
            X, y, inputs = draw(seed, *shape)
            model, time = timed(lambda X=X, y=y, seed=seed: wl.learn_junta(wl.Examples(X, y), random_state=seed))
            runs.append((model.hypothesis.variables == inputs, time))
        exact, times = np.array(runs).T
        row = Row(f"{name} ({exact.sum():.0f}/{len(runs)} exact)", seconds(ninth_best(times)))
        if options.peers:
            from lightgbm import LGBMClassifier

            X, y, _ = draw(options.first_seed, *shape, m=25_000)
            peer, time = timed(LGBMClassifier(verbose=-1).fit, X[:20_000], y[:20_000])
            row.peer = f"LightGBM {peer.score(X[20_000:], y[20_000:]):.0%} right, {seconds(time)}"
        yield row


def from_queries(options):
    runs = []
    for seed in options.seeds:
        rng = np.random.default_rng(seed)
        truth = wl.Junta.from_table(rng.choice(10_000, 12, replace=False), rng.integers(0, 2, 4096), 10_000)
        model, time = timed(wl.learn_junta, wl.Oracle(truth, 10_000), random_state=seed)
        runs.append((model.hypothesis.variables == truth.variables, model.report.n_queries, time))
    exact, queries, times = np.array(runs).T
    name = f"n=10,000: table on 12 ({exact.sum():.0f}/{len(runs)} exact, {seconds(ninth_best(times))})"
    yield Row(name, f"{ninth_best(queries):,.0f} queries")


def exponents(options):
    """(x₁ ⊕ x₂ ⊕ x₃ ⊕ x₄) ⊕ x₅x₆ shows x₅ and x₆ only at degree 5, but has degree 2 over GF(2). Times are medians."""
    sizes = [40, 56, 80, 112, 160]

    def rule(Z, rng):
        return (Z[:, :4].sum(axis=1) + Z[:, 4] * Z[:, 5]) % 2

    for method in ("fourier", "mos"):
        times = []
        for n in sizes:
            examples = (wl.Examples(*draw(seed, n, 6, rule, 0, 25_000)[:2]) for seed in options.seeds[:5])
            times.append(
                np.median([timed(wl.learn_junta, e, method=method, n_jobs=1, random_state=0)[1] for e in examples])
            )
            yield Row(f"{method}, n={n}", seconds(times[-1]))
        yield Row(
            f"{method}: fitted exponent",
            f"{np.polyfit(np.log(sizes), np.log(times), 1)[0]:.1f}",
        )


def elimination(options):
    """Row echelon form of a random square matrix, against the faster of M4RI's two algorithms."""
    if (path := ctypes.util.find_library("m4ri")) is None:
        raise FileNotFoundError("it needs the M4RI library, such as Debian's libm4ri-dev")
    m4ri = ctypes.CDLL(path)
    m4ri.mzd_init.restype = ctypes.c_void_p

    def m4ri_time(size, algorithm, *arguments):
        matrix = ctypes.c_void_p(m4ri.mzd_init(size, size))
        m4ri.mzd_randomize(matrix)
        time = timed(algorithm, matrix, *arguments)[1]
        m4ri.mzd_free(matrix)
        return time

    for size, rounds in ((4096, 9), (16_384, 3)):
        matrix = Bits.random(size, size, np.random.default_rng(options.first_seed))
        ours = min(timed(gf2.echelon, matrix)[1] for _ in range(rounds))
        algorithms = [(m4ri.mzd_echelonize_m4ri, 0, 0), (m4ri.mzd_echelonize_pluq, 0)]
        theirs = min(m4ri_time(size, *algorithm) for algorithm in algorithms for _ in range(rounds))
        yield Row(f"echelon form, {size:,}²", seconds(ours), f"M4RI {seconds(theirs)}", theirs / ours)


WORKLOADS = [from_examples, from_queries, exponents, elimination]
