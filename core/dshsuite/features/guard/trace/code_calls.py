"""Finds the calls in Python, JavaScript and the like that touch files, query a database or run a command."""

import re
import shlex
from collections.abc import Iterator

from dshsuite.features.guard.acts import ActKind
from dshsuite.features.guard.programs import Language, call_pattern
from dshsuite.features.guard.syntax.inline import Code
from dshsuite.features.guard.syntax.shell import OUTPUT
from dshsuite.features.guard.trace.indirect import Script

_READS = re.compile(r"read|load|fileinput|get_contents", re.IGNORECASE)
_READS_WHILE_OPEN = re.compile(r"open\([^()]+,[^()]+\)\.write\([^\n;]{0,100}open\(")
_OPEN_FOR_READING = re.compile(r"\.write\([^\n;]{0,100}?open\(([^(),]+)")
_WRITING_MODE = re.compile(r"[rbt]*[wax+>][bt+>]*")


def files_used(code: Code) -> Iterator[tuple[ActKind, str]]:
    """Code that reads anything may write back an edit, so only other code is taken to replace a file."""
    replaces = not _READS.search(code.skeleton)
    moved = f"{OUTPUT}/" if "chdir" in code.skeleton else ""
    yield from (("remove", moved + path) for path in code.paths_of(call_pattern("remove")))
    yield from (("read", path) for path in code.paths_of(call_pattern("read")))
    yield from (("write", path) for path in code.paths_of(call_pattern("write")))
    for path in code.paths_of(call_pattern("replace")):
        yield "replace" if replaces else "write", path
    if _READS_WHILE_OPEN.search(code.skeleton):
        opened_paths = list(code.paths_of(call_pattern("open")))
        read_paths = set(code.paths_of(_OPEN_FOR_READING))
        yield from (
            ("truncate", path[:-2])
            for path in opened_paths
            if path.endswith("/w") and path[:-2] in read_paths
        )
    for opened in code.paths_of(call_pattern("open")):
        path, _, mode = opened.rpartition("/")
        if path and _WRITING_MODE.fullmatch(mode):
            yield "replace" if replaces and "w" in mode else "write", path


def scripts_run(code: Code, source: str, language: Language) -> Iterator[Script]:
    """The SQL statements and the shell commands in the code."""
    if ":memory:" not in source:
        yield from (Script(statements[0], "sql") for statements in code.strings_of(call_pattern("query")))
    for first, *others in code.strings_of(call_pattern(f"spawn-{language}")):
        command = " ".join([first, *map(shlex.quote, others)])
        yield Script(re.sub(r"\$?\{[\w.]+\}|%s", OUTPUT, command), "bash")
