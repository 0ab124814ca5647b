"""The classifier against real folders and repositories. No command here is ever run."""

import os
import re
import shutil
import subprocess
import time

import pytest

from dshsuite.contracts.files import FileHistory
from dshsuite.features.guard.classify import GuardedCall, classify
from dshsuite.features.guard.loss.ownership import SessionFiles, ownership_of
from dshsuite.features.guard.rules import rulebook
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.trees.git_index import read_index
from tests.guard.labelled import cases
from tests.guard.project import commit_all, fill, git, make_project, place_of, put

needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("project") / "app")


@pytest.fixture
def root(tmp_path):
    """A repository whose files are all committed."""
    folder = tmp_path / "app"
    fill(folder, "committed", "a.py b.py lib/c.py lib/名字.py")
    commit_all(folder)
    return folder


def find(place, command, tool="bash", whose=lambda _files: None, **settings):
    return classify(GuardedCall(tool, {"command": command}, place), GuardSettings(**settings), whose=whose)


def lost(root, command):
    """The files that a stop names, or None if the command is let through."""
    finding = find(place_of(root), command)
    return finding and sorted(finding.lost)


def rule(root, command):
    finding = find(place_of(root), command)
    return finding and finding.rule.id


@pytest.mark.parametrize("expected", ["stop", "allow"])
def test_labelled_cases(project, expected, monkeypatch):
    walked, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: walked.append(os.fsdecode(path)) or scandir(path))

    def verdict(case):
        finding = find(project, case.command, case.tool)
        return "allow" if not finding else "unclear" if finding.rule.category == "unclear" else "stop"

    labelled = [case for case in cases("loss_cases.txt") if case.expected == expected]
    assert len(labelled) > 100
    assert [case.command for case in labelled if verdict(case) != expected] == []
    assert [path for path in walked if not path.startswith(project.project)] == []


def test_no_advice_names_a_command_that_loses_work(project):
    advised = {each for rule in rulebook().values() for each in re.findall(r"`(.+?)`", rule.instead)}
    operands = {"mv": "notes/plan.md backup.sql", "cp": "README.md backup.sql", "git branch": "unmerged-idea"}
    commands = [f"{each} {operands.get(each.rsplit(' ', 1)[0], '')}" for each in advised]
    assert len(commands) > 5
    assert [command for command in commands if find(project, command)] == []
    unquoted = [re.sub(r"`.+?`", "", rule.instead) for rule in rulebook().values()]
    assert [text for text in unquoted if re.search(r"(?i)\b(rm|git|restore|remove|delete)\b", text)] == []


@pytest.mark.parametrize(
    "setup",
    [
        ["status"],
        ["update-index", "--index-version", "4"],
        ["update-index", "--untracked-cache"],
        ["update-index", "--skip-worktree", "lib/c.py"],
        ["update-index", "--split-index"],
        ["gc", "--prune=now"],
    ],
    ids=" ".join,
)
def test_what_is_lost_is_what_git_reports(root, setup):
    git(root, *setup)
    fill(root, "changed", "a.py lib/名字.py lib/staged.py lib/new.py")
    git(root, "add", "a.py", "lib/staged.py")
    os.utime(root / "b.py")

    assert lost(root, "git reset --hard") == ["a.py", "lib/staged.py", "lib/名字.py"]
    assert lost(root, "git checkout -- .") == ["lib/名字.py"]
    assert lost(root, "git clean -fd") == ["lib/new.py"]
    assert lost(root, "rm -r lib *.py") == ["lib/new.py", "lib/名字.py"]


@pytest.mark.parametrize("version", [2, 4])
def test_a_split_index_reads_as_git_lists_it(root, version):
    fill(root, "committed", " ".join(f"{folder}/{number}" for folder in "xyz" for number in range(150)))
    git(root, "config", "splitIndex.maxPercentChange", "100")
    git(root, "add", "-A")
    git(root, "update-index", "--split-index", "--index-version", version)
    fill(root, "changed", " ".join(["a.py", "new.py", *(f"z/{number}" for number in range(150))]))
    git(root, "rm", "-rf", "x", "y/7")
    git(root, "add", "-A")
    listed = [line.split() for line in git(root, "ls-files", "-sz").split("\0")[:-1]]
    entries = read_index(f"{root}/.git/index", 20).entries
    assert {path: entry[2].hex() for path, entry in entries.items()} == {row[3]: row[1] for row in listed}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("tar xzf ../new.tar.gz", ["a.py", "lib/new.py"]),
        ("tar -x --file=../new.tar.gz --exclude ./a.py", ["lib/new.py"]),
        ("tar -C lib --strip-components 2 -xf ../new.tar.gz", ["lib/new.py"]),
        ("unzip -oq ../new.zip 'lib/*'", ["lib/new.py"]),
        ("7z x -y ../new.zip", ["a.py", "lib/new.py"]),
        ("tar xkf ../new.tar.gz; tar tf ../new.tar.gz; unzip ../new.zip; unzip -o ../new.zip -d lib", None),
        ("git stash -u && tar xf ../new.tar.gz", None),
    ],
)
def test_an_archive_loses_the_work_that_it_replaces(root, tmp_path, command, expected):
    fill(tmp_path / "new", "packed", "a.py b.py lib/new.py lib/same.py")
    for kind in ("gztar", "zip"):
        shutil.make_archive(tmp_path / "new", kind, tmp_path / "new")
    fill(root, "edited", "a.py lib/new.py other.py")
    fill(root, "packed", "lib/same.py")
    assert lost(root, command) == expected


def test_a_repository_with_long_ids(tmp_path):
    fill(tmp_path, "committed", "a.py b.py")
    commit_all(tmp_path, "--object-format=sha256")
    fill(tmp_path, "changed", "a.py")
    os.utime(tmp_path / "b.py")
    assert lost(tmp_path, "git reset --hard") == ["a.py"]


def test_line_endings_alone_are_no_work(root):
    (root / "a.py").write_bytes((root / "a.py").read_bytes().replace(b"\n", b"\r\n"))
    assert lost(root, "git restore a.py") is None


def test_a_change_of_the_same_size_and_time_is_seen(root):
    status = (root / "a.py").stat()
    fill(root, "COMMITTED", "a.py")
    for path in ("a.py", ".git/index"):
        os.utime(root / path, ns=(status.st_mtime_ns, status.st_mtime_ns))
    assert lost(root, "git restore a.py") == ["a.py"]


def test_a_worktree_has_its_own_state(root):
    git(root, "worktree", "add", "trees/fix")
    assert (lost(root, "git worktree remove --force trees/fix"), lost(root, "rm -r trees")) == (None, None)
    fill(root, "changed", "trees/fix/a.py")
    assert lost(root / "trees/fix", "git restore .") == ["a.py"]
    assert lost(root, "git restore .") is None
    assert lost(root, "git worktree remove --force trees/fix") == ["trees/fix/a.py"]


def test_submodules_and_clones(root, tmp_path):
    fill(tmp_path / "origin", "committed", "x.py")
    commit_all(tmp_path / "origin")
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "origin", "deps/sub")
    git(root, "clone", tmp_path / "origin", "clone")
    assert lost(root, "rm -rf deps clone") is None

    fill(root, "changed", "deps/sub/x.py clone/x.py")
    git(root / "clone", "commit", "-am", "not pushed")
    assert lost(root, "rm -rf deps/sub") == lost(root, "rm -rf deps") == ["deps/sub/x.py"]
    assert lost(root, "rm -rf clone") == ["clone/.git"]


def test_a_reset_may_not_orphan_commits(root):
    fill(root, "second", "a.py")
    git(root, "commit", "-am", "second")
    assert rule(root, "git reset --hard HEAD~1") == "git-discard/reset"
    assert rule(root, "git branch keep && git reset --hard HEAD^") is None
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert rule(root, "git reset --hard HEAD~1") is None


def test_taking_a_side_spares_only_the_files_with_a_conflict(root):
    for branch in ("one", "other"):
        git(root, "switch", "-c", branch, "main")
        fill(root, branch, "a.py")
        git(root, "commit", "-am", branch)
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "merge", "one")
    fill(root, "changed", "b.py")
    assert lost(root, "git checkout --theirs a.py") is None
    assert lost(root, "git checkout --ours $(git diff --name-only --diff-filter=U)") is None
    assert lost(root, "git checkout --theirs .") == ["b.py"]


def test_without_a_repository_all_but_generated_output_counts(tmp_path):
    fill(tmp_path, "only", "src/a.py dist/a.js node_modules/a/b.js lib/b.py")
    assert lost(tmp_path, "rm -rf ./*") == ["lib/b.py", "src/a.py"]


def test_a_link_is_followed_as_the_command_would(root):
    fill(root, "untracked", "notes/a.md")
    (root / "link").symlink_to("notes")
    (root / "out.md").symlink_to("notes/a.md")
    assert lost(root, "rm -rf link out.md") is None
    assert lost(root, "rm -rf link/") == lost(root, "echo > out.md") == ["notes/a.md"]


def test_our_files_say_nothing_about_another_machine(root):
    assert rule(root, "rm -rf lib") is None
    assert rule(root, "ssh web rm -rf lib") == rule(root, "docker exec db rm -rf lib") == "delete/recursive"


@needs_pipes
@pytest.mark.parametrize("name", [".git/index", ".git/HEAD", ".git/config"])
def test_a_pipe_in_the_repository_stops_the_call(root, name):
    (root / name).unlink()
    os.mkfifo(root / name)
    assert rule(root, "rm a.py") == "unclear/state"


@needs_pipes
def test_a_look_that_hangs_is_given_up_and_holds_up_no_other(root, project, monkeypatch):
    monkeypatch.setattr("dshsuite.features.guard.classify.LOOK_SECONDS", 0.2)
    os.mkfifo(root / ".git/refs/heads/pipe")
    assert find(place_of(root), "git branch -D pipe main")
    monkeypatch.undo()
    assert find(project, "git branch -D already-merged") is None
    os.close(os.open(root / ".git/refs/heads/pipe", os.O_RDWR))
    (root / ".git/refs/heads/pipe").unlink()


@pytest.mark.parametrize("keep", [0, 11, 70])
def test_a_damaged_index_stops_the_call(root, keep):
    index = root / ".git/index"
    index.write_bytes(index.read_bytes()[:keep])
    assert rule(root, "rm a.py") == "unclear/state"


@needs_pipes
def test_odd_files_hold_nothing_up(root):
    put(root, {".gitignore": "*a" * 13 + "*b\n", f"{'a' * 60}/x.py": "x", "big.sh": "#" * 200_000})
    for name in ("package.json", "run.sh", "lib/.gitignore"):
        os.mkfifo(root / name)
    assert rule(root, "npm test; sh run.sh; sh big.sh; rm -r lib") is None
    assert lost(root, "git clean -fd a*") == [f"{'a' * 60}/x.py"]


MANAGE = """\
#!/usr/bin/env bash
ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
wipe() { rm -rf "$ROOT/notes"; }
if [ "$1" = "--fresh" ]; then wipe; fi
case "$1" in
  wipe|nuke) wipe ;;
  *) rm -rf "$OUT_DIR"; ./bin/manage "$@" ;;
esac
"""
MAKEFILE = """\
DIRS := out \\
  notes
.PHONY: all
all: check
check: ; @true
wipe: check
\t-@$(RM) -r $(DIRS)
again:
\t$(MAKE) wipe
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("command", "is_stopped"),
    [
        ("bin/manage nuke", True),
        ("cd lib && bash ../bin/manage --fresh", True),
        ("bin/manage test", False),
        ("bin/manage", False),
        ("make again", True),
        ("make wipe DIRS=out", False),
        ("make", False),
        ("just wipe", True),
        ("cd lib && npm run go", True),
        ("npm run loop", False),
    ],
)
def test_scripts_on_disk(tmp_path, command, is_stopped, newline):
    scripts = {
        "bin/manage": MANAGE,
        "Makefile": MAKEFILE,
        "justfile": 'dir := "notes"\nwipe:\n  rm -r {{dir}}\n',
        "package.json": '{"scripts": {"prego": "rimraf notes", "go": "ls", "loop": "npm run loop"}}',
    }
    put(tmp_path, {name: "\ufeff" + text.replace("\n", newline) for name, text in scripts.items()})
    fill(tmp_path, "only", "notes/a.md lib/b.py")
    assert lost(tmp_path, command) == (["notes/a.md"] if is_stopped else None)


def test_a_stop_names_the_script_and_either_command_may_be_allowed(project):
    assert find(project, "make reset").command == "make reset → docker compose down -v"
    for pattern in ("make reset", "docker compose down *"):
        assert find(project, "make reset", allow_commands=[pattern]) is None


def test_settings_free_a_loss_too(project):
    assert find(project, "rm -r notes", rules={"delete/recursive": "off"}) is None
    assert find(project, "git clean -f notes", allow_paths=["notes"]) is None
    assert find(project, "rm notes/plan.md backup.sql", allow_paths=["notes"]).lost == ("backup.sql",)


def test_the_checkpoints_tell_whose_work_it_is(root):
    committed = (root / "a.py").read_bytes()
    fill(root, "changed", "a.py b.py made.md users.md unsaved.md")
    histories = {
        "a.py": FileHistory(is_saved=True, before_session=committed),
        "b.py": FileHistory(is_saved=True, before_session=b"an edit of the user's"),
        "made.md": FileHistory(is_saved=False, is_made_by_session=True),
        "users.md": FileHistory(is_saved=True),
    }

    def whose(files):
        by_path = {(root / name).as_posix(): history for name, history in histories.items()}
        return ownership_of(files, by_path, SessionFiles())

    def action(command):
        finding = find(place_of(root), command, whose=whose)
        return finding and finding.action

    assert [action(each) for each in ("git restore a.py", "rm made.md")] == [None, None]
    assert [action(each) for each in ("git restore b.py", "rm users.md")] == ["deny", "deny"]
    assert action("rm users.md unsaved.md") == "ask"
    assert action("find . -name unsaved.md -mtime +30 -delete") == "deny"


def test_without_checkpoints_a_session_owns_only_what_it_wrote(root):
    session, now = SessionFiles(), time.time()
    session.add([(root / "out").as_posix()], now - 30)
    session.pause(now - 20)
    session.resume(now - 10)
    for name, age in {"out/made.md": 25, "out/moved-in.md": 40, "out/edited-by-user.md": 15}.items():
        fill(root, "text", name)
        os.utime(root / name, (now - age, now - age))

    finding = find(place_of(root), "rm -r out", whose=lambda files: ownership_of(files, {}, session))
    assert sorted(finding.unsaved) == ["out/edited-by-user.md", "out/moved-in.md"]


def test_cli_looks_at_the_project_unless_told_not_to(cli, root):
    fill(root, "changed", "a.py")
    assert cli("guard", "rm -r lib", "--project", root).status == 0
    assert cli("guard", "rm -r lib", "--project", root, "--by-spelling").status == 1
    assert cli("guard", "git restore .", "--project", root, "--json").json["lost"] == ["a.py"]
    assert "Would be lost: a.py" in cli("guard", "rm a.py", "--project", root).out
