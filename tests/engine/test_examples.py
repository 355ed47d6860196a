import runpy
from pathlib import Path

from mixwell.engine import check

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_motif_is_found(capsys):
    example = runpy.run_path(str(EXAMPLES / "motif.py"), run_name="__main__")
    assert "found   TTGACAGCTAGCTCA\n20 of 20" in capsys.readouterr().out
    assert check(example["Motif"](example["bases"][:4, :30].copy(), 6), 5000, rng=0).hastings_ratios == 8


def test_the_guests_are_seated_as_well_as_can_be(capsys):
    example = runpy.run_path(str(EXAMPLES / "seating.py"), run_name="__main__")
    assert "happiness 26\nAsh, Elm, Oak, Rowan\n" in capsys.readouterr().out
    assert check(example["problem"], 100, rng=0).hastings_ratios == 8
