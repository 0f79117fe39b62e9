"""Mean squared error of Shapley values and order-2 FSII, against shapiq's approximators."""

import warnings

import numpy as np

import walshlearn as wl
from benchmarks.measure import Row, data_folder, seconds, timed
from benchmarks.targets import digits_games

ORDERS = {"SV": 1, "FSII": 2}


def approximators(index, n, seed):
    import shapiq.approximator as peers

    common = {"n": n, "random_state": seed}
    if index == "FSII":
        common |= {"max_order": 2}
        yield "RegressionFSII", lambda: peers.RegressionFSII(pairing_trick=True, **common)
        yield "RegressionFSII, unpaired", lambda: peers.RegressionFSII(**common)
        yield "ProxySPEX", lambda: peers.ProxySPEX(index=index, hpo=False, **common)
        names = ["ProxySHAP"]
    else:
        yield "KernelSHAP", lambda: peers.KernelSHAP(pairing_trick=True, **common)
        yield from (
            (name, lambda name=name: getattr(peers, name)(**common)) for name in ("LeverageSHAP", "OddSHAP", "SVARM")
        )
        yield "kADDSHAP", lambda: peers.kADDSHAP(max_order=2, pairing_trick=True, **common)
        names = ["RegressionMSR"]
    yield from (
        (name, lambda name=name: getattr(peers, name)(index=index, **common)) for name in names if hasattr(peers, name)
    )


def compare(name, game, truth, budget, options):
    """Each figure is the mean over the seeds."""
    for index, order in ORDERS.items():
        exact = truth.interactions("SII" if index == "SV" else index, order)
        sets = [(i,) for i in range(truth.n)] + [(i, j) for j in range(truth.n * (order > 1)) for i in range(j)]

        def error(build, exact=exact, sets=sets):
            values = build().approximate(budget, game)
            return np.mean([(values[inputs] - exact[inputs]) ** 2 for inputs in sets])

        ours = np.mean(
            [
                error(lambda s=seed, i=index: wl.FourierApproximator(truth.n, index=i, random_state=s))
                for seed in options.seeds
            ]
        )
        row, theirs = Row(f"{index}, {name}, {budget:,} queries", f"{ours:.3g}"), {}
        for seed in options.seeds if options.peers else ():
            for peer, build in approximators(index, truth.n, seed):
                with warnings.catch_warnings(action="ignore"):
                    theirs.setdefault(peer, []).append(error(build))
        if theirs:
            best = min(theirs, key=lambda peer: np.mean(theirs[peer]))
            row.peer, row.ratio = (f"{best.split(',')[0]} {np.mean(theirs[best]):.3g}", np.mean(theirs[best]) / ours)
        yield row


def tabulated_games(options):
    for path in sorted(data_folder(options, "clean").glob("c_*.npz")):
        data = np.load(path)
        places, table = 1 << np.arange(data["X"].shape[1]), np.empty(len(data["y"]))
        table[data["X"] @ places] = data["y"]
        for share in (0.01, 0.05):
            game, truth = ((lambda X, t=table, p=places: t[np.atleast_2d(X) @ p]), wl.Spectrum.from_truth_table(table))
            yield from compare(path.stem[2:], game, truth, round(share * len(table)), options)


def tree_game(options):
    game = digits_games()["LightGBM"]
    for budget in (1000, 4000):
        yield from compare("LightGBM game", lambda X: game(np.atleast_2d(X)), game.spectrum, budget, options)


def large_spectrum(options):
    rng = np.random.default_rng(options.first_seed)
    terms = {tuple(set(rng.integers(10_000, size=rng.integers(1, 9)).tolist())): 1.0 for _ in range(110_000)}
    spectrum = wl.Spectrum(terms, 10_000)
    yield Row(f"Shapley values of {len(spectrum):,} terms on 10,000 inputs", seconds(timed(spectrum.shapley_values)[1]))


WORKLOADS = [tabulated_games, tree_game, large_spectrum]
