"""The model file: a ZIP archive of ``header.json`` and NumPy arrays. It holds no code, and loading runs none."""

import hashlib
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.language.counts import Counts
from mixwell.storage import PathLike, check_format, replacing

VERSION = 1
MAX_BYTES = 4_000_000_000
_INCOMPRESSIBLE = {"grams"}
_DAMAGE = (zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


def write(path: PathLike, header: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so one model always gives one file.
        described = {"format": "mixwell model", "version": VERSION, **header}
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps(described, indent=1))
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            method = zipfile.ZIP_STORED if name in _INCOMPRESSIBLE else zipfile.ZIP_LZMA
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), method)


class ModelFile(Mapping[str, NDArray[Any]]):
    """A model file's header, and its arrays, each read when it is asked for."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        with Path(path).open("rb") as stream:
            try:
                with zipfile.ZipFile(stream) as archive:
                    members = archive.infolist()
                    if sum(member.file_size for member in members) > MAX_BYTES:
                        raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
                    header = json.loads(archive.read("header.json"))
            except _DAMAGE as error:
                raise self.damaged(error) from None
        self.header = check_format(header, "model", VERSION, path)
        self._names = [member.filename.removesuffix(".npy") for member in members if member.filename != "header.json"]
        sums = repr([(member.filename, member.file_size, member.CRC) for member in members])
        self.digest = hashlib.blake2b(sums.encode(), digest_size=10).hexdigest()

    def damaged(self, cause: object) -> ValueError:
        return ValueError(f"{self.path} is damaged or is not a mixwell model ({cause}); copy or train it again")

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(f"{name}.npy") as member:
                array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
                member.read()  # the checksum is tested at the end
        except _DAMAGE as error:
            raise self.damaged(error) from None
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def packed(name: str, seen: Counts) -> dict[str, NDArray[np.uint8]]:
    """Counts as arrays that compress well: the gaps between keys and the counts, each a byte plane at a time."""
    return {f"{name}_gaps": _planes(np.diff(seen.keys, prepend=0)), f"{name}_counts": _planes(seen.counts)}


def unpacked(arrays: Mapping[str, NDArray[Any]], name: str, order: int, base: int) -> Counts:
    return Counts(order, base, np.cumsum(_numbers(arrays[f"{name}_gaps"])), _numbers(arrays[f"{name}_counts"]))


def _planes(numbers: NDArray[np.int64]) -> NDArray[np.uint8]:
    width = (int(numbers.max(initial=1)).bit_length() + 7) // 8
    return np.ascontiguousarray(numbers.astype("<i8").view(np.uint8).reshape(-1, 8).T[:width])


def _numbers(planes: NDArray[np.uint8]) -> NDArray[np.int64]:
    numbers = np.zeros((planes.shape[1], 8), np.uint8)
    numbers[:, : len(planes)] = planes.T
    return numbers.view("<i8")[:, 0]
