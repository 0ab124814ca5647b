"""Every screen, as text. After an intended change: UPDATE_SNAPSHOTS=1 pytest tests/panel/test_snapshots.py"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOURS = [
    "empty-80x24-en",
    *("busy-120x40-en", "busy-80x24-en", "busy-80x24-zh"),
    *("handed_over-80x24-zh", "handed_over-80x24-en"),
]


@pytest.mark.parametrize("tour", TOURS)
def test_the_screens_are_as_stored(tour, tmp_path):
    stored, updating = Path(__file__).with_name("snapshots") / f"{tour}.txt", "UPDATE_SNAPSHOTS" in os.environ
    command = [sys.executable, "-X", "utf8", "-m", "tests.panel.tour", *tour.split("-")]
    run = subprocess.run(
        [*command, "" if updating else stored],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "TZ": "UTC", "DEEPSEEK_API_KEY": "scripted"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    if updating:
        stored.write_text(run.stdout, "utf-8", newline="\n")
    for shown, expected in zip(run.stdout.split("==="), stored.read_text("utf-8").split("==="), strict=True):
        assert shown == expected
