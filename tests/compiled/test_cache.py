"""Compiled code comes from the disk cache when it can, and is never stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mixwell

SCRIPT = """
from typing import NamedTuple

import helpers
from helpers import doubled
from mixwell.compiled import kernel



class Sum(NamedTuple):
    first: int

    def value(self):
        return self.first + doubled(10) + helpers.THOUSANDS + 100


@kernel
def evaluate(record):
    return record.value()


print(evaluate(Sum(1)))
"""
HELPERS = """
THOUSANDS = 1000
FACTOR = 2


def doubled(number):
    return FACTOR * number
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"
        self.environment = {"MIXWELL_CACHE_DIR": str(self.cache)}
        (folder / "script.py").write_text(SCRIPT)
        (folder / "helpers.py").write_text(HELPERS)

    def start(self):
        return subprocess.Popen(
            [sys.executable, "script.py"],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self):
        process = self.start()
        out, err = process.communicate()
        assert process.returncode == 0, err
        return int(out)

    def edit(self, name, old, new):
        path = self.folder / name
        path.write_text(path.read_text().replace(old, new))

    def compiled_files(self):
        return {path: path.stat().st_mtime_ns for path in self.cache.rglob("*.nb?")}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_two_first_runs_at_once_leave_a_cache_that_the_next_run_loads(project):
    processes = [project.start(), project.start()]
    assert [process.communicate()[0] for process in processes] == ["1121\n", "1121\n"]
    before = project.compiled_files()
    assert before
    assert project.run() == 1121
    assert project.compiled_files() == before


def test_a_class_whose_module_cannot_be_imported_loads_from_the_cache(project):
    project.edit("script.py", "class Sum", '__name__ = "gone"\nclass Sum')
    project.edit("script.py", "@kernel", '__name__ = "__main__"\n@kernel')
    project.edit("script.py", "+ 100", "+ len(np.zeros(100))")
    project.edit("script.py", "import helpers", "import helpers, numpy as np")
    assert [project.run(), project.run()] == [1121, 1121]


def test_a_recursive_helper_survives_a_second_run(project):
    project.edit("helpers.py", "FACTOR * number", "0 if number == 0 else FACTOR + doubled(number - 1)")
    assert [project.run(), project.run()] == [1121, 1121]


def test_edits_in_any_file_are_noticed(project):
    assert project.run() == 1121
    project.edit("helpers.py", "FACTOR = 2", "FACTOR = 3 ")
    assert project.run() == 1131
    project.edit("helpers.py", "FACTOR * number", "FACTOR * number + 1")
    assert project.run() == 1132
    project.edit("script.py", "+ 100", "+ 200")
    assert project.run() == 1232


def test_runs_from_a_read_only_install_with_nowhere_to_cache(project):
    installed = project.folder / "site" / "mixwell"
    shutil.copytree(Path(mixwell.__file__).parent, installed, ignore=shutil.ignore_patterns("__pycache__", "*.n*z"))
    for path in [installed, *installed.rglob("*")]:
        path.chmod(0o555)
    project.environment = {"MIXWELL_CACHE_DIR": str(project.folder / "script.py"), "PYTHONPATH": str(installed.parent)}
    try:
        assert project.run() == 1121
        assert not list(project.folder.rglob("*.nb?"))
    finally:
        for path in [installed, *installed.rglob("*")]:
            path.chmod(0o755)
