"""Accuracy on real tables, and time on large ones."""

import csv
import resource

import numpy as np

import walshlearn as wl
from benchmarks.measure import Row, data_folder, seconds, timed
from benchmarks.targets import sparse_polynomial

BASELINES = ["gp_ard", "gp_iso", "lasso2", "lasso3", "lgbm", "rf"]
FLOOR = 0.002


def real_tables(options):
    """Unexplained variance against the best of six methods, whose figures come with the data."""
    folder = data_folder(options, "clean")
    ratios, term_ratios, times = [], [], []
    with (folder / "baselines.csv").open() as lines:
        cells = list(csv.DictReader(lines))
    for cell in cells:
        table, m, errors, terms = np.load(folder / f"{cell['table']}.npz"), int(cell["m"]), [], []
        X, y = table["X"], table["y"]
        for seed in range(3):  # The splits that the baselines were measured on.
            train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [m])
            model, time = timed(wl.learn, wl.Examples(X[train], y[train]), random_state=options.first_seed + seed)
            errors.append(np.mean((model.predict(X[test]) - y[test]) ** 2) / y[test].var())
            terms.append(len(model.spectrum))
            times.append(time)
        best = max(BASELINES, key=lambda method: float(cell[method]))
        ours, peer = max(np.mean(errors), FLOOR), max(1 - float(cell[best]), FLOOR)
        ratios.append(ours / peer)
        term_ratios.append(np.mean(terms) / float(cell["lasso3_terms"]))
        workload = f"{cell['table']}, {m} rows"
        yield Row(workload, f"{ours:.2%}, {np.mean(terms):.0f} terms", f"{best} {peer:.2%}", peer / ours)
    score = np.exp(np.log(ratios).mean())
    yield Row("real tables: error over the best method's, geometric mean", f"{score:.3f}", "1", 1 / score)
    yield Row("real tables: terms over degree-3 LASSO's, median", f"{np.median(term_ratios):.2f}")
    yield Row("real tables: median and slowest fit", f"{seconds(np.median(times))}, {seconds(max(times))}")


def classification(options):
    """Five-fold error rate, on the same folds and the same encoded inputs for both."""
    from lightgbm import LGBMClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    folds, errors = StratifiedKFold(5, shuffle=True, random_state=options.first_seed), []
    for path in sorted(data_folder(options, "tables").glob("*.tsv.gz")):
        examples = wl.read_table(path, "target")
        X, y = examples.points.unpack(), examples.values
        estimators = wl.FourierClassifier(random_state=0), LGBMClassifier(verbose=-1)
        ours, peer = (1 - cross_val_score(estimator, X, y, cv=folds).mean() for estimator in estimators)
        errors.append((ours, peer))
        yield Row(path.name.split(".tsv")[0], f"{ours:.2%}", f"LightGBM {peer:.2%}")
    ours, peer = np.mean(errors, axis=0)
    yield Row("classification: mean error rate", f"{ours:.2%}", f"LightGBM {peer:.2%}", peer / ours)


def large_tables(options):
    rng = np.random.default_rng(options.first_seed)
    for m, n, k, degree in [(2000, 5000, 20, 2), (1_000_000, 100, 100, 4)]:
        truth, X = sparse_polynomial(n, k, rng, degree), rng.integers(0, 2, (m, n), np.uint8)
        y = truth(X) + rng.normal(0, np.sqrt(k / 10), m)
        model, time = timed(lambda X=X, y=y: wl.learn(wl.Examples(X, y), random_state=0))
        found = len(set(truth) & set(model.spectrum))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        yield Row(f"{m:,} noisy rows of {n:,} inputs: {found} of {k} terms found", f"{seconds(time)}, {peak:.1f} GB")


WORKLOADS = [real_tables, classification, large_tables]
