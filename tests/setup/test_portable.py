"""A day's work in a path with a space and Chinese characters. It needs no shell, so Wine can run it."""

import subprocess
import sys
from pathlib import Path

import pytest
from dulwich import porcelain

from dshsuite.client import HomeControl
from dshsuite.client.background import stop_background
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Say, call
from dshsuite.home.files import read_text, write_atomically
from dshsuite.home.locks import any_held, hold_free_lock
from tests.support import FLASH, PRO, eventually, faults_of

USERS_ROWS = "# 我的设置\r\n- {id: schedule, disabled: true}\r\n".encode()
AUTHOR = b"Ada <ada@example.com>"
NOTES, PLAN = "文档 1/说明.md", "第一行\r\n旧的计划\r\n"


@pytest.fixture
def sandbox(tmp_path, model, monkeypatch):
    sandbox = Sandbox(tmp_path / "张三 的电脑", model)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    yield sandbox
    stop_background(HomeControl(sandbox.home))


def rewriting(text):
    edit = call("edit", file_path=NOTES, old_string="旧的计划", new_string=text)
    return call("read", file_path=NOTES), edit, Say(f"已改为{text}。")


def test_install_switch_restore_search_and_merge(sandbox, model, cli):
    project = sandbox.workspace("我的 项目", {NOTES: PLAN})
    with porcelain.init(project) as repository:
        porcelain.add(repository, [project / NOTES])
        porcelain.commit(repository, b"Start", author=AUTHOR, committer=AUTHOR)

    def succeeds(*arguments):
        run = cli(*arguments)
        assert run.status == 0, run
        return run

    def start(*options):
        session = succeeds("new", "请修改计划。", "--cwd", project, "--json", *options).json["id"]
        succeeds("wait", session)
        return session

    sandbox.home.patch_file.write_bytes(USERS_ROWS)
    succeeds("install")
    patch = sandbox.home.patch_file.read_bytes()
    assert patch.startswith(USERS_ROWS)
    assert patch.count(b"\n") == patch.count(b"\r\n")

    succeeds("config", "set", "tiers.strong.model", PRO)
    model.script(*rewriting("新的方案"))
    session = start()
    assert (project / NOTES).read_bytes() == "第一行\r\n新的方案\r\n".encode()
    eventually(lambda: NOTES in succeeds("changes", session).out)
    succeeds("restore", session, "--yes")
    assert (project / NOTES).read_bytes() == PLAN.encode()

    succeeds("tier", "strong", "--session", session)
    succeeds("send", session, "再想想。")
    succeeds("wait", session)
    assert [request.model for request in model.of(session)] == [FLASH, FLASH, FLASH, PRO]
    assert "taken back" in model.of(session)[-1].user_text

    hits = succeeds("search", "已改为", "--json").json
    assert [(hit["session"], hit["turn"]) for hit in hits] == [(session, 1)]
    assert "已改为新的方案。" in succeeds("show", session).out
    bill = succeeds("why", session, "--json").json
    assert sum(bill["parts"].values()) == pytest.approx(bill["cost"])
    assert bill["cost"] > 0

    model.script(*rewriting("副本的方案"))
    isolated = start("--isolate")
    (copy,) = (Path(row["copy"]) for row in cli("sessions", "--json").json if row["id"] == isolated)
    assert (project / NOTES).read_bytes() == PLAN.encode()
    assert (copy / ".git").is_dir()
    succeeds("merge", isolated, "--yes")
    assert (project / NOTES).read_bytes() == "第一行\r\n副本的方案\r\n".encode()
    succeeds("discard", isolated, "--yes")
    assert not (copy / NOTES).exists()

    succeeds("host", "stop")
    assert not succeeds("host", "--json").json["running"]
    succeeds("uninstall")
    assert sandbox.home.patch_file.read_bytes() == USERS_ROWS
    assert faults_of(sandbox.home) == []


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_a_saved_file_keeps_its_line_ends(tmp_path, end):
    path = tmp_path / "rows.yml"
    write_atomically(path, "one\n")
    assert path.read_bytes() == b"one\n"
    path.write_bytes(b"one" + end)
    write_atomically(path, read_text(path) + "two\n")
    assert path.read_bytes() == b"one" + end + b"two" + end


def test_a_reader_that_leaves_early_is_no_error(sandbox):
    command = [Path(sys.executable).with_name("dshsuite"), "sessions", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_lock_is_seen_for_as_long_as_it_is_held(tmp_path):
    with hold_free_lock(tmp_path):
        assert any_held(tmp_path)
    assert not any_held(tmp_path)
