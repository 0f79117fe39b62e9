"""Timing, and the line that a workload prints."""

import time
from dataclasses import dataclass


@dataclass
class Row:
    """`ratio` is how many times better we are."""

    workload: str
    ours: str
    peer: str = ""
    ratio: float | None = None

    def __str__(self):
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}×"
        return f"{self.workload:<58}{self.ours:>22}{self.peer:>30}{ratio:>8}".rstrip()


def timed(function, *args, **kwargs):
    start = time.perf_counter()
    result = function(*args, **kwargs)
    return result, time.perf_counter() - start


def best_times(*functions, rounds=9):
    """The best warm time of each function. They take turns, so that a busy moment hits all alike."""
    times = [[timed(function)[1] for function in functions] for _ in range(rounds + 1)]
    return [min(column) for column in zip(*times[1:])]


def seconds(value):
    if value >= 1:
        return f"{value:.2f} s"
    return f"{value * 1e3:.3g} ms" if value >= 1e-3 else f"{value * 1e6:.0f} µs"


def race(workload, ours, peer_name, peer, rounds=9):
    our_time, peer_time = best_times(ours, peer, rounds=rounds)
    return Row(workload, seconds(our_time), f"{peer_name} {seconds(peer_time)}", peer_time / our_time)


def data_folder(options, name):
    if options.data is None or not (options.data / name).is_dir():
        raise FileNotFoundError(f"it needs --data with a folder named {name}")
    return options.data / name
