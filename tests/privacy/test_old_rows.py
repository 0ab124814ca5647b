"""Rows that were stored with their secrets are masked by the next engine."""

from msgspec.json import encode

from dshsuite.demo.web import WebDsh
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import Originals
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from dshsuite.store.old_secrets import ROWS_AT_ONCE, OldSecrets
from tests.privacy.support import files_holding
from tests.support import eventually, faults_of

COMMAND = "API_KEY=hunter2 make deploy"


def test_an_engine_masks_the_rows_of_an_earlier_version(sandbox, control):
    sandbox.install()
    sandbox.home.prepare()
    db, count = control.db, 2 * ROWS_AT_ONCE + 1
    journal, _ledger, _originals = Journal(db), Ledger(db), Originals(db, sandbox.home)
    text, detail = encode(phrase("token: {text}", text=COMMAND)), encode({"command": COMMAND})
    with db.transaction():
        for _ in range(count):
            db.execute("INSERT INTO journal VALUES (NULL, 1, 'old', 'guard', 'info', ?, ?, 1)", text, detail)
        db.execute("INSERT INTO ledger (id, session, subject) VALUES (1, 'old', ?)", COMMAND)
        db.execute("INSERT INTO originals VALUES (1, 'old', 9, NULL, NULL, ?1, ?1)", COMMAND)

    with WebDsh(sandbox):
        eventually(lambda: not OldSecrets(db).remaining())
    entries = journal.of_session("old", 2 * count)
    assert [str(entry.text) for entry in entries] == ["token: API_KEY=[redacted] make deploy"] * count
    db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    assert not files_holding(sandbox.home.suite, "hunter2")
    assert faults_of(sandbox.home) == []
