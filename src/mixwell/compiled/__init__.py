"""The boundary between Python and Numba."""

from mixwell.compiled.extensions import borrowed
from mixwell.compiled.kernels import compiled_form_of, inlined, jitable, kernel, summing
from mixwell.compiled.stream import Seed, Stream, nth_stream, restart, root_seed, scramble
from mixwell.compiled.twins import notice_edits

__all__ = [
    "Seed",
    "Stream",
    "borrowed",
    "compiled_form_of",
    "inlined",
    "jitable",
    "kernel",
    "notice_edits",
    "nth_stream",
    "restart",
    "root_seed",
    "scramble",
    "summing",
]
