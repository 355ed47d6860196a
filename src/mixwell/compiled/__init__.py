"""The boundary between Python and Numba."""

from mixwell.compiled.extensions import borrowed
from mixwell.compiled.kernels import inlined, jitable, kernel
from mixwell.compiled.stream import Seed, Stream, nth_stream, restart, root_seed, scramble

__all__ = [
    "Seed",
    "Stream",
    "borrowed",
    "inlined",
    "jitable",
    "kernel",
    "nth_stream",
    "restart",
    "root_seed",
    "scramble",
]
