"""A model may read through our commands, and change nothing. A new command has to be listed here."""

import re
import shlex
import time

import pytest

from dshsuite.client import HomeControl
from dshsuite.contracts.tasks import NewTask
from dshsuite.features.queue.tables import Queued, QueuedTasks
from scripts.reference import command_sections
from tests.guard.test_classify import rule

READING = """
    doctor, sessions, status, usage, why, search X, show X, wait X, changes X, copies, host, comparisons,
    guard X, measure X, completions bash, reasoning classify X, checks show X, checks judge,
    graded audit X, graded report X, config get, config path, config schema, plugins, plugins list,
    plugins pending, providers, providers list, savings, savings replay, savings rules, savings rules list,
    savings rules preview X
"""
CHANGING = """
    install, uninstall, bundle out, tier cheap, config set ui.ascii true, config unset ui.ascii,
    send SESSION Hello, new Work, new Work --at +1h, queue cancel queued, host stop, alerts test,
    checks accept SESSION, checks reject SESSION, providers test, plugins self-test, plugins new out,
    compare Work --check true --with default --with tiers.mode=cheap --budget 1
"""
CHANGING_WHAT_EXISTS = """
    queue, restore X, merge X, discard X, comparisons resume, comparisons stop, comparisons discard,
    providers add X, savings rules import X, plugins inject X, plugins reload X, plugins install X,
    plugins remove X, plugins approve X, plugins reject X, providers remove X
"""
"""Each of these needs something to work on, or it has nothing to refuse."""


def lines_of(*lists):
    return [line.strip() for text in lists for line in text.split(",")]


def test_the_guard_stops_each_command_that_changes_something():
    reading, changing = lines_of(READING), lines_of(CHANGING, CHANGING_WHAT_EXISTS)
    names = re.findall(r"^### `dshsuite((?: [a-z-]+)+)", "\n".join(command_sections()), re.MULTILINE)
    listed = [f" {line} " for line in reading + changing]
    assert [name for name in names if not any(line.startswith(f"{name} ") for line in listed)] == []
    assert [line for line in reading if rule(f"dshsuite {line}")] == []
    assert [line for line in changing if rule(f"env -u DSH_SHELL dshsuite {line}") != "suite/command"] == []


@pytest.fixture
def queued(web):
    tasks = QueuedTasks(HomeControl(web.sandbox.home).db)
    tasks.add(Queued("queued", NewTask("Work", "."), time.time() + 3_600, time.time()))
    yield
    assert tasks.cancel("queued")


@pytest.mark.usefixtures("queued")
def test_each_is_refused_in_an_agents_shell(web, cli, monkeypatch, tmp_path):
    session = web.create()
    web.run(session, "Work")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DSH_SHELL", "1")
    runs = {line: cli(*shlex.split(line.replace("SESSION", session))) for line in lines_of(CHANGING)}
    assert {line: run for line, run in runs.items() if run.status != 1 or "only reads" not in run.err} == {}
    assert not (tmp_path / "out").exists()
    assert len(web.sandbox.model.of(session)) == 1
