"""Every example in the manual and in the docstrings runs.

The ```python blocks of a page share one namespace. In a ```console block, each line that starts with "$ " is run, and
must end with status 0, or with the one that a comment gives, as in "# exit status 1". Other blocks are not run.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

import mixwell
from mixwell.cli import COMMANDS

ROOT = Path(__file__).parents[1]
SOURCE = Path(mixwell.__file__).parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WITH_DOCTESTS = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if re.search(rb"^ *>>> ", path.read_bytes(), re.MULTILINE)
]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def run_line(line, command):
    """In this process, unless the line needs a shell."""
    words = shlex.split(line, comments=True)
    if words[0] == "mixwell" and not re.search(r"[|<>&;$*`]", line):
        status, _, errors = command(*words[1:])
    else:
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        finished = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line], env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        status, errors = finished.returncode, finished.stderr
    stated = re.search(r"# exit status (\d)", line)
    assert status == (int(stated[1]) if stated else 0), f"{line}\n{errors}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search(b"```(python|console)", page.read_bytes())], ids=name_of
)
def test_examples_run(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    script = ModuleType(f"page_{page.stem}".replace("-", "_"))
    monkeypatch.setitem(sys.modules, script.__name__, script)
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            above = "\n" * text.count("\n", 0, block.start(2))  # so that a traceback gives the page's own line
            exec(compile(above + block[2], page, "exec"), vars(script))
        elif block[1] == "console":
            for line in re.findall(r"^\$ (.*)", block[2].replace("\\\n", ""), re.MULTILINE):
                run_line(line, command)


@pytest.mark.parametrize("name", WITH_DOCTESTS)
def test_docstring_examples_run(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted
    assert not failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`mixwell {name}" not in manual] == []
