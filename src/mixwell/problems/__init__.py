"""Problems that come ready to `anneal`, `sample` and `temper`."""

from mixwell.problems.ising import Ising, MaxCut
from mixwell.problems.placement import Placement

__all__ = ["Ising", "MaxCut", "Placement"]
