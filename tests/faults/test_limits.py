"""What is past a limit is refused, in a process with little memory and time. Stores keep to theirs."""

import json
import subprocess
import sys

import pytest
from zstandard import ZstdCompressor

from dshsuite.errors import Refusal
from dshsuite.store.database import Database, Schema
from tests.usage.support import LogWriter, used

CAPPED = """\
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (8, 8))
from dshsuite.cli import main
sys.exit(main(sys.argv[1:]))
"""
LAUGHS = "l0: &l0 [a, a]\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}, *l{n}]\n" for n in range(25))


def capped(*arguments):
    pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode in (0, 1, 2), done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def rule(pattern):
    return json.dumps([{"id": "r", "match": {}, "then": [{"act": "grep", "pattern": pattern}]}])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (LAUGHS, "more than 20,000 keys and values"),
        ("tiers: " + "[" * 100_000, "more than 30 levels"),
        ("#" * 300_000, "longer than 256,000"),
        (f"savings: {{rules: {rule('((a{999}){999}){999}')}}}", "repeats more than 100,000"),
    ],
    ids=["aliases", "depth", "length", "repeats"],
)
def test_settings_past_a_limit(sandbox, text, named):
    sandbox.home.prepare()
    sandbox.home.config_file.write_text(text)
    assert named in capped("config", "set", "ui.ascii", "true")
    assert sandbox.home.config_file.read_text() == text


def test_a_pattern_that_backtracks(cli, tmp_path):
    (sample := tmp_path / "sample.txt").write_text("a" * 200 + "!")
    assert cli("config", "set", "savings.rules", rule("(a|aa)+$")).status == 0
    assert "takes more than 0.5 s" in capped("savings", "rules", "preview", sample)


def test_a_log_with_an_endless_line_counts_up_to_it(sandbox):
    log, frame = LogWriter(sandbox.home).run(used(1_234)), ZstdCompressor(level=1).compressobj()
    filler = b"x" * 10_000_000
    log.append(b"".join(frame.compress(filler) for _part in range(70)) + frame.flush())
    assert json.loads(capped("usage", "--json").rpartition("}")[0] + "}")["total"]["input"] == 1_234
    assert "a line is longer than 64,000,000 bytes" in str(log.read().problem)


def test_a_table_loses_its_oldest_rows(tmp_path):
    db = Database(tmp_path / "state.db")
    db.require(Schema("notes", ("CREATE TABLE notes (key PRIMARY KEY)",), limits={"notes": 3}))
    for key in "abcda":
        db.execute("REPLACE INTO notes VALUES (?)", key)
    db.prune()
    assert db.execute("SELECT key FROM notes ORDER BY rowid").fetchall() == [("c",), ("d",), ("a",)]


def test_an_emptied_file_keeps_its_settings_and_a_deleted_one_drops_them(control, cli):
    control.config.set("tiers.mode", "strong")
    control.home.config_file.write_text("")
    control.home.state_file.unlink(missing_ok=True)
    assert cli("config", "get", "tiers.mode").out.strip() == control.config.get("tiers.mode") == "strong"
    with pytest.raises(Refusal, match="is empty"):
        control.config.set("ui.ascii", True)
    control.home.config_file.unlink()
    assert (control.config.get("tiers.mode"), control.config.problems()) == ("auto", [])
