"""Ends all work that goes on with no DSH of the user's and no panel open."""

from dshsuite.client import HomeControl
from dshsuite.client.background import STOP_SECONDS, stop_background
from dshsuite.client.comparing.records import all_comparisons, file_of, is_running
from dshsuite.client.comparing.running import ask_to_stop
from dshsuite.home.files import locked


def stop_unattended_work(control: HomeControl) -> bool:
    """Stop comparisons, the queue and the background DSH. Returns whether any of them was running."""
    control.require_writable()
    running = [each for each in all_comparisons(control.home) if is_running(control.home, each)]
    for comparison in running:  # First, as its next run would start a DSH again.
        ask_to_stop(control, comparison)
        with locked(file_of(control.home, comparison.id, "lock"), STOP_SECONDS):
            pass
    return stop_background(control) or bool(running)
