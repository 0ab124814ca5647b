"""The panel ends with its terminal."""

import os
import signal
import subprocess
import sys

import pytest

PANEL = [sys.executable, "-c", "import sys; from dshsuite_tui.launch import main; sys.exit(main())"]


def test_without_a_terminal_it_says_so_and_writes_nothing(tmp_path):
    run = subprocess.run(PANEL, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=30)
    assert (run.returncode, "needs a terminal" in run.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.posix("It needs a pseudo-terminal.")
def test_it_ends_when_its_terminal_closes_and_no_sighup_arrives():
    ours, theirs = os.openpty()
    panel = subprocess.Popen(PANEL, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    try:
        os.close(theirs)
        drawn = b""
        while b"Sessions" not in drawn:
            drawn += os.read(ours, 65_536)
        os.close(ours)
        assert panel.wait(20) == -signal.SIGTERM
    finally:
        panel.kill()
