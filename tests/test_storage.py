import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwell import storage


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(storage, "text_blocks", partial(storage.text_blocks, size=7))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.txt"


@given(text=st.text("ab \n", max_size=60))
def test_blocks_are_whole_lines_with_their_numbers(small_blocks, path, text):
    path.write_text(text)
    before = ""
    for line, block in storage.line_blocks(path, longest=60):
        assert before[-1:] in ("", "\n")
        assert line == before.count("\n") + 1
        before += block
    assert before == text


def test_a_long_line_is_refused_or_cut_between_words(small_blocks, path):
    path.write_text(text := "one\n" + "two " * 20)
    with pytest.raises(ValueError, match="line 2 is past the limit of 30 characters"):
        list(storage.line_blocks(path, longest=30))
    blocks = [block for _, block in storage.line_blocks(path, longest=None)]
    assert "".join(blocks) == text
    assert all(len(block) < 14 and block[-1].isspace() for block in blocks)


@pytest.mark.parametrize("interruption", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_write_leaves_only_the_old_file(path, interruption):
    def write():
        with storage.replacing(path) as stream:
            stream.write(b"half")
            raise interruption

    path.write_text("old")
    with pytest.raises(type(interruption)):
        write()
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_killed_writer_leaves_the_old_file_whole(path):
    path.write_text("old")
    code = "import os, sys; from mixwell.storage import replacing\nwith replacing(sys.argv[1]) as stream: "
    ended = subprocess.run([sys.executable, "-c", code + "stream.write(bytes(10**6)); os._exit(9)", path])
    assert (ended.returncode, path.read_text()) == (9, "old")
