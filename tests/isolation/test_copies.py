"""Making, merging and discarding copies, without DSH."""

import os
import shutil
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.contracts.hooks import SessionsDeleted
from dshsuite.errors import Refusal
from dshsuite.features.isolation import api
from dshsuite.features.isolation.feature import DAY, Isolation
from dshsuite.features.isolation.removal import holds_work
from dshsuite.home.copies import all_records
from dshsuite.trees.three_way import join_texts
from dshsuite.trees.versions import MAX_FILE_BYTES
from tests.isolation.support import LINES, contents, git, write

posix_only = pytest.mark.posix("needs links and modes")
texts = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"d\n", b"e"]), max_size=8).map(b"".join)


@given(texts, texts, texts)
def test_a_join_keeps_each_side(base, ours, theirs):
    names = (b"ours", b"theirs")
    assert join_texts(base, base, theirs, names) == (theirs, ())
    assert join_texts(base, ours, base, names) == join_texts(base, ours, ours, names) == (ours, ())
    joined = join_texts(base, ours, theirs, names).content
    assert {*ours.split(), *theirs.split()} - {*base.split()} <= {*joined.split()}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "joined"),
    [
        ("a\nb\nc\n", "\ufeffa\r\nb\r\nC\r\n", "A\nb\nc\n", "\ufeffA\r\nb\r\nC\r\n"),
        ("a\nb\n\nc\n", "A\nb\n\nnew\n\nc\n", "a\nb\n\nnew\n\nc\n", "A\nb\n\nnew\n\nc\n"),
        ("", "a\nb\nc\n", "a\nB\nc\n", "a\n<<<<<<< 1\nb\n=======\nB\n>>>>>>> 2\nc\n"),
    ],
    ids=["line endings", "the same insertion", "both added it"],
)
def test_only_what_really_differs_is_a_conflict(base, ours, theirs, joined):
    assert join_texts(base.encode(), ours.encode(), theirs.encode(), (b"1", b"2")).content.decode() == joined


def test_a_copy_is_the_project_as_it_is_with_a_repository_of_its_own(project):
    before = contents(project.root)
    record = project.copy()
    assert git(record.folder, "status", "--short") == git(project.root, "status", "--short")
    copied = {path for path in contents(record.folder) if not path.startswith(".git/")}
    assert copied == {path for path in before if not path.startswith(".git/")} - {".env", "build/out.o"}
    git(record.folder, "commit", "-qam", "More")
    assert git(record.folder, "log", "--format=%s %an") == "More Ada\nStart Ada\n"
    assert project.plan(record).files == []
    assert project.copy() == record
    assert contents(project.root) == before

    brought = project.copy("two", bring=[".e*", "build", "absent"])
    assert {".env", "build/out.o"} <= contents(brought.folder).keys()
    assert not holds_work(project.control.home, brought, 100)
    write(brought.folder, {"build/out.o": "changed"})
    assert project.plan(brought).changes.ignored == ["build/out.o"]


def test_a_submodule_is_copied_whole_and_a_moved_project_still_gets_the_work(project, cli, tmp_path):
    write(project.root, {"inner/build/tool.py": "old\n"})
    git(project.root / "inner", "init", "-q")
    git(project.root / "inner", "add", ".")
    record = project.copy()
    assert contents(f"{record.folder}/inner") == {"build/tool.py": b"old\n"}
    write(record.folder, {"inner/build/tool.py": "new\n"})
    moved = project.root.rename(tmp_path / "moved")
    assert "--into" in cli("merge", "one", "--yes").err
    assert cli("merge", "one", "--yes", "--into", moved).status == 0
    assert (moved / "inner/build/tool.py").read_text() == "new\n"
    assert "nothing to merge" in cli("merge", "one").out


def test_a_subfolder_of_a_linked_worktree_keeps_its_repository_within_reach(project, tmp_path):
    git(project.root, "worktree", "add", "-qb", "side", tmp_path / "side")
    project.root = tmp_path / "side"
    record = project.copy(folder="lib")
    write(record.folder, {"new.py": "new\n"})
    git(record.folder, "add", "-A")
    git(record.folder, "commit", "-qm", "More")
    git(record.folder, "clean", "-fdx")
    assert git(record.folder, "show", "--name-only", "--format=%D") == "HEAD -> side\n\nlib/new.py\n"
    assert Path(git(record.folder, "rev-parse", "--absolute-git-dir").strip()).is_relative_to(record.folder)
    assert not project.plan(record).changes.ignored
    assert [file.path for file in project.merge(record).merged] == ["lib/new.py"]


def test_a_merge_keeps_what_the_project_did_meanwhile_and_can_be_repeated(project):
    record, large = project.copy(), b"x" * (MAX_FILE_BYTES + 1)
    work = {"app.py": LINES.replace("line 2\n", "two\n"), "old.txt": None, "lib/util.py": None, "big": large}
    write(record.folder, work | {"build/report.txt": "ignored\n", "build/kept.txt": "changed\n"})
    Path(record.folder, "lib").rmdir()
    write(record.folder, {"lib": "now a file\n", "old.txt/inner": "now a folder\n"})
    write(project.root, {"app.py": LINES.replace("line 18\n", "eighteen\n"), "notes.md": "more\n"})
    expected = contents(project.root) | {
        "app.py": LINES.replace("line 2\n", "two\n").replace("line 18\n", "eighteen\n").encode(),
        "big": large,
        "build/kept.txt": b"changed\n",
        "lib": b"now a file\n",
        "old.txt/inner": b"now a folder\n",
    }
    del expected["old.txt"], expected["lib/util.py"]
    assert not project.merge(record).left
    assert contents(project.root) == expected
    assert project.plan(record).files == []

    write(record.folder, {"app.py": LINES.replace("line 2\n", "deux\n")})
    project.merge(record)
    assert (project.root / "app.py").read_bytes() == expected["app.py"].replace(b"two", b"deux")
    assert holds_work(project.control.home, record, 100), "the ignored report is only there"


def test_two_conflicting_merges_lose_nothing(project, cli):
    first, second = project.copy("first"), project.copy("second")
    write(first.folder, {"app.py": LINES + "first\n", "logo.png": b"\0one", "old.txt": "kept\n"})
    write(second.folder, {"app.py": LINES + "second\n", "logo.png": b"\0two", "old.txt": None, "b.py": "b\n"})
    assert cli("merge", "first", "--yes").status == 0
    merged, copy = contents(project.root), contents(second.folder)

    refused = cli("merge", "second", "--yes")
    assert refused.status == 1
    assert "3 files conflict" in refused.err
    assert "first\n      =======\n      second" in refused.out
    assert contents(project.root) == merged

    forced = cli("merge", "second", "--yes", "--markers", "--json")
    assert [file["path"] for file in forced.json if not file["merged"]] == ["logo.png", "old.txt"]
    marked = f"{LINES}<<<<<<< project\nfirst\n=======\nsecond\n>>>>>>> session\n".encode()
    assert contents(project.root) == merged | {"app.py": marked, "b.py": b"b\n"}
    assert contents(second.folder) == copy
    assert [each["unmerged"] for each in cli("copies", "--json").json] == [0, 2]


def test_nothing_is_merged_or_discarded_unconfirmed_unseen_or_from_an_agents_shell(project, cli, monkeypatch):
    record, before = project.copy(), contents(project.root)
    write(record.folder, {"new.py": "seen\n"})
    shown = project.plan(record)
    write(record.folder, {"new.py": "unseen\n"})
    with pytest.raises(Refusal, match="changed after the preview"):
        api.merge(project.control, shown)
    monkeypatch.setattr(sys.stdin, "readline", lambda: "\n")
    asked = cli("merge", "one")
    assert asked.status == 1
    assert "+unseen" in asked.out
    assert "would be lost: new.py" in cli("discard", "one").out
    with monkeypatch.context() as shell:
        shell.setenv("DSH_SHELL", "1")
        assert cli("merge", "one", "--yes").status == cli("discard", "one", "--yes").status == 1
    shutil.move(record.folder, f"{record.folder}-moved")
    assert "can only be discarded" in cli("merge", "one", "--yes").err
    assert cli("discard", "one", "--yes").status == 0
    assert not [*project.control.home.copies.iterdir()]
    assert contents(project.root) == before


@posix_only
def test_links_and_modes_are_merged_but_never_followed(project, tmp_path):
    outside = tmp_path / "outside"
    write(outside, {"util.py": "secret\n"})
    (project.root / "absolute").symlink_to(project.root / "app.py")
    record = project.copy()
    copy = Path(record.folder)
    assert (copy / "absolute").readlink() == copy / "app.py"
    (copy / "app.py").chmod(0o4755)
    (copy / "new").symlink_to(copy / "old.txt")
    os.mkfifo(copy / "pipe")
    shutil.rmtree(copy / "lib")
    (copy / "lib").symlink_to(outside)
    write(copy, {"docs/a.md": "a\n"})
    (project.root / "docs").symlink_to(outside)
    write(project.root, {"app.py": "mine\n"})

    assert [file.path for file in project.merge(record, despite_conflicts=True).left] == ["docs/a.md"]
    assert contents(outside) == {"util.py": b"secret\n"}
    assert (project.root / "new").readlink() == project.root / "old.txt"
    assert (project.root / "lib").readlink() == outside
    assert (project.root / "app.py").read_text() == "mine\n"
    assert (project.root / "app.py").stat().st_mode & 0o7777 == 0o755


def test_work_in_a_stash_keeps_a_copy_and_a_limit_leaves_none(project):
    record = project.copy()
    write(record.folder, {"app.py": "put aside\n"})
    git(record.folder, "stash", "push", "-q", "app.py")
    assert project.plan(record).changes.refs_aside == ["refs/stash"]
    assert holds_work(project.control.home, record, 100)
    for limit, value in (("files", 3), ("megabytes", 0.0001)):
        with pytest.raises(Refusal, match=f"isolation.{limit}"):
            project.copy("two", **{limit: value})
    assert len([*project.control.home.copies.iterdir()]) == 1


async def test_only_a_copy_with_no_work_and_no_open_session_is_removed_unasked(project, control, monkeypatch):
    copies = {name: project.copy(name) for name in ("empty", "merged", "unmerged", "open", "deleted")}
    for name in ("merged", "unmerged"):
        write(copies[name].folder, {f"{name}.py": "work\n"})
    project.merge(copies["merged"])
    live = {"fork": Mock(cwd=copies["open"].folder)}
    monkeypatch.setattr("dshsuite.store.live.LiveSessions.on", lambda *_hosts: live)

    async def kept_after(days):
        services = Mock(home=control.home, db=control.db, config=control.config)
        services.clock.return_value = time.time() + days * DAY
        await Isolation(services).follow_deletion(SessionsDeleted(("deleted", "unmerged")))
        return [record.session for record in all_records(control.home) if contents(record.folder)]

    assert await kept_after(6) == ["empty", "merged", "unmerged", "open"]
    assert await kept_after(8) == ["unmerged", "open"]
