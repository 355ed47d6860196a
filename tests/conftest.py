from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from mixwell.cli import run

# No deadline: an example's first run may compile a kernel.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    """Run ``mixwell ARGUMENTS`` in this process. The note about compiling is left out."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return Outcome(status, out, "".join(line for line in err.splitlines(True) if "is compiling" not in line))

    return call
