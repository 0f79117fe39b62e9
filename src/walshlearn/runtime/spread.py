"""The one way that work is shared out: joblib over short calls of kernels that release the GIL."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from walshlearn.errors import InputError
from walshlearn.runtime.progress import progress

Result = TypeVar("Result")

# Starting and polling a pool costs about as much as this many tasks of the usual length.
_FEWEST_TASKS_TO_SHARE = 8


def spread(
    work: Callable[[Any], Result],
    tasks: Sequence,
    n_jobs: int | None,
    label: str | None = None,
    *,
    in_place: bool = False,
    long: bool = False,
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in order. `n_jobs=None` uses every core.

    A task should last from a few to a few hundred milliseconds, which keeps Ctrl-C prompt. Tasks
    that are `long` are made of such steps, and even two are worth sharing.
    Work that is `in_place` writes to the caller's arrays, so it never leaves this process.
    """
    require_jobs(n_jobs)
    results: Iterator[Result] = map(work, tasks)
    if n_jobs != 1 and len(tasks) >= (2 if long else _FEWEST_TASKS_TO_SHARE):
        from joblib import Parallel, delayed

        require = "sharedmem" if in_place else None
        pool = Parallel(n_jobs or -1, prefer="threads", require=require, return_as="generator")
        results = pool(delayed(work)(task) for task in tasks)
    with progress(label, len(tasks), "block") as advance:
        try:
            for result in results:
                yield result
                advance(1)
        finally:
            if isinstance(results, Generator):
                with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks that it cancels.
                    results.close()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads would compete with ours, and their number changes how sums are rounded."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  The controller only finds libraries that are loaded.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def blocks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` items that cover `count` items."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def require_jobs(n_jobs: object) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for every core, not {n_jobs!r}")
