"""The ``--scheduler`` option, which sends a command's work to a Dask cluster."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor
from importlib import import_module
from typing import Annotated

import typer

Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster there, such as tcp://HOST:8786."),
]

_PATIENCE = 10  # seconds


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[Executor | None]:
    """An executor on the Dask cluster at `address`, or None if there is no address."""
    if address is None:
        yield None
        return
    if not address.strip():
        raise ValueError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        dask = import_module("distributed")
    except ImportError:
        raise ValueError("--scheduler needs Dask; in mixwell's folder, run: pip install '.[dask]'") from None
    try:
        client = dask.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address} ({error}); check the address") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise ValueError(f"the Dask cluster has no workers; start one with: dask worker {address}") from None
        yield client.get_executor()
