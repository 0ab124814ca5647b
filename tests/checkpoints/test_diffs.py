"""Diffs are exact, and stay small and right on large files."""

import os
import random
import shutil
import subprocess

import pytest

from dshsuite.features.checkpoints.texts import remark_message
from dshsuite.trees.diffs import diffs_of
from dshsuite.trees.matching import replacements
from tests.checkpoints.support import contents


def diffs(project):
    return [diff for change in project.changes() for diff in diffs_of(project.store, change.edits)]


@pytest.mark.posix("It needs links.")
@pytest.mark.skipif(not shutil.which("git"), reason="It needs git.")
def test_git_applies_the_diff(project, tmp_path):
    lines = [f"line {number}\n" for number in range(30)]
    old = {"crlf": "a\r\nb\r\n", "end": "a\nb", "gbk": "名\n".encode("gbk"), "form feed": "a\fb\n", "run": ""}
    project.write(old | {"long": "".join(lines), "gone": "x\n", "now a link": "x\n"})
    copy = shutil.copytree(project.root, tmp_path / "copy")
    lines[2:3], lines[8], lines[25:25] = [], "-- changed\n", ["++ new\n"]
    with project.call():
        project.write(
            {"crlf": "a\r\nc\r\n", "end": "a\nb\n", "gbk": "字".encode("gbk"), "form feed": "a\fc\n"}
        )
        project.write({"long": "".join(lines), "empty": "", 'new/"名\n': "x", "名字": "y\n"})
        (project.root / "run").chmod(0o755)
        for name in ("gone", "now a link"):
            (project.root / name).unlink()
        (project.root / "now a link").symlink_to("long")
    patch = b"".join(diff.unified() for diff in diffs(project))
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CEILING_DIRECTORIES": str(tmp_path)}
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=copy, env=env, check=True)
    assert contents(copy) == contents(project.root)


def test_a_binary_file_is_named(project):
    with project.call():
        project.write({"logo.png": b"\x89PNG\0"})
    assert diffs(project)[0].unified().decode() == "# logo.png: binary, 0 → 5 bytes\n"


def test_a_few_changes_in_a_large_file_stay_a_few():
    old = [line for number in range(50_000) for line in (b"entry %d\n" % number, b"}\n")]
    new = [b"changed\n" if place % 10_000 == 7 else line for place, line in enumerate(old)]
    assert [(len(gone), len(come)) for gone, come in replacements(old, new)] == [(1, 1)] * 10


def test_a_large_file_with_no_unique_line_is_shown_as_replaced():
    chance = random.Random(1)
    old, new = ([b"%d\n" % chance.randrange(150) for _line in range(50_000)] for _side in "ab")
    assert len(replacements(old, new)) == 1


def test_a_remark_keeps_a_hunk_with_backticks_within_its_fence(project):
    with project.call():
        project.write({"a.md": "```\n{x}\n" + "line\n" * 100})
    message = remark_message("a.md", diffs(project)[0].hunks[0], "Why {this}?")
    assert "````diff\n@@ -0,0 +1,102 @@\n+```\n+{x}\n" in message
    assert message.endswith("… and 42 more lines\n````\n\nWhy {this}?")
