"""Refusals of work that cannot be done here, made before it starts."""

import math
from decimal import Decimal

import psutil

from walshlearn.errors import TooLargeError

# Below this, asking the system costs more than the allocation does.
_ALWAYS_FITS = 1 << 27


def memory_available() -> int:
    available = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        if cap != psutil.RLIM_INFINITY:
            available = min(available, cap - process.memory_info().vms)
    return available


def require_memory(n_bytes: int, work: str, advice: str) -> None:
    if n_bytes > _ALWAYS_FITS and n_bytes > (available := memory_available()):
        raise TooLargeError(
            f"{work} needs about {Decimal(int(n_bytes)) / 10**9:.3g} GB of memory, "
            f"and {available / 1e9:.3g} GB is free; {advice}"
        )


def amount(count: int) -> str:
    """A count of any size, short enough for a message."""
    return f"{count:,}" if count < 10**12 else f"about 10^{round(math.log10(count))}"
