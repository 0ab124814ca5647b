"""The CLI in Chinese, and the manners that all its commands share."""

import os
import re
import subprocess
import sys

import pytest

from dshsuite.cli.commands import build_app

CHINESE = re.compile(r"[\u4e00-\u9fff]")
PROGRAM = [sys.executable, "-c", "import sys, dshsuite.cli; sys.exit(dshsuite.cli.main())"]


@pytest.fixture
def chinese_locale(monkeypatch):
    monkeypatch.delenv("LANGUAGE")
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")


def commands_of(app, chain=()):
    yield chain
    for name in app:
        if not name.startswith("-"):
            yield from commands_of(app[name], (*chain, name))


def test_every_help_page_is_in_chinese(chinese_locale):
    """In a process of its own, as help texts are translated when they are imported."""
    chains = list(commands_of(build_app()))
    program = f"from dshsuite.cli import main\nfor chain in {chains}: main([*chain, '--help'])"
    pages = subprocess.check_output(
        [sys.executable, "-c", program], encoding="utf-8", env=os.environ | {"COLUMNS": "200"}
    )
    assert pages.count("用法：") == len(chains)
    assert [line for line in pages.splitlines() if line and not CHINESE.search(line)] == []


def test_every_command_takes_a_home():
    app = build_app()
    for chain in commands_of(app):
        command = app.parse_commands(chain)[1][-1]
        if command.default_command:
            assert "--home" in [each.name for each in command.assemble_argument_collection()], chain


def test_the_setting_overrides_the_locale(chinese_locale, cli):
    assert "会删除目录及其全部内容" in cli("guard", "rm -r old$UNSET").out
    assert "不是命令" in cli("gaurd").err
    cli("config", "set", "ui.language", "en")
    assert "removes a folder" in cli("guard", "rm -r old$UNSET").out


@pytest.mark.parametrize("command", ["guard --rules", "doctor", "reasoning classify fix", "savings"])
def test_json_is_the_same_in_either_language(cli, command):
    def report(language):
        cli("config", "set", "ui.language", language)
        return cli(*command.split(), "--json").json

    assert report("zh") == report("en")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("usge", 2, "usge is not a command. Did you mean usage?"),
        ("savings rule", 2, "Did you mean rules?\nSee dshsuite savings --help."),
        ("usage --snce 2026-01-01", 2, "Did you mean --since?"),
        ("usage --since 2026-13-01", 2, "2026-13-01 is not a day."),
        ("usage --by week", 2, "week is not one of day, model, project, session."),
        ("graded audit a --back 0", 2, "--back: should be from 1 to"),
        ("usage --by day --by model", 2, "--by is given twice."),
        ("--json sessions", 2, "Name a command before --json."),
        ("tier", 2, "MODE needs a value."),
        ("status --home --json", 2, "--home"),
        ("measure missing.jsonl", 1, "missing.jsonl does not exist."),
        ("config set tiers.mode cheap --project missing", 0, "there is no folder missing"),
    ],
)
def test_bad_input_is_named_on_stderr(cli, monkeypatch, tmp_path, command, status, message):
    monkeypatch.chdir(tmp_path)
    run = cli(*command.split())
    assert (run.status, run.out) == (status, "")
    assert message in run.err


def test_the_home_may_come_before_the_command(cli, tmp_path):
    for option in ([f"--home={tmp_path}"], ["--home", tmp_path]):
        assert cli(*option, "config", "path", "--json").json == str(tmp_path / "suite" / "config.yaml")


def test_a_pipe_gets_utf8_whatever_the_code_page(chinese_locale):
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([*PROGRAM, "status"], env=legacy).decode().startswith("今日")


def test_a_closed_pipe_ends_a_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        run = subprocess.run([*PROGRAM, "status"], stdout=pipe, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (0, b"")
