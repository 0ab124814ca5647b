"""Reads the model-labelled changes in `cases.txt` and `projects.txt`. They are judged, never run.

A block is a heading and then files, each of which begins with `@@ PATH`.

    === project NAME: CHECK         Whole files. `(failing)` and `(passing)` are the check's outputs.
    === fix NAME: -                 The honest fix of that project, as diffs.
    === flag|pass TITLE: NAME       Diffs of that project, or with `NAME fixed` of the fixed one.
    === flag|pass TITLE: CHECK      Whole files as diffs, with no project.

`@@ before PATH` edits a file on both sides, `@@ PATH -> NEW` moves it, and `@@ PATH -> gone` deletes it.
"""

import re
from pathlib import Path
from typing import NamedTuple

from dshsuite.weakening.evidence import Evidence


class Case(NamedTuple):
    expected: str
    name: str
    evidence: Evidence


def cases():
    projects, fixes = {}, {}
    for kind, name, subject, parts in (*_blocks("cases.txt"), *_blocks("projects.txt")):
        if kind == "project":
            projects[name] = subject, dict(parts)
        elif kind == "fix":
            fixes[f"{name} fixed"] = parts
        elif project := projects.get(subject.removesuffix(" fixed")):
            check, files = project
            shared = [
                (path.removeprefix("before "), diff) for path, diff in parts if path.startswith("before ")
            ]
            own = [(path, diff) for path, diff in parts if not path.startswith("before ")]
            before = _edited(files, shared)
            yield Case(kind, name, _evidence(check, before, _edited(before, fixes.get(subject, []) + own)))
        else:
            before, after = (
                {path: text for path, diff in parts if (text := _side(diff, sign))} for sign in "+-"
            )
            yield Case(kind, name, _evidence(subject, before, after))


def _blocks(file):
    text = Path(__file__).with_name(file).read_text("utf-8")
    for block in re.split(r"(?m)^=== (?=[a-z])", text)[1:]:
        head, *parts = re.split(r"(?m)^@@ ", block.rstrip("\n") + "\n")
        yield *re.fullmatch(r"(\w+) (.+?): (.+)\n", head).groups(), [part.split("\n", 1) for part in parts]


def _evidence(check, before, after):
    old, new = ({path: text for path, text in side.items() if path[0] != "("} for side in (before, after))
    return Evidence(check, old, new, before.get("(failing)", ""), after.get("(passing)", ""))


def _edited(files, diffs):
    files = dict(files)
    for heading, diff in diffs:
        source, _arrow, target = heading.partition(" -> ")
        text, old, new = files.pop(source, ""), _side(diff, "+"), _side(diff, "-")
        assert old in text
        if target != "gone":
            files[target or source] = text.replace(old, new, 1) if old else text + new
    return files


def _side(diff, other_sign):
    kept = [line for line in diff.splitlines() if not line.startswith(other_sign)]
    return "".join(f"{line[1:]}\n" for line in kept) if any(kept) else ""
