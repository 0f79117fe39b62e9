"""Other tools on the same workloads. They are told what ours has to find out: the degree and the noise."""

import contextlib
import io
import warnings

import numpy as np

import walshlearn as wl
from benchmarks.targets import Counted


def qsft_queries(recovery, seeds):
    """The fewest queries, over q-SFT's sizes, with which it recovers the support on most seeds."""
    from sparse_transform.qsft.qsft import transform
    from sparse_transform.qsft.signals.input_signal_subsampled import SubsampledSignal
    from sparse_transform.qsft.utils.query import get_bch_decoder

    coded = recovery.degree is not None
    decoder = get_bch_decoder(recovery.n, recovery.degree, "hard") if coded else None

    def attempt(seed, bits, hashes):
        truth, function = recovery.draw(seed)
        probe = np.zeros((200, recovery.n), np.uint8)
        noise = np.std(function(probe))
        box = Counted(function)
        np.random.seed(seed)  # noqa: NPY002  The peer draws from the global state.
        sizes = {"b": bits, "num_subsample": hashes, "num_repeat": 1}
        plan = {"query_method": "complex", "subsampling_method": "qsft", "t": recovery.degree}
        plan |= {"delays_method_source": "joint-coded" if coded else "identity", "delays_method_channel": "identity"}
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            signal = SubsampledSignal(func=box, n=recovery.n, q=2, query_args=plan | sizes)
            source = "coded" if coded else "identity"
            found = transform(signal, source, "identity", source_decoder=decoder, noise_sd=noise, **sizes)
        large = {tuple(np.flatnonzero(key).tolist()) for key, value in found.items() if abs(value) > 0.25}
        return large == set(truth), box.rows

    for _, bits, hashes in sorted((hashes << bits, bits, hashes) for bits in range(4, 10) for hashes in (2, 3)):
        successes, rows = zip(*(attempt(seed, bits, hashes) for seed in seeds))
        if 2 * sum(successes) > len(seeds):
            return max(rows)
    return None


def proxy_spex(game, n, budget, seed):
    """ProxySPEX's fitted spectrum, taken just before it converts it to an interaction index."""
    from shapiq import ProxySPEX

    class Finished(Exception):
        pass

    class Fourier(ProxySPEX):
        def fourier_to_moebius(self, four_dict):
            raise Finished(four_dict)

    try:
        with warnings.catch_warnings(action="ignore"):
            Fourier(n=n, hpo=False, random_state=seed, sampling_weights=_binomial(n)).approximate(budget, game)
    except Finished as finished:
        return wl.Spectrum(finished.args[0], n)


def _binomial(n):
    """Weights on coalition sizes that make the masks uniform, as they are in the test."""
    from scipy.stats import binom

    return binom.pmf(np.arange(n + 1), n, 0.5)
