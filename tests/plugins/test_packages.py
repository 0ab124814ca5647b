"""What is checked and shown before anything is loaded."""

import json
import os

import pytest

from dshsuite.errors import Refusal
from dshsuite.features.plugins import package
from dshsuite.features.plugins.package import read_package
from dshsuite.features.plugins.review import show_files
from tests.plugins.samples import write, write_probe

CLIENT = json.dumps({"name": "a", "dsh": {"client": {}}, "exports": {"./client": {"default": "./c.js"}}})


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "is not a folder"),
        ({"index.js": ""}, "has no package.json"),
        ({"package.json": "{"}, "is not valid JSON"),
        ({"package.json": "[]"}, "gives no name"),
        ({"package.json": '{"name": "../up"}'}, "not a valid package name"),
        ({"package.json": CLIENT}, "c.js is missing"),
        ({"package.json": CLIENT, "c.js": "export {}"}, "__ModuleLoader__"),
    ],
)
def test_each_fault_has_its_own_message(tmp_path, files, reason):
    with pytest.raises(Refusal, match=reason):
        read_package(write(tmp_path / "plugin", files))


def test_a_huge_folder_is_refused_unread(tmp_path):
    os.truncate(write_probe(tmp_path) / "index.js", package.MAX_BYTES + 1)
    with pytest.raises(Refusal, match="more than 20 MB"):
        read_package(tmp_path)


def test_a_stale_build_is_named_but_not_refused(tmp_path):
    source = write(write_probe(tmp_path), {"src/index.ts": ""}) / "src/index.ts"
    assert read_package(tmp_path).stale is None
    os.utime(source, (0, source.stat().st_mtime + 60))
    assert read_package(tmp_path).stale == "index.ts"


def test_code_cannot_pass_for_a_comment_or_steer_the_terminal():
    shown = show_files({"a.js": "// note\u2028run();\x1b[2K\r// more".encode(), "empty.js": b""}, {})
    assert shown.split("\n")[3:] == ["+// note", "+run();\ufffd[2K", "+// more", "+++ empty.js"]


def test_the_cli_needs_a_folder_a_running_dsh_and_the_user(cli, monkeypatch, tmp_path):
    assert "No DSH is running" in cli("plugins", "inject", tmp_path).err
    assert cli("plugins", "remove", " ").status == 2
    monkeypatch.setenv("DSH_SHELL", "1")
    assert "only reads" in cli("plugins", "inject", tmp_path).err
    assert "only reads" in cli("doctor", "--fix").err
