"""Imports run one way, and what needs no kernel loads no Numba."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import mixwell

SOURCE = Path(mixwell.__file__).parent
EXAMPLES = Path(__file__).parents[1] / "examples"
#: From the top down. A part imports only from the layers below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"web"},
    {"files", "plot"},
    {"cipher", "problems", "shuffle"},
    {"engine", "language"},
    {"markov"},
    {"compiled"},
    {"storage", "threads"},
    {"arguments", "__version__"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
MODULES = [path.relative_to(SOURCE) for path in sorted(SOURCE.rglob("*.py")) if path != SOURCE / "__init__.py"]


def part_of(module):
    return module.parts[0].removesuffix(".py")


def syntax(module):
    return ast.walk(ast.parse((SOURCE / module).read_text(encoding="utf-8")))


def imported(module):
    """Every dotted name that a module imports, also inside functions."""
    for node in syntax(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), ".".join(("mixwell", *module.parent.parts)))
            yield from (f"{base}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    uses = {
        (module, f"{name}.__init__".split(".")[1])
        for module in MODULES
        for name in imported(module)
        if name.partition(".")[0] == "mixwell"
    }
    assert (Path("markov/simulation.py"), "compiled") in uses
    assert not [
        f"{module} imports {used}"
        for module, used in uses
        if used != part_of(module) and DEPTH.get(used, -1) <= DEPTH[part_of(module)]
    ]


def test_computation_neither_prints_nor_draws():
    for module in MODULES:
        if part_of(module) not in ("cli", "plot"):
            assert not {name.partition(".")[0] for name in imported(module)} & {"matplotlib", "rich", "typer"}, module
            assert not any(isinstance(node, ast.Name) and node.id == "print" for node in syntax(module)), module


def test_every_public_name_loads():
    assert sorted(name for names in mixwell._HOMES.values() for name in names) == mixwell.__all__
    assert all(getattr(mixwell, name).__name__ == name for name in mixwell.__all__)
    assert not hasattr(mixwell, "krack")


def loaded_by(code):
    """The packages that a new process has loaded once it has run `code`."""
    script = f"{code}\nimport sys; print(*sys.modules)"
    finished = subprocess.run([sys.executable, "-c", script], cwd=EXAMPLES, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return set(finished.stdout.splitlines()[-1].split())


def running(*commands):
    return "from mixwell.cli import run\n" + "\n".join(f"assert run({line.split()}) == 0" for line in commands)


@pytest.mark.parametrize("code", ["import mixwell", running("--help", "--version", "crack --help", "chain fit --help")])
def test_importing_and_help_load_nothing_heavy(code):
    assert not loaded_by(code) & {"matplotlib", "numba", "numpy", "scipy"}


def test_packages_load_as_attributes():
    assert "mixwell.shuffle.riffle" in loaded_by("import mixwell; mixwell.shuffle.Riffle(52)")


def test_commands_without_a_kernel_load_no_numba():
    commands = running(
        "encrypt --text hello --seed 1",
        "decrypt --kind vigenere --key lemon --text lxfopv",
        "chain analyse customers.csv --target lifetime",
        "chain fit days.csv",
        "pagerank links.txt",
        "shuffle riffle top-to-random shelf overhand",
    )
    assert not loaded_by(commands) & {"matplotlib", "numba", "pandas"}
