"""Classical ciphers: making them, reading them, and cracking them.

The names that crack load Numba, so they are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mixwell.cipher.ciphertext import Form
from mixwell.cipher.keyring import decrypt, encrypt, load_key, make_key, random_key, save_key
from mixwell.cipher.keys import ColumnarKey, Key, SubstitutionKey, VigenereKey
from mixwell.cipher.limits import KINDS
from mixwell.cipher.solution import Reading, Solution

if TYPE_CHECKING:
    from mixwell.cipher.cracking import Progress, crack, crack_each, crack_many

__all__ = [
    "KINDS", "ColumnarKey", "Form", "Key", "Progress", "Reading", "Solution", "SubstitutionKey", "VigenereKey",
    "crack", "crack_each", "crack_many", "decrypt", "encrypt", "load_key", "make_key", "random_key", "save_key",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'mixwell.cipher' has no attribute {name!r}")
    return getattr(import_module("mixwell.cipher.cracking"), name)
