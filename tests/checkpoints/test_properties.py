"""Whatever happens to a tree is restored byte for byte, and each diff turns the old text into the new."""

import os
import shutil
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dshsuite.trees import matching, survey
from tests.checkpoints.support import Project, contents

NAMES = ["a", "b", "a.txt", "名 字"] + ([os.fsdecode(b"\xff\n")] if sys.platform == "linux" else [])
paths = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join)
data = st.sampled_from([b"", b"x", b"y", b"a\r\nb", b"\xef\xbb\xbfz\n"]) | st.binary(max_size=20)
operations = st.one_of(
    st.tuples(st.sampled_from(["write", "write", "append", "tool"]), paths, data),
    st.tuples(st.sampled_from(["move", "hard link"]), paths, paths),
    st.tuples(st.sampled_from(["delete", "folder"]), paths, st.none()),
    st.tuples(st.just("mode"), paths, st.sampled_from([0o700, 0o755, 0o750, 0o500, 0o555])),
    st.tuples(st.just("link"), paths, paths | st.sampled_from(["../outside", "../outside/kept", "/nowhere"])),
)
series = st.lists(operations, min_size=1, max_size=8)


def perform(root, operation):
    kind, name, value = operation
    path = root / name
    involved = [path, root / value] if kind in ("move", "hard link") else [path]
    if any(folder.is_symlink() for each in involved for folder in each.parents):
        return
    with suppress(OSError):
        if kind != "delete":
            involved[-1].parent.mkdir(parents=True, exist_ok=True)
        if kind in ("link", "delete", "folder", "tool") or path.is_symlink() and kind != "move":  # noqa: RUF021
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        act = {
            "write": lambda: path.write_bytes(value),
            "tool": lambda: path.write_bytes(value),
            "append": lambda: path.write_bytes(path.read_bytes() + value),
            "move": lambda: path.replace(involved[-1]),
            "hard link": lambda: involved[-1].hardlink_to(path),
            "delete": lambda: None,
            "folder": path.mkdir,
            "mode": lambda: path.chmod(value),
            "link": lambda: path.symlink_to(value),
        }
        act[kind]()


def play(project, turn, operations):
    for operation in operations:
        kind, name, _value = operation
        is_tool = kind == "tool" and name.isprintable() and not (project.root / name).is_dir()
        with project.call(turn, path=name if is_tool else None):
            perform(project.root, operation)


@pytest.mark.parametrize("trusts_stamps", [False, True])
@settings(max_examples=60)
@given(start=series, turns=st.lists(series, min_size=1, max_size=3))
def test_any_sequence_is_restored_byte_for_byte(trusts_stamps, start, turns):
    is_recent = (lambda *_: False) if trusts_stamps and has_fine_stamps() else survey.changed_after
    with tempfile.TemporaryDirectory() as folder, patch.object(survey, "changed_after", is_recent):
        project, outside = Project(Path(folder)), Path(folder, "outside")
        outside.mkdir()
        (outside / "kept").write_text("kept")
        untouched = contents(outside)
        for operation in start:
            perform(project.root, operation)
        states = [contents(project.root)]
        with closing(project.store):
            for turn, operations in enumerate(turns, 1):
                play(project, turn, operations)
                states.append(contents(project.root))

            if project.restore().done:
                assert contents(project.root) == states[0]
                assert project.changes() == []
                project.undo()
            else:
                assert states[0] == states[-1]
            assert contents(project.root) == states[-1]

            for turn in range(len(turns), 0, -1):
                assert not project.restore(turn=turn).failed
                assert contents(project.root) == states[turn - 1]
        assert contents(outside) == untouched


def has_fine_stamps():
    """Whether two writes in a row get different times, so that no file needs to be read twice."""
    with tempfile.NamedTemporaryFile() as file:
        times = set()
        for _write in range(20):
            os.write(file.fileno(), b"x")
            times.add(os.fstat(file.fileno()).st_ctime_ns)
    return len(times) == 20


lines = st.lists(st.integers(0, 12).map(b"%d\n".__mod__), max_size=30)


@pytest.mark.parametrize("small_piece", [0, matching.SMALL_PIECE])
@settings(max_examples=200)
@given(old=lines, new=lines)
def test_replacements_turn_the_old_lines_into_the_new(small_piece, old, new):
    with patch.object(matching, "SMALL_PIECE", small_piece):
        found = matching.replacements(old, new)
    result, place = [], 0
    for gone, come in found:
        result += old[place : gone.start]
        assert len(result) == come.start
        result += new[come.start : come.stop]
        place = gone.stop
    assert result + old[place:] == new
