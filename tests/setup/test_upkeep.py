"""What `doctor` says of our own state."""

import os

from dshsuite.client import HomeControl
from dshsuite.client.health import quick_checks
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from dshsuite.store.recovery import set_aside_copies


def test_doctor_counts_the_faults_of_the_last_day(control, cli):
    journal = Journal(control.db)
    for error in ("stale", "fresh", "fresh"):
        journal.record(None, "fault", phrase("{text}", text=error), "error")
    control.db.execute("UPDATE journal SET at = 0 WHERE id = 1")
    report = cli("doctor").out
    assert ("2 faults in the last day: fresh" in report, "stale" in report) == (True, False)


def test_doctor_finds_damage_deep_in_the_state_and_reports_it_until_the_copy_is_deleted(control, cli):
    journal, path = Journal(control.db), control.home.state_file
    for _entry in range(300):
        journal.record(None, "note", phrase("{text}", text="words " * 100))
    control.db.connection.close()
    with path.open("r+b") as file:
        file.seek(-5 * 4096, os.SEEK_END)
        file.write(b"\xff" * 4096)
    assert "state.db was damaged" in cli("doctor").out
    (copy,) = set_aside_copies(path)
    assert any(copy.name in finding.text for finding in quick_checks(HomeControl(control.home)))
    copy.unlink()
    assert "was damaged" not in cli("doctor").out
