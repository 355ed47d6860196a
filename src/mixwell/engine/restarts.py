"""How to divide a budget among annealing runs.

A large problem does best with one run that is as slow as possible. A small, rugged one does best with many, and on
some a slow run settles into the same wrong valley every time. So runs grow quickly while longer ones find better
states, and the last takes most of the budget. If they stop doing so, or if a burst of much shorter runs beats them,
they grow slowly, with such bursts between them.
"""

import math

from mixwell.engine.schedule import STAGES

# Long runs are trusted until this many have found nothing better.
_PATIENCE = 3
# A burst's steps, as a share of the run before it, or of the long run that it puts to the test.
_BURST, _TEST = 0.4, 0.1


class Restarts:
    def __init__(self, first_length: int) -> None:
        self._first = self._length = float(first_length)
        self._runs = self._failures = 0
        self._burst = 0.0  # the steps still owed to short runs
        self._is_tested = False

    def next_run(self, affordable: int) -> tuple[int, bool]:
        """The next run's length, which is `affordable` for the last, and whether it is one of a burst."""
        if not self._runs:  # the temperatures are still a guess, and must be measured however small the budget
            self._length = max(STAGES, min(self._length, affordable // 16))
        is_trusted = self._runs and self._failures < _PATIENCE
        is_last = affordable < self._length * (8 if is_trusted else 2)
        short = max(math.sqrt(self._first * self._length) / 2, STAGES)
        if is_last and is_trusted and not self._is_tested and 16 * short <= self._length:
            self._is_tested, self._burst = True, _TEST * affordable
        if short <= min(self._burst, affordable / 2):
            self._burst -= short
            return int(short), True
        return affordable if is_last else int(self._length), False

    def learn(self, is_short: bool, improved: bool) -> None:
        """Take in whether the run found a better state than all before it."""
        if is_short:
            self._failures += _PATIENCE * improved
            return
        self._runs += 1
        self._failures += not improved
        if self._failures < _PATIENCE:
            self._burst, growth = 0.0, 4.0 if improved else 2.0
        else:
            self._burst, growth = _BURST * self._length, 1.5 if improved else 1.2
        self._length *= growth
