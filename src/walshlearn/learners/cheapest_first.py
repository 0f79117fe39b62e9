"""Running searches of several kinds in the order of their cost, under a time limit."""

import heapq
import operator
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from walshlearn.fourier import searches
from walshlearn.fourier.searches import Finding, Sample, Search
from walshlearn.runtime.progress import progress

Kind = Callable[[Sample, int], Iterator[Search]]

EVERY_KIND: list[Kind] = [
    searches.scans,
    searches.transforms,
    searches.eliminations,
    searches.lucky_eliminations,
    *(partial(searches.collisions, noise=noise) for noise in (0.1, 0.2, 0.3, 0.4)),
]


# Searches this short run to their end, even if compiling the kernels has used up the time.
_ALWAYS_FINISHED = 0.005


@dataclass
class Clock:
    """`seconds` of real time; or, if `nominal`, of estimated work, so that the result is the same everywhere."""

    seconds: float
    nominal: bool = False
    ruled_out: dict[str, str] = field(default_factory=dict)
    ran_out: bool = False
    _started: float = field(default_factory=time.monotonic)
    _planned: float = 0.0

    def first_finding(self, lines: Iterable[Iterator[Search]]) -> Finding | None:
        """Merge lines of searches, each rising in cost."""
        self.ruled_out = {}
        with progress("searching", None, "steps") as advance:
            for search in heapq.merge(*lines, key=operator.attrgetter("priority")):
                # A search often ends early, so in real time it is worth starting one that may not finish.
                if search.seconds > (self.seconds - self._planned if self.nominal else 30 * self.seconds):
                    continue
                for finding in search.run():
                    advance(1)
                    if finding is not None:
                        self._planned += search.seconds / 4
                        return finding
                    if (
                        not self.nominal
                        and search.seconds > _ALWAYS_FINISHED
                        and time.monotonic() - self._started > self.seconds
                    ):
                        self.ran_out = True
                        return None
                self._planned += search.seconds
                if search.kind:
                    self.ruled_out[search.kind] = search.ruled_out
        return None

    def shortened(self) -> "Clock":
        """For a look at what may well be noise: a fraction of the work done so far."""
        return Clock(min(max(0.1, self._planned / 4), self.seconds), nominal=True)

    def account(self, subject: str) -> str:
        """What was ruled out, for the report."""
        ending = " It reached its time limit." if self.ran_out else ""
        if not self.ruled_out:
            return f"The search {subject} ruled nothing out: it needs more rows or more time.{ending}"
        return f"The search {subject} ruled out {'; '.join(self.ruled_out.values())}.{ending}"
