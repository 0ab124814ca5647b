"""What is saved, whose a change is, and the limits."""

import os
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from dshsuite.errors import Refusal
from dshsuite.features.checkpoints import upkeep
from dshsuite.features.checkpoints.provenance import file_histories
from dshsuite.features.checkpoints.store import stores_folder
from dshsuite.features.checkpoints.tools import redirect_targets
from dshsuite.features.checkpoints.writers import WritingCall
from dshsuite.home import Home
from dshsuite.trees import survey
from dshsuite.trees.versions import MAX_FILE_BYTES, MEBIBYTE
from dshsuite.trees.workspace import WorkspaceFolder
from tests.checkpoints.support import Project

posix = pytest.mark.posix("Windows has no such files or times.")


def unsaved(project):
    return {change.path: change.unsaved for change in project.changes() if change.unsaved}


def stored_files(project):
    return project.store.db.value("SELECT count(*) FROM blobs")


@posix
def test_what_is_not_saved_is_named_and_git_is_not_looked_at(project):
    project.write({".gitignore": "\ufeffbuild/\r\n*.db\r\n.env\r\n!keep.db\r\n"})
    with project.call():
        big = bytes(2 * MEBIBYTE)
        project.write(
            {"build/a": "", "x.db": big, "keep.db": big, ".env": "KEY=1", "node_modules/p/i.js": ""}
        )
        project.write({"huge": bytes(MAX_FILE_BYTES + 1), ".git/HEAD": "", "sub/.git": "", "sub/a": ""})
        os.mkfifo(project.root / "pipe")
    named = {
        "build": "ignored",
        "node_modules": "ignored",
        "x.db": "ignored",
        "huge": "large",
        "pipe": "special",
    }
    assert unsaved(project) == named
    assert project.listed().keys() == {*named, "keep.db", ".env", "sub/a"}


def test_a_new_ignore_rule_hides_nothing_that_was_saved(project):
    project.write({"src/a": "a", "data.db": bytes(2 * MEBIBYTE)})
    with project.call():
        project.write({".gitignore": "*"})
    with project.call():
        project.write({"src/a": "b", "data.db": bytes(3 * MEBIBYTE)})
    assert project.listed() == {".gitignore": "added", "src/a": "modified", "data.db": "modified"}
    assert not unsaved(project)


@posix
def test_a_hostile_gitignore_does_not_hold_up_the_walk(project):
    project.write({".gitignore": "*a" * 13 + "*b\n[z-a]\n\\\n", f"{'a' * 200}/f": "", "sub/inner/f": ""})
    os.mkfifo(project.root / "sub/.gitignore")
    with project.call():
        project.write({f"{'a' * 200}/f": "changed"})
    assert list(project.listed().values()) == ["modified"]


def test_a_write_within_the_same_clock_tick_is_seen(project):
    with patch.object(survey, "_stamp_fields", lambda status: (status.st_size, status.st_ino)):
        project.write({"a": "1"})
        with project.call():
            project.write({"a": "2"})
    assert project.listed() == {"a": "modified"}


def test_an_unchanged_file_is_not_read_again(project):
    project.write({"a": "1", "sub/b": "2"})
    with patch.object(survey, "changed_after", return_value=False):
        project.recorder.walk()
        with patch.object(project.store, "save", wraps=project.store.save) as save, project.call():
            project.write({"sub/b": "22"})
    assert [call.args for call in save.call_args_list] == [(b"22",)]


def test_a_folder_that_cannot_be_listed_is_named_and_its_files_are_not_new_later(project):
    project.write({"closed/a": "a"})
    scandir = os.scandir

    def guarded(path):
        if "closed" in path:
            raise PermissionError
        return scandir(path)

    with patch.object(os, "scandir", guarded):
        project.recorder.begin(WritingCall("s", "c", "s", 1))
    project.recorder.end(lambda _writer: True)
    assert unsaved(project) == {"closed": "unreadable"}
    assert project.listed() == {"closed": "modified"}


def test_the_users_changes_are_left_out_even_within_a_file(project):
    project.write({"a": "1\n"})
    with project.call(1):
        project.write({"a": "1\nagent\n"})
    project.write({"a": "user\n1\nagent\n", "mine": ""})
    with project.call(2, path="a"):
        project.write({"a": "user\n1\nagent\nagain\n", "also mine": ""})
    (change,) = project.changes()
    texts = [(project.store.content(edit.before), project.store.content(edit.after)) for edit in change.edits]
    assert texts == [(b"1\n", b"1\nagent\n"), (b"user\n1\nagent\n", b"user\n1\nagent\nagain\n")]
    assert project.plan().reversals[0].has_changed_since


def test_an_edit_just_before_a_command_is_the_users(project):
    project.write({"a": "old", "b": "old"})
    project.recorder.walk()
    project.write({"a": "user", "b": "user"})
    with project.call(command="npm run format"):
        project.write({"a": "formatted"})
    assert project.listed() == {"a": "modified"}
    project.restore()
    assert project.read("a") == "user"


def test_a_background_job_owns_only_what_it_surely_made(project):
    project.write({"app.js": "old", "log": ""})
    with project.call(command="node app.js > log"):
        project.write({"early": ""})
        project.recorder.leave_unattended(lambda _writer: True)
        project.write({"app.js": "user", "mine": "", "log": "started"})
        with project.call():
            project.write({"later": ""})
    assert [each.path for each in project.restore().done] == ["early", "later", "log"]
    assert project.read("app.js") == "user"


@pytest.mark.parametrize(
    ("command", "is_edited", "is_kept"),
    [
        ("python tidy.py", False, True),
        ("mv -v ./data/deep/only . && echo >> only", True, True),
        ("tar xf release.tgz", False, False),
    ],
)
def test_what_was_moved_in_from_an_ignored_folder_is_not_deleted(project, command, is_edited, is_kept):
    project.write({".gitignore": "data/", "data/deep/only": "precious", "a": "a"})
    for name in ("data/deep/only", "a"):
        os.utime(project.root / name, (1, 1))
    with project.call(command=command):
        (project.root / "data/deep/only").rename(project.root / "only")
        (project.root / "a").rename(project.root / "b")
        if is_edited:
            os.utime(project.root / "only")
    project.restore()
    assert [(project.root / name).exists() for name in ("only", "a", "b")] == [is_kept, True, False]


@pytest.mark.parametrize(
    ("command", "targets"),
    [
        ("cd src && grep -n 'a > b; rm c' *.py 2>&1 | head", []),
        ("git diff 2>/dev/null >> out/a.patch", ["out/a.patch"]),
        *((command, None) for command in ("cd src; echo > a", "echo > a > b", 'echo > "a b"', "echo > $f")),
        *((command, None) for command in ('echo "$(rm a)"', "ls & rm a", "ls\nrm a", "git diff --output=a")),
        *(
            (command, None)
            for command in ('echo \\"; rm a; echo \\"', "cat <(rm a)", "catalog", "ls | tee a")
        ),
    ],
)
def test_only_a_command_that_plainly_prints_goes_without_a_walk(command, targets):
    assert redirect_targets(command) == targets


def test_sessions_that_write_at_once_do_not_undo_each_other(project, tmp_path):
    second = Project(tmp_path)
    with closing(second.store), project.call(command="make named.txt"):
        project.write({"early": ""})
        with second.call(session="t", path="tool.txt"):
            project.write({"tool.txt": ""})
        with second.call(session="t"):
            project.write({"named.txt": "", "either": ""})
    assert project.listed().keys() == {"early", "named.txt", "either"}
    assert project.listed(session="t").keys() == {"tool.txt", "either"}
    assert [each.path for each in project.restore().done] == ["early", "named.txt"]
    assert [each.path for each in project.restore("either").done] == ["either"]


def test_a_call_whose_end_was_missed_does_not_own_later_changes(project):
    project.recorder.begin(WritingCall("s", "lost", "s", 1, command="touch own"))
    project.write({"own": "", "unclear": ""})
    project.recorder.start_turn("s", 2, running=())
    project.write({"mine": ""})
    project.recorder.walk()
    assert {change.path: change.is_certain for change in project.changes(1)} == {
        "own": True,
        "unclear": False,
    }
    assert "mine" not in project.listed()


def test_a_home_folder_is_refused_and_a_dsh_home_within_is_left_out(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "users/me"))
    home = Home(tmp_path / "dsh")
    for folder in (tmp_path / "users/me", tmp_path / "users/me/x/..", tmp_path / "users", home.root, "/"):
        with pytest.raises(Refusal, match="home folder"):
            WorkspaceFolder.at(folder, home)

    monkeypatch.undo()
    (tmp_path / "a").write_text("a")
    project = Project(tmp_path, ".")
    (home.root / ".credentials.yaml").write_text("secret")
    with closing(project.store):
        project.recorder.walk()
        assert stored_files(project) == 1
        assert project.folder.relative(home.root / "x") is None


@pytest.mark.parametrize("limits", [{"files": 5}, {"megabytes": 1}])
def test_a_tree_past_a_limit_is_refused_before_anything_is_saved(tmp_path, limits):
    project = Project(tmp_path, **limits)
    project.write({f"d/{number}": os.urandom(100_000) for number in range(6)})
    with closing(project.store), project.call():
        assert f"checkpoints.limits.{next(iter(limits))}" in str(project.recorder.refusal)
        assert stored_files(project) == 0


def test_a_command_that_outgrows_the_limit_can_still_be_taken_back(tmp_path):
    project = Project(tmp_path, megabytes=1)
    project.write({"a": "precious"})
    with closing(project.store):
        with project.call():
            (project.root / "a").unlink()
            project.write({"dump": os.urandom(900_000)})
        assert unsaved(project) == {"dump": "full"}
        project.restore()
    assert project.read("a") == "precious"


def test_the_oldest_steps_go_when_the_stores_are_full(tmp_path):
    projects = [Project(tmp_path, name) for name in ("idle", "busy")]
    folder, limit = stores_folder(projects[0].home), 3_000_000
    for project, turns in zip(projects, (2, 20), strict=True):
        for turn in range(1, turns + 1):
            previous = project.root.joinpath("a").read_bytes() if turn > 1 else None
            with project.call(turn):
                project.write({"a": os.urandom(300_000)})
            upkeep.keep_within(folder, limit, project.store.file)
            assert upkeep.total_size(folder) <= limit
    idle, busy = projects
    assert not idle.changes()
    assert not busy.changes(1)
    assert all(busy.changes(turn) for turn in (18, 19, 20))
    assert busy.store.db.value("SELECT min(turn) FROM remarks WHERE kind = 'pruned'") == 1
    busy.restore(turn=20)
    assert (busy.root / "a").read_bytes() == previous


def test_forgetting_a_session_erases_its_contents_and_keeps_the_others(project):
    for session, text in (("s", "secret of s"), ("s", "public"), ("t", "of t")):
        with project.call(session=session):
            project.write({session: text})
    upkeep.forget_sessions(project.store.file.parent, ["s"])
    assert b"secret of s" not in b"".join(file.read_bytes() for file in project.store.file.parent.iterdir())
    assert (project.listed(), project.listed(session="t")) == ({}, {"t": "added"})


def test_a_failed_snapshot_changes_nothing_in_the_store(project):
    project.write({"a": "1"})
    with project.call():
        project.write({"a": "2", "b": "3"})
        with patch.object(project.store, "add_edit", side_effect=sqlite3.OperationalError("disk is full")):  # noqa: SIM117
            with pytest.raises(sqlite3.OperationalError):
                project.recorder.walk()
    assert project.listed() == {"a": "modified", "b": "added"}


def test_the_guard_learns_what_is_saved_and_what_is_the_sessions(project):
    project.write({".gitignore": "out/\ndata/", "edited": "was", "mine": "", "data/x": ""})
    with project.call():
        project.write({"edited": "is", "made": "", "taken over": "", "out/y": ""})
    project.write({"taken over": "by the user", "late": "unseen so far"})
    names = ("edited", "mine", "made", "taken over", "late", "data/x", "out/y", ".git/HEAD", "../elsewhere")
    paths = {os.path.normpath(project.root / name): name for name in names}
    found = file_histories(project.recorder, "s", paths)
    assert {
        paths[path]: (h.is_saved, h.is_made_by_session, h.before_session) for path, h in found.items()
    } == {
        "edited": (True, False, b"was"),
        "mine": (True, False, None),
        "made": (True, True, None),
        "taken over": (True, False, None),
        "late": (True, False, None),
        "data/x": (False, False, None),
        "out/y": (False, True, None),
    }
