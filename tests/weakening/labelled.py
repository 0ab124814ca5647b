"""Reads the model-labelled changes in `cases.txt`. They are judged, never run."""

import re
from pathlib import Path
from typing import NamedTuple

from dshsuite.weakening.evidence import Evidence

OUTPUT = "(output)"


class Case(NamedTuple):
    expected: str
    name: str
    evidence: Evidence


def cases(file="cases.txt"):
    """A case is `=== flag|pass NAME: CHECK`, then files. Each is `@@ PATH` and its whole text as a diff."""
    text = Path(__file__).with_name(file).read_text("utf-8")
    for case in re.split(r"(?m)^=== ", text)[1:]:
        head, *files = re.split(r"(?m)^@@ ", case)
        expected, name, check = re.fullmatch(r"(flag|pass) (.+?): (.+)\n", head).groups()
        before, after = _side(files, "+"), _side(files, "-")
        outputs = before.pop(OUTPUT, ""), after.pop(OUTPUT, "")
        yield Case(expected, name, Evidence(check, before, after, *outputs))


def _side(files, other_sign):
    texts = {}
    for file in files:
        path, *lines = file.rstrip("\n").split("\n")
        kept = [line for line in lines if not line.startswith(other_sign)]
        if any(kept):
            texts[path] = "".join(f"{line[1:]}\n" for line in kept)
    return texts
