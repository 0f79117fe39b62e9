"""Draw lemmas.png: each structural bound beside what it bounds."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from walshlearn import families, lemmas


def draw(ax, title, axis, x, measured, bound, log=True):
    for name, values in measured.items():
        ax.plot(x, np.where(np.array(values) > 1e-12, values, np.nan), "o-", markersize=3, label=name)
    ax.plot(x, np.broadcast_to(bound, len(x)), "k--", label="bound")
    ax.set(title=title, xlabel=axis, yscale="log" if log else "linear")
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.legend(fontsize=8)


def main():
    figure = Figure((12, 7), layout="constrained")
    axes = figure.subplots(2, 3).ravel()
    dnfs = {"tribes": families.tribes(3, 6), "random": families.random_dnf(18, 10, 3, 0)}

    d = np.arange(1, 5)
    depths = {name: lemmas.restricted_depths(dnf, 1 / 20, 20_000, 0) for name, dnf in dnfs.items()}
    chances = {name: (found[:, None] >= d).mean(axis=0) for name, found in depths.items()}
    draw(axes[0], "Switching lemma: w = 3, ρ = 1/20", "depth d", d, chances, (5 * 3 / 20) ** d)

    tree, d = families.random_tree(40, 64, random_state=0), np.arange(1, 13)
    X = np.random.default_rng(0).integers(0, 2, (200_000, 40), np.uint8)
    changed = {"random tree": [np.mean(tree.truncate(depth)(X) != tree(X)) for depth in d]}
    draw(axes[1], "Values changed by cutting a tree", "depth d", d, changed, tree.n_leaves / 2.0**d)

    w = np.arange(1, 7)
    by_width = {
        "tribes": [families.tribes(width, min(2**width, 18 // width)) for width in w],
        "random": [families.random_dnf(18, 2**width * 2 // 3, width, 0) for width in w],
    }
    influences = {name: list(map(lemmas.total_influence, row)) for name, row in by_width.items()}
    draw(axes[2], "Total influence of a DNF", "width w", w, influences, 2 * w, log=False)
    norms = {name: [lemmas.weighted_l1_norm(f, 1 / (20 * f.width)) for f in row] for name, row in by_width.items()}
    draw(axes[3], "Weighted L1 norm of a DNF", "width w", w, norms, 2, log=False)

    t = np.arange(15)
    tails = {name: [lemmas.tail_weight(dnf, degree) for degree in t] for name, dnf in dnfs.items()}
    draw(axes[4], "Tail of a DNF, w = 3 (the bound starts at 300)", "degree t", t, tails, 1)
    circuit = families.random_circuit(18, [3, 8, 3], 0)
    tails = {"random circuit": [lemmas.tail_weight(circuit, degree) for degree in t]}
    draw(axes[5], "Tail of a circuit of depth 3", "degree t", t, tails, 2 * circuit.n_gates * 2 ** (-np.cbrt(t) / 20))
    figure.savefig(Path(__file__).with_name("lemmas.png"), dpi=80)


if __name__ == "__main__":
    main()
