"""What all commands share, as a process of its own shows it."""

import os
import subprocess
import sys


def test_piped_answers_are_utf8_whatever_the_locale():
    finished = subprocess.run(
        [sys.executable, "-m", "mixwell", "chain", "fit", "-"],
        input="день ночь день день".encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert finished.returncode == 0
    assert "ночь" in finished.stdout.decode()
