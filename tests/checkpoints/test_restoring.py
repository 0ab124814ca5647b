"""A restore loses nothing: not by a link, a file that it did not save, a late change or a kill."""

import multiprocessing
import os
import shutil
from itertools import count

import pytest

from dshsuite.features.checkpoints.commands import RestoreChoice, parse_choice
from dshsuite.trees import writing
from dshsuite.trees.versions import MAX_FILE_BYTES, MEBIBYTE
from tests.checkpoints.support import Project, contents

with_links = pytest.mark.posix("A link needs a privilege on Windows.")


def obstacles(plan):
    return {each.path: str(each.obstacle) for each in plan.reversals if each.obstacle}


def test_only_the_chosen_files_are_touched(project):
    project.write({"a": "a", "b": "b"})
    with project.call(1):
        project.write({"a": "a1", "new/c": "c", "new/d": "d"})
    with project.call(2):
        project.write({"b": "b2"})
    assert [each.path for each in project.plan("new/c").reversals] == ["new/c"]
    project.restore("new/c")
    assert contents(project.root).keys() == {"a", "b", "new", "new/d"}
    project.restore(turn=1)
    assert {path: project.read(path) for path in contents(project.root)} == {"a": "a", "b": "b2"}
    assert all(change.is_taken_back for change in project.changes(1))


def test_a_later_change_is_warned_of_and_comes_back_with_the_undo(project):
    with project.call():
        project.write({"a": "agent", "b": "agent"})
    project.write({"a": "user"})
    assert [each.has_changed_since for each in project.plan().reversals] == [True, False]
    project.restore()
    project.undo()
    assert (project.read("a"), project.read("b")) == ("user", "agent")


def test_undos_go_back_in_order_and_one_that_overwrites_can_be_undone(project):
    project.write({"a": "a", "b": "b"})
    with project.call():
        project.write({"a": "agent", "b": "agent"})
    project.restore("a")
    project.restore("b")
    project.undo()
    assert (project.read("a"), project.read("b")) == ("a", "agent")
    project.write({"a": "user"})
    project.undo()
    assert project.read("a") == "agent"
    project.undo()
    assert project.read("a") == "user"


def test_a_change_after_the_preview_is_left_alone(project):
    project.write({"a": "a", "gone": "gone", "b": "b"})
    with project.call():
        project.write({"a": "agent", "b": "agent"})
        (project.root / "gone").unlink()
    plan = project.plan()
    project.write({"a": "user", "gone": "user"})
    assert [each.path for each in project.carry_out(plan).failed] == ["a", "gone"]
    assert [project.read(path) for path in ("a", "gone", "b")] == ["user", "user", "b"]
    assert [each.path for each in project.undo().done] == ["b"]


def test_what_was_not_saved_is_never_deleted(project):
    big = bytes(2 * MEBIBYTE)
    project.write({".gitignore": "data/\ncache/\n*.db", "data/x": "x", "cache/y": "y", "old.db": big})
    with project.call():
        (project.root / "cache").rename(project.root / "moved")
        (project.root / "old.db").rename(project.root / "moved.bin")
        (project.root / ".gitignore").unlink()
        project.write({"grown": "small", "new/a": "", "clone/.git/HEAD": "", "node_modules/p": ""})
    project.write({"grown": bytes(MAX_FILE_BYTES + 1), "new/mine": "mine"})
    before = contents(project.root)
    assert obstacles(project.plan()).keys() >= {"moved", "moved.bin", "grown", "new", "clone", "node_modules"}
    assert not project.restore().failed
    assert before.keys() ^ contents(project.root).keys() == {".gitignore", "new/a"}


@with_links
@pytest.mark.parametrize("is_after_preview", [False, True])
def test_no_link_is_followed_out_of_the_workspace(project, tmp_path, is_after_preview):
    outside = tmp_path / "outside"
    project.write({"sub/a": "a", "sub/gone": "gone", "f": "f"})
    with project.call():
        project.write({"sub/a": "agent", "sub/new": "agent", "f": "agent"})
        (project.root / "sub/gone").unlink()
    plan = project.plan()
    (project.root / "sub").rename(outside)
    (project.root / "sub").symlink_to(outside)
    (project.root / "f").unlink()
    (project.root / "f").symlink_to(outside / "a")
    (project.root / ".dshsuite-restore.tmp").symlink_to(outside / "a")
    untouched = contents(outside)
    if not is_after_preview:
        plan = project.plan()
        assert obstacles(plan) == dict.fromkeys(("sub/a", "sub/gone"), "sub is now a link or a file")
    project.carry_out(plan)
    assert contents(outside) == untouched
    assert (project.root / "f").is_symlink() == is_after_preview


def test_a_file_is_not_written_through_a_hard_link(project, tmp_path):
    project.write({"a": "a"})
    with project.call():
        project.write({"a": "agent"})
    (tmp_path / "outside").hardlink_to(project.root / "a")
    project.restore()
    assert (project.read("a"), (tmp_path / "outside").read_text()) == ("a", "agent")


def test_damaged_content_is_not_restored(project):
    project.write({"a": "a"})
    with project.call():
        project.write({"a": "agent"})
    project.store.db.execute("UPDATE blobs SET content = x'00'")
    assert "damaged" in obstacles(project.plan())["a"]


def test_a_restore_is_not_a_change_of_a_running_command(project):
    with project.call():
        project.write({"a": "agent"})
    with project.call(session="t"):
        project.restore()
    assert project.listed(session="t") == {}


def restore_and_die(folder, operations):
    """Runs in a process of its own, which ends abruptly after so many changes to the disk."""
    done = count(1)

    def fatal(operation):
        def run(*arguments):
            operation(*arguments)
            if next(done) == operations:
                os._exit(9)

        return run

    for name in ("put", "remove", "write_new", "set_folder_mode"):
        setattr(writing, name, fatal(getattr(writing, name)))
    Project(folder).restore()


@pytest.mark.posix("It forks.")
@pytest.mark.parametrize("then", ["again", "undo", "edit"])
def test_a_restore_that_is_killed_at_any_point_can_be_completed_or_undone(tmp_path, then):
    for operations in count(1):
        folder = tmp_path / str(operations)
        folder.mkdir()
        project = Project(folder)
        project.write({"a": "a", "was folder/b": "b", "z": "z"})
        start = contents(project.root)
        with project.call():
            shutil.rmtree(project.root / "was folder")
            project.write({"a": "agent", "was folder": "agent", "new/c": "c", "z": "agent"})
        project.write({"a": "user"})
        changed = contents(project.root)
        project.store.close()
        process = multiprocessing.get_context("fork").Process(
            target=restore_and_die, args=(folder, operations)
        )
        process.start()
        process.join()
        if process.exitcode == 0:
            break
        project = Project(folder)
        if then == "edit":
            project.write({"z": "after the kill"})
        if then != "undo":
            assert project.plan().is_needed
            assert not project.restore().failed
            assert contents(project.root) == start
            assert not project.store.unfinished_restore("s")
        project.undo()
        if then == "edit":
            assert project.read("z") == "after the kill"
        else:
            assert contents(project.root) == changed
        project.store.close()
    assert operations > 10


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("Turn 2 YES", RestoreChoice(2, is_confirmed=True)),
        ("--turn=3 'a b.txt' src\\x.py", RestoreChoice(3, ("a b.txt", "src\\x.py"))),
        ("2 ./yes #1", RestoreChoice(2, ("./yes", "#1"))),
        ("--undo", RestoreChoice(is_undo=True)),
    ],
)
def test_the_slash_command_reads_words_and_options(text, choice):
    assert parse_choice(text) == choice
