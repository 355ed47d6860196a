"""What the benchmarks share: arguments, timing, peak memory and tables."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, status)
"""


def run_parts(description, parts):
    """Run the parts named on the command line, or all. Each is a function of the data folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora, ciphers, chains and problems")
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of: {', '.join(parts)}")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        if name not in parts:
            parser.error(f"no part is called {name}")
        print(f"\n## {name}\n", flush=True)
        parts[name](arguments.data)


def timed(function, repeats=1):
    """The least time in seconds that `function()` takes in `repeats` calls, and what it returns."""
    least = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        result = function()
        least = min(least, time.perf_counter() - started)
    return least, result


def measured(*command, env=None):
    """Run a command; return its seconds and its peak memory in MB. Exit status 1, "not solved", is no failure."""
    finished = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True, env=env, check=True
    )
    seconds, megabytes, status = map(float, finished.stdout.split())
    if status not in (0, 1) or "Traceback" in finished.stderr:
        raise RuntimeError(f"{command} failed:\n{finished.stderr}")
    return seconds, megabytes


def mixwell_command(*arguments, env=None):
    """`measured`, for ``mixwell ARGUMENTS``."""
    return measured(sys.executable, "-m", "mixwell", *arguments, env=env)


def row(*cells):
    """Print a line of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def header(*names):
    row(*names)
    row(*["---"] * len(names))
