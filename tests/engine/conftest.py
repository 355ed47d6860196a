import math
from typing import NamedTuple

import numpy as np
import pytest

from mixwell import Problem


class Ring(NamedTuple):
    """A walker on a ring, who tries to go clockwise four times in five. `honesty` scales its Hastings ratio."""

    logs: np.ndarray
    honesty: float = 1.0
    slip: float = 0.0

    def start(self, rng):
        return np.array([rng.integers(len(self.logs))])

    def score(self, state):
        return self.logs[state[0]]

    def propose(self, state, rng):
        stride = 1 if rng.random() < 0.8 else -1
        place = (state[0] + stride) % len(self.logs)
        return place, self.logs[place] - self.logs[state[0]] + self.slip, -stride * math.log(4) * self.honesty

    def apply(self, state, place):
        state[0] = place


WEIGHTS = np.array([1.0, 5, 2, 8, 4])


@pytest.fixture
def law():
    return WEIGHTS / WEIGHTS.sum()


@pytest.fixture
def ring():
    return Ring(np.log(WEIGHTS))


@pytest.fixture
def plain_ring():
    logs = np.log(WEIGHTS).tolist()
    return Problem(
        start=lambda rng: rng.integers(5),
        score=lambda place: logs[place],
        neighbour=lambda place, rng: (place + (1 if rng.random() < 0.8 else -1)) % 5,
        log_proposal=lambda place, new: math.log(0.8 if (new - place) % 5 == 1 else 0.2),
    )


@pytest.fixture(params=["ring", "plain_ring"])
def either_ring(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def sorting():
    """Put twelve numbers in order; the best score is 0."""

    def swap(order, rng):
        one, other = rng.choice(12, 2, replace=False)
        swapped = list(order)
        swapped[one], swapped[other] = order[other], order[one]
        return swapped

    return Problem(list(range(12))[::-1], lambda order: -sum(abs(a - b) for a, b in enumerate(order)), swap)


@pytest.fixture(scope="session")
def glass():
    """A spin glass that is too large to solve by luck."""
    from scipy import sparse

    from mixwell.problems import Ising

    rng = np.random.default_rng(0)
    return Ising(sparse.coo_array((rng.normal(size=900), tuple(rng.integers(300, size=(2, 900)))), shape=(300, 300)))
