"""A compact read-only hash table.

It stores no keys. The top bits of a key's hash choose a bucket, and each entry holds its value under as many of the
hash's low bits as fit. With 20 such bits, about one absent key in 200,000 is taken for a present one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import inlined, scramble

EMPTY_HASH = np.uint64(0x243F6A8885A308D3)


@inlined
def extended(hashed: Any, symbol: Any) -> Any:
    """The hash of a sequence with one more symbol. It takes arrays too."""
    return scramble(hashed + np.uint64(symbol))


@inlined
def _bucket(hashed: Any, buckets: int) -> Any:
    return (hashed >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)


class HashTable(NamedTuple):
    starts: NDArray[np.uint32]
    entries: NDArray[Any]

    def find(self, hashed: np.uint64, value_bits: int, check_bits: int) -> int:
        """The value stored for a hash, or -1."""
        bucket = _bucket(hashed, len(self.starts) - 1)
        check = np.int64(hashed) & ((1 << check_bits) - 1)
        for place in range(self.starts[bucket], self.starts[bucket + np.uint64(1)]):
            entry = np.int64(self.entries[place])
            if entry >> value_bits == check:
                return int(entry & ((1 << value_bits) - 1))
        return -1


def build_table(
    hashes: NDArray[np.uint64], values: NDArray[Any], value_bits: int, check_bits: int, load: float
) -> HashTable:
    """A table with `load` entries to a bucket. Of entries with one hash, the first is found."""
    count = int(len(hashes) / load) + 1
    buckets = _bucket(hashes, count).astype(np.int64)
    entries = (hashes & np.uint64((1 << check_bits) - 1)) << np.uint64(value_bits) | values.astype(np.uint64)
    starts = np.r_[0, np.cumsum(np.bincount(buckets, minlength=count))].astype(np.uint32)
    ranks = np.sort(buckets << 32 | np.arange(len(buckets))) & 0xFFFFFFFF
    return HashTable(starts, entries[ranks].astype(np.min_scalar_type((1 << value_bits + check_bits) - 1)))
